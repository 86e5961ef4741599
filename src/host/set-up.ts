import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withCleanCheckout } from "../git/clean-checkout";
import { dependenciesStamp, guessProvided, provide } from "../git/provided";
import type { Worktree } from "../git/worktree";
import { THROWAWAY } from "../git/worktree-list";
import type { Goal } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import type { Observation } from "../kernel/rules/monitors";
import { homeOf } from "../kernel/rules/working-trees";
import { clipMiddle, oneLine } from "../kernel/text";
import { folderOf, worktreeTop } from "../machine/checkout";
import { quoteForSh } from "../process/quote";
import type { CommandOptions } from "../runner/host";
import { missingDependencies } from "./missing-dependencies";
import type { Surroundings } from "./surroundings";

/** Sets up a worktree that is new, or whose set-up command has changed. Refuses if that fails. */
export async function ensureSetUp(
  host: Surroundings,
  goal: Goal,
  worktree: Worktree,
  signal: AbortSignal,
): Promise<void> {
  const { setupCommand: command } = goal;
  const { setUp, provided } = worktree.record.read() ?? {};
  if (setUp?.command === command) return;
  if (provided === undefined) {
    // The first release made this worktree, and set it up.
    worktree.record.update({ provided: await guessProvided(worktree) });
  } else if (command !== null) {
    refuseIfFailed(
      command,
      `the worktree of ${worktree.branch}`,
      await setUpAnew(host, goal, worktree, signal),
    );
  } else if (!setUp && existsSync(join(worktree.checkout.top, ".worktreeinclude"))) {
    await provide(worktree, async () => {});
  }
  const dependencies = command === null ? "" : await dependenciesStamp(await worktree.open());
  worktree.record.update({ setUp: { command, dependencies } });
}

/**
 * Sets a worktree up again if its lock files have changed, and gives what went wrong, if anything
 * did. That is no refusal: the work has broken the set-up, so it is for the agent to mend.
 */
export async function refreshSetUp(
  host: Surroundings,
  goal: Goal,
  worktree: Worktree,
  signal: AbortSignal,
): Promise<Observation | null> {
  const { setupCommand: command } = goal;
  if (command === null || worktree.status !== "ready") return null;
  const repository = await worktree.open();
  const { setUp } = worktree.record.read() ?? {};
  if (setUp?.command === command && setUp.dependencies === (await dependenciesStamp(repository)))
    return null;
  const seen = await setUpAnew(host, goal, worktree, signal);
  const dependencies = seen.exitCode === 0 ? await dependenciesStamp(repository) : "";
  worktree.record.update({ setUp: { command, dependencies } });
  if (seen.exitCode === 0) return null;
  const output = `The dependencies have changed, and the set-up command now fails: ${oneLine(command)}\n${seen.output}`;
  return { ...seen, exitCode: null, stdout: "", output };
}

/** Gives `use` the workspace's folder in a new worktree of one commit, set up as any other. */
export async function inCleanCheckout<T>(
  host: Surroundings,
  goal: Goal,
  { commit, signal }: { readonly commit: string; readonly signal: AbortSignal },
  use: (folder: string) => Promise<T>,
): Promise<T> {
  const name = `${homeOf(goal)}${THROWAWAY}${randomBytes(3).toString("hex")}`;
  const place = { top: worktreeTop(host.store.root, name), commit, env: await host.environment() };
  return withCleanCheckout(await host.checkout(), place, async (folder) => {
    if (goal.setupCommand !== null)
      refuseIfFailed(
        goal.setupCommand,
        `a clean checkout of ${homeOf(goal)}`,
        await run(host, goal, name, signal),
      );
    return use(folder);
  });
}

function setUpAnew(
  host: Surroundings,
  goal: Goal,
  worktree: Worktree,
  signal: AbortSignal,
): Promise<Observation> {
  requireAllowed(host, goal.setupCommand ?? "");
  return provide(worktree, () => run(host, goal, worktree.branch, signal));
}

function run(
  host: Surroundings,
  goal: Goal,
  workingTree: string,
  signal: AbortSignal,
): Promise<Observation> {
  const command = goal.setupCommand ?? "";
  requireAllowed(host, command);
  host.say("step", `Setting it up: ${oneLine(command)}`);
  const env = { LOOPX_GOAL_ID: goal.id };
  return host.runCommand(command, { workingTree, signal, limitMs: goal.limits.checkMs, env });
}

function requireAllowed({ store }: Surroundings, command: string): void {
  if (store.context().machine.isAllowed(command)) return;
  const message = `The set-up command is not allowed on this machine: ${oneLine(command)}`;
  throw new Refusal("command_not_allowed", message, "Approve its gate; see `loopx gate list`.");
}

function refuseIfFailed(command: string, where: string, { exitCode, output }: Observation): void {
  if (exitCode === 0) return;
  const message = `The set-up command failed in ${where}: ${oneLine(command)}\n${clipMiddle(output, 900)}`;
  throw new Refusal(
    "setup_failed",
    message.trim(),
    "Change it with `loopx goal edit --setup CMD`.",
  );
}

/** Refuses, proposing a set-up, if a command failed in a worktree for want of what the owner has installed. */
export async function refuseIfNotSetUp(
  { checkout, store }: Surroundings,
  goal: Goal,
  {
    workingTree,
    folder = folderOf(store.root, workingTree),
  }: Pick<CommandOptions, "workingTree" | "folder">,
  output: string,
): Promise<void> {
  const missing = await missingDependencies(await checkout(), folder, output);
  if (!missing) return;
  const proposal = [goal.setupCommand, missing.setUp].filter(Boolean).join(" && ");
  throw new Refusal(
    "setup_failed",
    `A check cannot run in the worktree of ${workingTree}, which does not have your ${missing.folder}.`,
    `Give the goal a set-up: \`loopx goal edit --setup ${quoteForSh(proposal)}\`.`,
  );
}
