import { existsSync, rmSync, writeFileSync } from "node:fs";
import { identity } from "./branches";
import { checkpoint, stage } from "./checkpoint";
import type { Repository } from "./repository";
import type { Worktree } from "./worktree";

export type Merge<Verified> =
  | { readonly kind: "merged"; readonly tip: string; readonly verified: Verified }
  | { readonly kind: "refused"; readonly verified: Verified }
  | { readonly kind: "conflict" };

/** Exists while the worktree holds a merge that is not committed, which must not pass for work. */
const markerOf = ({ top }: Worktree): string => `${top}.merging`;

/**
 * Lays a commit's changes over the worktree, and commits them as one if `verify` then agrees.
 * The branch moves in that one step, so a kill at any other leaves it as it was.
 */
export function mergeInto<Verified extends { readonly passed: boolean }>(
  target: Worktree,
  commit: string,
  message: string,
  verify: () => Promise<Verified>,
): Promise<Merge<Verified>> {
  return whileMerging(target, commit, async (repository, files): Promise<Merge<Verified>> => {
    if (files.length > 0) return { kind: "conflict" };
    const tree = await repository.text(["write-tree"]);
    const verified = await verify();
    if (!verified.passed) return { kind: "refused", verified };
    return { kind: "merged", tip: await target.commit(tree, message), verified };
  });
}

/** Brings a commit into a todo's worktree with its conflicts marked, since Codex cannot merge. */
export function catchUpWith(worktree: Worktree, commit: string): Promise<readonly string[]> {
  return whileMerging(worktree, commit, async (repository, files) => {
    const { tree } = await stage(repository, { folder: "" });
    await worktree.commit(tree, "Catch up with the goal's branch", commit);
    return files;
  });
}

async function whileMerging<T>(
  worktree: Worktree,
  commit: string,
  use: (repository: Repository, conflicts: string[]) => Promise<T>,
): Promise<T> {
  await worktree.commitAll("Keep unfinished work");
  const repository = await worktree.open();
  writeFileSync(markerOf(worktree), "");
  try {
    return await use(repository, await squash(repository, commit));
  } finally {
    await discard(worktree, repository);
  }
}

/** Gives the files in conflict. */
async function squash(repository: Repository, commit: string): Promise<string[]> {
  // The flags overrule merge.ff, merge.verifySignatures and merge.autoStash in the user's config.
  const merge = ["merge", "--squash", "--ff", "--no-verify-signatures", "--no-autostash", commit];
  try {
    await repository.text([...(await identity(repository)), ...merge]);
    return [];
  } catch (error) {
    const files = await conflictsIn(repository);
    if (files.length === 0) throw error;
    return files;
  }
}

export async function conflictsIn(repository: Repository): Promise<string[]> {
  const files = await repository.list(["diff-files", "--name-only", "--diff-filter=U", "-z"]);
  return files.map((path) => repository.fromWorkspace(path));
}

export async function recoverFromMerge(worktree: Worktree, repository: Repository): Promise<void> {
  if (existsSync(markerOf(worktree))) await discard(worktree, repository);
}

/** Clears what a merge and its check left. A copy is kept, in case the owner has edited there too. */
async function discard(worktree: Worktree, repository: Repository): Promise<void> {
  await worktree.keepDiscarded((await checkpoint(repository, { folder: "" })).tree);
  await repository.text(["reset", "--quiet", "--hard"]);
  await repository.text(["clean", "--quiet", "--force", "-d"]);
  rmSync(markerOf(worktree));
}

/** Those of the files that still have a conflict marked in them. */
export async function stillMarked(
  repository: Repository,
  files: readonly string[],
): Promise<string[]> {
  if (files.length === 0) return [];
  const paths = files.map((path) => repository.fromTop(path));
  // git grep exits with 1 when it finds nothing.
  const found = await repository
    .list(["grep", "-lz", "^<<<<<<< HEAD", "--", ...paths])
    .catch(() => []);
  return [...new Set(found)].map((path) => repository.fromWorkspace(path));
}
