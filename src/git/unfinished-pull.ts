import { dirname, join } from "node:path";
import { lastWriteOf } from "../machine/files";
import { changesIn } from "./diff";
import type { Repository } from "./repository";

// A pull that stops at a conflict leaves no entry in the reflog, or one that looks like any commit.

/**
 * The tree that git wrote to the files, conflict marks included, if a pull has stopped since then.
 * `isRebasing` says that the last move of HEAD was a step of a pull.
 */
export async function stoppedPullSince(
  repository: Repository,
  since: number,
  isRebasing: boolean,
): Promise<string | null> {
  const message = join(dirname(repository.index), "MERGE_MSG");
  if (lastWriteOf(message) < since) return null;
  const isPull =
    (await isFetched(repository, "MERGE_HEAD")) ||
    (isRebasing && (await repository.find("REBASE_HEAD")) !== null);
  return isPull ? repository.text(["rev-parse", "--verify", "AUTO_MERGE"]).catch(() => null) : null;
}

/** The files that the other side brought to a merge commit, if that side came from a remote. */
export async function pulledInto(repository: Repository, merge: string): Promise<Set<string>> {
  const [ours, theirs] = [`${merge}^1`, `${merge}^2`];
  if (!(await isFetched(repository, theirs))) return new Set();
  const base = await repository.text(["merge-base", ours, theirs]).catch(() => ours);
  const changes = await changesIn(repository, { before: base, after: theirs });
  return new Set(changes.map(({ path }) => path));
}

async function isFetched(repository: Repository, name: string): Promise<boolean> {
  const commit = await repository.find(name);
  if (commit === null) return false;
  if (commit === (await repository.find("FETCH_HEAD"))) return true;
  return (await repository.text(["for-each-ref", "--contains", commit, "refs/remotes"])) !== "";
}
