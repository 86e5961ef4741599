import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { changesSince, checkpoint } from "../git/checkpoint";
import type { Environment } from "../harness/harness";
import { formatDuration } from "../kernel/duration";
import { MAX_OUTPUT_CHARS } from "../kernel/limits";
import type { Runner } from "../kernel/model";
import type { Observation } from "../kernel/rules/monitors";
import { childEnvironment } from "../machine/environment";
import { thisRunner } from "../machine/liveness";
import { runGuarded } from "../process/guarded";
import { Tail } from "../process/output";
import { ProcessTree, withTag } from "../process/tree";
import { ifExists, replaceFile } from "../store/files";
import type { Workspace } from "../store/workspace";
import { type AgentSettings, findAgent } from "./agent";
import { findHarnesses } from "./discovery";
import type { CommandOptions, Host } from "./host";

/** Timers stand still while a laptop sleeps, and a dead runner sends no event, so look again. */
const MAX_SLEEP_MS = 5000;

export function localHost(
  workspace: Workspace,
  say: Host["say"],
  settings: AgentSettings = {},
): Host {
  const { root } = workspace;
  const runner = thisRunner();
  let resolved: Promise<Environment> | undefined;
  // Asking the login shell takes a while, so it waits until something is really going to run.
  const environment = async (): Promise<Environment> => {
    resolved ??= childEnvironment();
    return { ...(await resolved), LOOPX_WORKSPACE: root, LOOPX_AGENT_ID: "probe" };
  };
  return {
    store: workspace,
    runner,
    say,
    sleep: (ms, signal) => sleep(Math.min(ms, MAX_SLEEP_MS), undefined, { signal }).catch(() => {}),
    runCommand: async (command, options) => runCommand(command, root, await environment(), options),
    async checkpoint(turnId) {
      const tree = await checkpoint(root, await environment());
      if (tree && turnId) replaceFile(workspace.turnFile(turnId, "tree"), tree);
      return tree;
    },
    async changesIn(turnId) {
      endOrphansOf(workspace, turnId);
      const before = ifExists(() => readFileSync(workspace.turnFile(turnId, "tree"), "utf8"));
      return before ? changesSince(root, await environment(), before) : null;
    },
    async installedHarnesses() {
      const found = await findHarnesses(await environment(), settings.binaries);
      return found.filter(({ path }) => path !== null).map(({ harness }) => harness);
    },
    async findAgent(harness, goal) {
      const env = withTag(await environment(), tagOf(runner));
      return findAgent({ workspace, harness, goal, settings, env, say });
    },
  };
}

/** Whatever killed a runner may have killed its guard too, and left its agent changing files. */
function endOrphansOf(workspace: Workspace, turnId: string): void {
  const { state, machine } = workspace.context();
  const runner = state.turns.get(turnId)?.runner;
  if (!runner || machine.liveness(runner) !== "dead") return;
  new ProcessTree(undefined, tagOf(runner)).kill();
}

/** Hashed, so that no id in a copied or edited journal can match an unrelated process. */
function tagOf({ id }: Runner): string {
  return createHash("sha256").update(id).digest("hex").slice(0, 32);
}

async function runCommand(
  command: string,
  cwd: string,
  env: Environment,
  { limitMs, signal, env: extra }: CommandOptions,
): Promise<Observation> {
  const digest = createHash("sha256");
  const stdout = new Tail(MAX_OUTPUT_CHARS);
  const output = new Tail(MAX_OUTPUT_CHARS);
  const exit = await runGuarded({
    ...{ command, args: [], shell: true, cwd, env: { ...env, ...extra }, limitMs, signal },
    onStdout(chunk) {
      digest.update(chunk);
      stdout.push(chunk);
      output.push(chunk);
    },
    onStderr: (chunk) => output.push(chunk),
  });
  const problem = exit.timedOut ? `It timed out after ${formatDuration(limitMs)}.` : exit.problem;
  if (problem) output.push(`\n${problem}`);
  return {
    exitCode: problem ? null : exit.exitCode,
    stdout: stripVTControlCharacters(stdout.text),
    digest: digest.digest("hex").slice(0, 16),
    output: stripVTControlCharacters(output.text).trim(),
  };
}
