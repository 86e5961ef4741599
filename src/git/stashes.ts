import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ifExists, replaceFile } from "../machine/files";
import type { Repository } from "./repository";
import { namesIn, runningFolderOf } from "./turn-records";

export interface Stash {
  readonly id: string;
  readonly message: string;
}

async function stashesOf(repository: Repository): Promise<Stash[]> {
  // Most repositories have no stash, and need not start git to learn that.
  const places = ["logs/refs/stash", "reftable"].map((name) => join(repository.gitFolder, name));
  if (!places.some((place) => existsSync(place))) return [];
  const listing = await repository.text(["stash", "list", "--format=%H %gs"]);
  return [...listing.matchAll(/^(\w+) (.*)$/gm)].map(([, id = "", message = ""]) => ({
    id,
    message,
  }));
}

const patchesFolderOf = ({ privateFolder }: Repository): string => join(privateFolder, "stashes");

/** Gives the stashes, and copies each new one, since `git gc` may follow its dropping at once. */
export async function saveStashes(repository: Repository): Promise<Stash[]> {
  const stashes = await stashesOf(repository);
  const folder = patchesFolderOf(repository);
  const unused = new Set(namesIn(folder));
  for (const stash of stashes.filter(({ id }) => !unused.delete(id))) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    replaceFile(join(folder, stash.id), await patchOf(repository, stash));
  }
  // Another turn that is being watched may need one that has gone.
  if (unused.size > 0 && namesIn(runningFolderOf(repository)).length <= 1)
    for (const id of unused) rmSync(join(folder, id), { force: true });
  return stashes;
}

/**
 * The `earlier` stashes that are gone, without having been applied in either working tree. Git will
 * collect their commits in time, so each is also written to `folder` as a patch.
 */
export async function keepDroppedStashes(
  workingTrees: readonly [Repository, ...Repository[]],
  earlier: readonly Stash[],
  folder: string,
): Promise<Stash[]> {
  if (earlier.length === 0) return [];
  const [repository] = workingTrees;
  const present = new Set((await stashesOf(repository)).map(({ id }) => id));
  const dropped: Stash[] = [];
  for (const stash of earlier.filter(({ id }) => !present.has(id))) {
    const saved = ifExists(() => readFileSync(join(patchesFolderOf(repository), stash.id)));
    const patch = saved ?? (await patchOf(repository, stash));
    const undo = ["apply", "--reverse", "--check"];
    const tries = await Promise.allSettled(workingTrees.map((tree) => tree.text(undo, patch)));
    if (tries.some(({ status }) => status === "fulfilled")) continue;
    if (patch.length > 0) replaceFile(join(folder, `stash-${stash.id.slice(0, 12)}.patch`), patch);
    dropped.push(stash);
  }
  return dropped;
}

/** A stash's third parent, if it has one, holds its untracked files. */
async function patchOf(repository: Repository, { id }: Stash): Promise<Buffer> {
  const diff = (...commits: string[]): Promise<Buffer> =>
    repository
      .bytes(["diff-tree", "-r", "-p", "--binary", "--root", "--no-commit-id", ...commits])
      .catch(() => Buffer.alloc(0));
  return Buffer.concat([await diff(`${id}^1`, id), await diff(`${id}^3`)]);
}
