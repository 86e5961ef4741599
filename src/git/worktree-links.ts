import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { pointerIn, worktreesOf } from "../machine/checkout";
import { ifExists, rename, replaceFile } from "../machine/files";
import type { Repository } from "./repository";
import { RecordFile } from "./worktree-record";

// Git ties a worktree to its repository with two paths, one at each end. `git worktree repair` mends
// every worktree that is listed, so in a copied project it would take over those of the original.

/** Finds a worktree again after the project or the state folder has moved, and mends its ties. */
export function followMove(checkout: Repository, top: string, root: string): void {
  const records = join(checkout.gitFolder, "worktrees");
  if (!existsSync(top)) bringAlong(checkout, top, root);
  const dotGit = join(top, ".git");
  const tie = pathIn(dotGit);
  const record = new RecordFile(top);
  if (tie === null || record.read() === null) return;
  const gitFolder = join(records, basename(tie));
  const tieBack = pathIn(join(gitFolder, "gitdir"));
  if (isSame(tie, gitFolder) && isSame(tieBack, dotGit)) return;
  // What a set-up has installed may hold the old path.
  record.update({ setUp: undefined });
  const isListed = tieBack !== null && basename(dirname(tieBack)) === basename(top);
  if (isListed && !existsSync(join(gitFolder, "modules"))) {
    replaceFile(dotGit, `gitdir: ${forGit(gitFolder)}\n`);
    replaceFile(join(gitFolder, "gitdir"), `${forGit(realpathSync.native(dotGit))}\n`);
  } else {
    // Each submodule has ties of its own. The folder is kept, and the worktree is made again.
    rmSync(dotGit, { force: true });
  }
}

/** A project's worktrees are filed under its path, so after a move they are under the old one. */
export function worktreesLeftBehind({ gitFolder }: Repository, root: string): string[] {
  const records = join(gitFolder, "worktrees");
  return (ifExists(() => readdirSync(records)) ?? []).flatMap((id) => {
    const listed = pathIn(join(records, id, "gitdir"));
    if (listed === null) return [];
    // Under this state folder, since that may have moved as well.
    const old = join(worktreesOf(root), "../..", ...dirname(listed).split(sep).slice(-3));
    const oldRoot = ifExists(() => readFileSync(pointerIn(dirname(old)), "utf8"));
    // If the project is still there, this one is a copy of it.
    return oldRoot === null || existsSync(join(oldRoot, ".loopx")) || !existsSync(old) ? [] : old;
  });
}

function bringAlong(checkout: Repository, top: string, root: string): void {
  const old = worktreesLeftBehind(checkout, root).find((each) => basename(each) === basename(top));
  if (!old) return;
  replaceFile(pointerIn(dirname(top)), root);
  new RecordFile(top).update(new RecordFile(old).read() ?? {});
  ifExists(() => rename(old, top));
  new RecordFile(old).remove();
}

/** An agent's `git init` may have left a folder where the file was. */
function pathIn(file: string): string | null {
  const text = ifExists(() => (statSync(file).isFile() ? readFileSync(file, "utf8") : null));
  return text === null ? null : resolve(dirname(file), text.replace(/^gitdir:/, "").trim());
}

function isSame(one: string | null, other: string): boolean {
  const real = one === null ? null : ifExists(() => realpathSync.native(one));
  return real !== null && real === ifExists(() => realpathSync.native(other));
}

const forGit = (path: string): string => path.replaceAll(sep, "/");
