import { accessSync, constants, existsSync, lstatSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../kernel/refusal";
import { isDenied } from "./file-errors";
import { isWithin, statusOf } from "./listings";
import { nulSeparated, type Repository } from "./repository";
import { keepWarm, warmUp } from "./warm-index";

/** Larger untracked files are left out, so that a stray data set is in no diff. */
export const MAX_UNTRACKED_BYTES = 5 * 1024 * 1024;

export interface Checkpoint {
  readonly tree: string;
  /** What is ignored or too large. A folder ends in a slash. */
  readonly leftOut: readonly string[];
}

export interface Coverage {
  /** The folder under the top to look at; empty for all of it. */
  readonly folder: string;
  /** Left out before a turn, and so after it: un-ignoring `.env` neither stores nor "adds" it. */
  readonly leftOut?: readonly string[];
}

/** Writes the working tree as a git tree. The user's own index, HEAD and branches stay as they are. */
export function checkpoint(repository: Repository, coverage: Coverage): Promise<Checkpoint> {
  return repository.withScratchIndex(async (scratch) => {
    await copyIndex(repository, scratch);
    return stage(scratch, coverage);
  });
}

/** With a newer time on the copy, git would take files edited in its last second for unchanged. */
export async function copyIndex(from: Repository, to: Repository): Promise<void> {
  if (existsSync(from.index)) await cp(from.index, to.index, { preserveTimestamps: true });
}

/** Brings the repository's index up to date with its working tree, so never pass the user's own. */
async function stage(repository: Repository, coverage: Coverage): Promise<Checkpoint> {
  const { folder } = coverage;
  const before = new Set(coverage.leftOut);
  const leftOut: string[] = [];
  const changed: string[] = [];
  for (const { code: status, path } of await statusOf(repository, folder)) {
    if (path.startsWith(`${repository.prefix}.loopx/`)) continue;
    if (status === "!!" && folder.startsWith(path)) throw ignoredWorkspace();
    // An untracked entry that is a folder is a nested repository, which keeps its own history.
    if (status === "??" && path.endsWith("/")) continue;
    const size = (): number =>
      lstatSync(join(repository.top, path), { throwIfNoEntry: false })?.size ?? 0;
    const skipped = status === "??" && (isWithin(before, path) || size() > MAX_UNTRACKED_BYTES);
    if (status === "!!" || skipped) leftOut.push(path);
    else if (status[1] !== " " && !isUnreadable(repository, path)) changed.push(path);
  }
  if (repository.isShadow) await warmUp(repository, changed);
  if (changed.length > 0) {
    const args = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
    await repository.text(args, nulSeparated(changed));
  }
  const tree = await repository.text(["write-tree"]);
  if (repository.isShadow) await keepWarm(repository);
  return { tree, leftOut };
}

/** One such file, as a container leaves them, would make git refuse all the others. */
export function isUnreadable({ top }: Repository, path: string): boolean {
  try {
    if (lstatSync(join(top, path)).isFile()) accessSync(join(top, path), constants.R_OK);
    return false;
  } catch (error) {
    return isDenied(error);
  }
}

export function ignoredWorkspace(): Refusal {
  const message = "The git repository around this folder ignores it, so no change can be seen.";
  return new Refusal("git_unavailable", message, "Run `git init` in the folder itself.");
}
