import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { Repository } from "../git/repository";
import { findHarnesses } from "../harness/discovery";
import { formatDuration } from "../kernel/duration";
import type { HarnessName } from "../kernel/harnesses";
import { MAX_OUTPUT_CHARS, WATCHED_STDOUT_CHARS } from "../kernel/limits";
import { PROBE_AGENT_ID } from "../kernel/names";
import { misreadByCmd } from "../kernel/rules/cmd-syntax";
import { raiseAlert } from "../kernel/rules/effects";
import { NOT_FOUND, type Observation } from "../kernel/rules/monitors";
import { maskSecrets } from "../kernel/secrets";
import { LOOPX } from "../kernel/state";
import { folderOf } from "../machine/checkout";
import { childEnvironment } from "../machine/environment";
import { thisRunner } from "../machine/liveness";
import { findNamedAgent, type NamedAgent } from "../machine/named-agents";
import { knownSecrets } from "../machine/secrets";
import { shellOf } from "../machine/shell";
import type { Environment } from "../machine/variables";
import { prepareGuard, runGuarded } from "../process/guarded";
import { Ends, Tail } from "../process/output";
import { lackedProgram } from "../process/shell";
import { withTag } from "../process/tree";
import type { CommandOptions, Host } from "../runner/host";
import type { Workspace } from "../store/workspace";
import { type AgentSettings, findAgent } from "./agent";
import { excerptOf, MAX_LOG_CHARS } from "./command-log";
import { notingPeriod } from "./command-periods";
import { localJudges } from "./local-judges";
import { LocalTrees } from "./local-trees";
import { portVariable } from "./ports";
import { tagOf } from "./turn-files";

/** Timers stand still while a laptop sleeps, and a dead runner sends no event, so look again. */
const MAX_SLEEP_MS = 5000;
/** Held beyond what is kept, since a secret whose start was cut off could not be recognised. */
const SECRET_CHARS = 16_000;

/** A host on this machine, where the owner's review can also reach the history and git itself. */
export interface LocalHost extends Host {
  readonly store: Workspace;
  readonly trees: LocalTrees;
}

export function localHost(
  workspace: Workspace,
  say: Host["say"],
  settings: AgentSettings = {},
): LocalHost {
  const { root } = workspace;
  const runner = {
    ...thisRunner(),
    // A host may outlive the joining or leaving of a team.
    get machine() {
      return workspace.machineName;
    },
  };
  const used = new Set<string>();
  let resolved: Promise<Environment> | undefined;
  // Asking the login shell takes a while, so it waits until something is really going to run.
  const environment = async (): Promise<Environment> => {
    resolved ??= childEnvironment();
    const env = workspace.isShared
      ? workspace.link.withoutCredentials(await resolved)
      : await resolved;
    return { ...env, LOOPX_WORKSPACE: root, LOOPX_AGENT_ID: PROBE_AGENT_ID };
  };
  const run: Host["runCommand"] = async (command, options) => {
    const folder = options.folder ?? folderOf(root, options.workingTree);
    // A poll prepares no worktree, and must not break because its goal's has been removed.
    const cwd = options.env.LOOPX_MONITOR_ID && !existsSync(folder) ? root : folder;
    const env = await environment();
    const start = (): Promise<Observation> => runCommand(command, cwd, env, workspace, options);
    // Polls go on for weeks with no turn in between, and make no files.
    return options.env.LOOPX_MONITOR_ID
      ? start()
      : notingPeriod(workspace, options.workingTree, start);
  };
  const host: LocalHost = {
    store: workspace,
    trees: new LocalTrees(workspace, environment, {
      say,
      runner,
      runCommand: (...args) => host.runCommand(...args),
    }),
    compareJudges: localJudges(
      workspace,
      async ({ workingTree, folder }) =>
        folder ? Repository.open(folder, await environment()) : host.trees.openWatched(workingTree),
      runner,
    ),
    runner,
    say,
    sleep: (ms, signal) => sleep(Math.min(ms, MAX_SLEEP_MS), undefined, { signal }).catch(() => {}),
    runCommand: run,
    async installedHarnesses() {
      const found = await findHarnesses(await environment(), settings.binaries);
      return found.filter(({ path }) => path !== null).map(({ harness }) => harness);
    },
    harnessOfNamed: (agentId) => findNamedAgent(root, agentId)?.harness,
    async findAgent(harness, goal, agentId) {
      const env = withTag(await environment(), tagOf(runner));
      const agent = await findAgent({
        workspace,
        harness,
        goal,
        env,
        isFirstUse: () => !used.has(harness) && Boolean(used.add(harness)),
        async warn(text) {
          say("warning", text);
          await workspace.commit(LOOPX, (draft) => raiseAlert(draft, goal.id, "harness", text));
        },
        settings: withNamed(settings, harness, findNamedAgent(root, agentId)),
      });
      prepareGuard();
      if (!workspace.isShared) return agent;
      const { recordKeptCalls } = await import("./kept-calls");
      return (job) => agent(job).finally(() => recordKeptCalls(workspace, job.turn.id));
    },
  };
  return host;
}

function withNamed(
  settings: AgentSettings,
  harness: HarnessName,
  named: NamedAgent | undefined,
): AgentSettings {
  // A named agent may share its name with a harness, which then runs as itself.
  if (named?.harness !== harness) return settings;
  const { name, model, command } = named;
  const asked = name === settings.agentId ? settings.models?.[harness] : undefined;
  return { ...settings, command, models: { [harness]: asked ?? model } };
}

async function runCommand(
  command: string,
  cwd: string,
  env: Environment,
  workspace: Workspace,
  { limitMs, signal, env: extra, keepsLog, workingTree }: CommandOptions,
): Promise<Observation> {
  const isInCmd = shellOf(env) === "cmd";
  // It may have been written on another machine, or before Git was removed from this one.
  const misread = isInCmd && misreadByCmd(command);
  if (misread) {
    const output = `${misread.message} ${misread.next}`;
    return { exitCode: NOT_FOUND, stdout: "", digest: "", output };
  }
  const digest = createHash("sha256");
  const stdout = new Tail(WATCHED_STDOUT_CHARS + SECRET_CHARS);
  const output = new Ends(keepsLog ? MAX_LOG_CHARS : 0, MAX_OUTPUT_CHARS + SECRET_CHARS);
  const port = keepsLog ? portVariable(workingTree) : {};
  const exit = await runGuarded({
    ...{ command, args: [], shell: true, cwd, env: { ...env, ...port, ...extra }, limitMs, signal },
    onStdout(chunk) {
      digest.update(chunk);
      stdout.push(chunk);
      output.push(chunk);
    },
    onStderr: (chunk) => output.push(chunk),
  });
  const problem = exit.timedOut ? `It timed out after ${formatDuration(limitMs)}.` : exit.problem;
  if (problem) output.push(`\n${problem}`);
  const secrets = knownSecrets(workspace.root);
  const readable = (text: string): string => maskSecrets(stripVTControlCharacters(text), secrets);
  const [start = "", end] = output.parts.map(readable);
  // A secret that was cut in two could not be masked, so the text beside a cut goes too.
  const whole =
    end === undefined
      ? start
      : `${start.slice(0, -SECRET_CHARS)}\n[…]\n${end.slice(-MAX_OUTPUT_CHARS)}`;
  const failed = Boolean(problem) || exit.exitCode !== 0;
  const wasNotFound = isInCmd && exit.exitCode === 1 && lackedProgram(command, whole, cwd, env);
  return {
    exitCode: problem ? null : wasNotFound ? NOT_FOUND : exit.exitCode,
    timedOut: exit.timedOut || undefined,
    stdout: readable(stdout.text).slice(-WATCHED_STDOUT_CHARS),
    digest: digest.digest("hex").slice(0, 16),
    output: keepsLog
      ? excerptOf(workspace, whole.trim(), failed)
      : whole.slice(-MAX_OUTPUT_CHARS).trim(),
  };
}
