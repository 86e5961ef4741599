import { lstatSync, statSync } from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import { folderOfPath } from "./file-table";
import type { Repository } from "./repository";
import { FOLDERS_BETWEEN_BREATHS } from "./walk";

// Git compares the times of many files several times as fast as Node can. Unlike `git status`,
// `git diff-files` names a file whose times differ from the index's even if its content does not.

/** For fewer files, some 1,500, asking git costs more than it saves. */
const MIN_INDEX_BYTES = 128 * 1024;
/** Git may compare whole seconds, and some file systems count in twos. */
const TICK_MS = 2000;

const EVERY_TIME = ["-c", "core.trustctime=true", "-c", "core.checkStat=default"];

/** How many files git watches in each folder, by the index that was written at this time. */
export interface WatchedCounts {
  readonly indexAt: number;
  readonly counts: readonly (readonly [folder: string, count: number])[];
}

export interface Untouched {
  readonly watched: WatchedCounts;
  /** Whether a folder that had this many files then still has just those, and none was touched. */
  has(folder: string, fileCount: number): boolean;
}

/** Null if git cannot tell, because its index is newer than that. */
export async function untouchedSince(
  repository: Repository,
  since: number,
  known: WatchedCounts | undefined,
): Promise<Untouched | null> {
  const isOlder = (time: number): boolean => time < since - TICK_MS;
  const index = statSync(repository.index, { throwIfNoEntry: false });
  if (!index || index.size < MIN_INDEX_BYTES || !isOlder(index.ctimeMs)) return null;
  const compare = ["diff-files", "--name-only", "-z", "--no-renames", "--ignore-submodules=all"];
  const [touched, counts] = await Promise.all([
    repository.list([...EVERY_TIME, ...compare]),
    known?.indexAt === index.ctimeMs ? known.counts : countWatched(repository),
  ]);
  if (statSync(repository.index).ctimeMs !== index.ctimeMs) return null;
  const clean = new Map(counts);
  for (const path of touched) clean.delete(folderOfPath(path));
  // Done now, and not as the walk asks, because the walk is still waiting for `git status`.
  for (const [done, folder] of [...clean.keys()].entries()) {
    if (done % FOLDERS_BETWEEN_BREATHS === 0) await breathe();
    if (!isOlder(changeTimeOf(`${repository.top}/${folder}`))) clean.delete(folder);
  }
  return {
    watched: { indexAt: index.ctimeMs, counts },
    has: (folder, fileCount) => clean.get(folder) === fileCount,
  };
}

function changeTimeOf(location: string): number {
  try {
    return lstatSync(location).ctimeMs;
  } catch {
    // The walk reads such a folder itself, and finds out why.
    return Infinity;
  }
}

/** Leaves out submodules, conflicts, and files marked `skip-worktree` or `assume-unchanged`. */
async function countWatched(repository: Repository): Promise<WatchedCounts["counts"]> {
  const counts = new Map<string, number>();
  for (const entry of await repository.list(["ls-files", "--stage", "-v", "-z"])) {
    if (!entry.startsWith("H ") || entry.startsWith("H 160000")) continue;
    const folder = folderOfPath(entry.slice(entry.indexOf("\t") + 1));
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  return [...counts];
}
