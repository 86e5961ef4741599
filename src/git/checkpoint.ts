import { execFile } from "node:child_process";
import { lstatSync } from "node:fs";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import type { Environment } from "../harness/harness";
import { MAX_LISTED_FILES } from "../kernel/limits";
import type { Changes } from "../kernel/model";

/** Larger untracked files are left out, so that a stray data set does not end up inside `.git`. */
const MAX_UNTRACKED_BYTES = 5 * 1024 * 1024;

/**
 * Writes the working tree as a git tree, through a copy of the index: the user's own index, HEAD
 * and branches stay as they are. Null without git, or where git cannot.
 */
export async function checkpoint(root: string, env: Environment): Promise<string | null> {
  const scratch = await mkdtemp(join(tmpdir(), "loopx-index-"));
  try {
    const index = resolve(
      root,
      (await git(root, env, ["rev-parse", "--git-path", "index"])).trim(),
    );
    const copy = join(scratch, "index");
    // With a newer time on the index, git would take files edited in its last second for unchanged.
    if (lstatSync(index, { throwIfNoEntry: false }))
      await cp(index, copy, { preserveTimestamps: true });
    const run = (args: string[], input?: string): Promise<string> =>
      git(root, { ...env, GIT_INDEX_FILE: copy }, ["-c", "core.splitIndex=false", ...args], input);
    const list = ["ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard"];
    const paths = (await run([...list, "--", ".", ":(exclude).loopx"]))
      .split("\0")
      .filter(
        (entry) => entry !== "" && (entry[0] !== "?" || isSmallFile(join(root, entry.slice(2)))),
      )
      .map((entry) => `${entry.slice(2)}\0`);
    await run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], paths.join(""));
    return (await run(["write-tree"])).trim();
  } catch {
    return null;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** A folder in the list is a nested repository. */
function isSmallFile(path: string): boolean {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  return stat !== undefined && !stat.isDirectory() && stat.size <= MAX_UNTRACKED_BYTES;
}

export async function changesSince(
  root: string,
  env: Environment,
  before: string,
): Promise<Changes | null> {
  const after = await checkpoint(root, env);
  if (after === null) return null;
  const args = [
    "diff-tree",
    "-r",
    "-z",
    "--name-only",
    "--relative",
    "--end-of-options",
    before,
    after,
  ];
  const files = (await git(root, env, args).catch(() => null))?.split("\0").filter(Boolean);
  return files
    ? { before, after, count: files.length, files: files.slice(0, MAX_LISTED_FILES) }
    : null;
}

export async function git(
  cwd: string,
  env: Environment,
  args: string[],
  input = "",
): Promise<string> {
  const running = promisify(execFile)("git", args, {
    cwd,
    env,
    maxBuffer: 2 ** 28,
    windowsHide: true,
  });
  running.child.stdin?.on("error", () => {}).end(input);
  return (await running).stdout;
}
