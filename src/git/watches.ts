import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { lastWriteOf } from "../machine/files";
import type { Repository } from "./repository";
import type { Stash } from "./stashes";
import { nameOf, namesIn, readJson, runningFolderOf, type TurnName } from "./turn-records";

// The watches of all the workspaces in one repository.

/** How often a runner leaves a sign of life in its turn's watch. */
export const PULSE_MS = 1000;

/** Written before the first snapshot, and so also the mark of when the watch began. */
export interface Setting {
  readonly workspace: string;
  readonly protect: readonly string[];
  readonly branch: string | null;
  readonly stashes?: readonly Stash[];
}

/** Tells apart the workspaces of one repository, and stays the same when the project is moved. */
export function workspaceOf({
  gitFolder,
  index,
  prefix,
}: Pick<Repository, "gitFolder" | "index" | "prefix">): string {
  return `${relative(gitFolder, index)}:${prefix}`;
}

/** Removes what this workspace's ended turns left. */
export function forgetEndedWatches(checkout: Repository, running: () => readonly TurnName[]): void {
  const folder = runningFolderOf(checkout);
  // Listed first, so that a turn which starts in between is not taken for ended.
  const names = namesIn(folder);
  const live = running().map(nameOf);
  for (const name of names.filter((each) => !live.includes(each))) {
    const setting = readJson<Setting>(join(folder, name, "watch.json"));
    if (setting?.workspace === workspaceOf(checkout))
      rmSync(join(folder, name), { recursive: true, force: true });
  }
}

/** The folders of other workspaces in this checkout that have had a turn running since then. */
export function busyNeighbours(checkout: Repository, since: number): Set<string> {
  const running = runningFolderOf(checkout);
  const here = workspaceOf({ ...checkout, prefix: "" });
  const { prefix } = checkout;
  const folders = namesIn(running).flatMap((name) => {
    // The folder is written to as its turn begins and ends, and its pulse all the while between.
    const times = ["", "pulse"].map((file) => lastWriteOf(join(running, name, file)));
    const workspace = readJson<Setting>(join(running, name, "watch.json"))?.workspace;
    const busyUntil = Math.max(...times) + PULSE_MS;
    return workspace?.startsWith(here) && busyUntil >= since ? workspace.slice(here.length) : [];
  });
  return new Set(folders.filter((other) => !prefix.startsWith(other) && !other.startsWith(prefix)));
}
