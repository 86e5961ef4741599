import { execFile } from "node:child_process";
import { accessSync, constants, readFileSync, writeFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { MAX_OUTPUT_CHARS } from "../kernel/limits";
import { clipStart } from "../kernel/text";
import type { Environment } from "../machine/variables";
import { quoteForSh } from "../process/quote";
import { inShell } from "../process/shell";
import type { Repository } from "./repository";
import { withScratchFolder } from "./scratch-folder";

export interface HookRun {
  readonly passed: boolean;
  readonly output: string;
}

/** Stages what would be committed, new files included, and gives its tree. */
type Staging = () => Promise<string>;

const MAX_OUTPUT_BYTES = 2 ** 26;

/** Git keeps these for one worktree, and heeds them only where a variable names them. */
const REPLACEMENTS = "refs/worktree/loopx-hook/";

/** The one in the owner's checkout. A worktree often lacks it, and an agent could have edited it there. */
async function hookOf(checkout: Repository, name: string): Promise<string | null> {
  const folder = await checkout.ownersSetting("core.hooksPath", "path");
  const hook = resolve(checkout.top, folder ?? join(checkout.gitFolder, "hooks"), name);
  try {
    accessSync(hook, constants.X_OK);
    return hook;
  } catch {
    return null;
  }
}

export const preCommitHookOf = (checkout: Repository): Promise<string | null> =>
  hookOf(checkout, "pre-commit");

export interface HookedMessage {
  /** As the hook left it, since one may add a trailer. */
  readonly message: string;
  /** What it printed if it refuses the message, or else null. */
  readonly objection: string | null;
}

/** More than one, since the last may be a release's or a bot's, which no hook has seen. */
const RECENT_MESSAGES = 5;

/** A hook that also refuses all of the owner's recent messages cannot run here, and so objects to none. */
export async function askMessageHook(
  checkout: Repository,
  message: string,
  env: Environment,
): Promise<HookedMessage> {
  const hook = await hookOf(checkout, "commit-msg");
  if (!hook) return { message, objection: null };
  return withScratchFolder(checkout, async ({ folder }) => {
    const file = join(folder, "COMMIT_EDITMSG");
    const runOn = (text: string): Promise<HookRun> => {
      writeFileSync(file, `${text}\n`);
      return runHook(hook, checkout.top, env, [file]);
    };
    const { passed, output } = await runOn(message);
    if (passed) return { message: readFileSync(file, "utf8").trimEnd(), objection: null };
    for (const own of await ownersMessages(checkout))
      if ((await runOn(own)).passed)
        return { message, objection: clipStart(output, MAX_OUTPUT_CHARS) };
    return { message, objection: null };
  });
}

async function ownersMessages(checkout: Repository): Promise<string[]> {
  const owners = ["--no-merges", "--invert-grep", "--grep=^LoopX-"];
  const log = await checkout.text(["log", `-${RECENT_MESSAGES}`, ...owners, "-z", "--format=%B"]);
  return log.split("\0").filter(Boolean);
}

export async function objectionToMessage(
  checkout: Repository,
  message: string,
  env: Environment,
): Promise<string | null> {
  return (await askMessageHook(checkout, message, env)).objection;
}

export function runHook(
  hook: string,
  cwd: string,
  env: Environment,
  paths: readonly string[] = [],
): Promise<HookRun> {
  return new Promise((done) => {
    // Through a shell, as git does for a hook with no first line that names its interpreter.
    const words = [hook, ...paths].map((path) => quoteForSh(path.replaceAll(sep, "/")));
    const call = inShell(`${words.join(" ")} 2>&1`, env);
    const options = { ...call, cwd, maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true };
    const child = execFile(call.command, call.args, options, (error, output) =>
      done({ passed: error === null, output }),
    );
    child.stdin?.end();
  });
}

/**
 * Runs a hook on a worktree's files as if all that they change since `start` were staged. For the
 * hook alone, `start` stands in for HEAD. GIT_DIR could do that too, but a hook that runs tests would
 * pass it on, and their `git init` or `git config` would then change the owner's repository.
 */
export async function runHookSince(
  hook: string,
  worktree: Repository,
  start: string,
  stage: Staging,
  env: Environment,
): Promise<HookRun> {
  const head = await worktree.text(["rev-parse", "HEAD"]);
  if (head === start) return runOnAllEdits(hook, worktree, stage, env);
  await worktree.text(["update-ref", REPLACEMENTS + head, start]);
  try {
    return await runOnAllEdits(hook, worktree, stage, {
      ...env,
      GIT_REPLACE_REF_BASE: REPLACEMENTS,
      // With replacements turned off, the hook would find nothing staged, and pass.
      GIT_NO_REPLACE_OBJECTS: undefined,
      GIT_CONFIG_PARAMETERS: `${env.GIT_CONFIG_PARAMETERS ?? ""} 'core.useReplaceRefs=true'`.trim(),
    });
  } finally {
    await worktree.text(["update-ref", "-d", REPLACEMENTS + head]);
  }
}

/** Many formatters fail when they have mended something. That is no flaky check, and needs no agent. */
async function runOnAllEdits(
  hook: string,
  worktree: Repository,
  stage: Staging,
  env: Environment,
): Promise<HookRun> {
  const staged = await stage();
  const first = await runHook(hook, worktree.top, env);
  return first.passed || (await stage()) === staged ? first : runHook(hook, worktree.top, env);
}
