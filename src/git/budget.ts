import { lstatSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../kernel/duration";
import { ifExists, lastWriteOf, replaceFile } from "../machine/files";
import { keptFoldersOf } from "./kept";
import { largeFolderOf } from "./links";
import { objectsFolderOf, objectsIn, sweptMarkOf } from "./objects";
import { pinnedTrees } from "./pins";
import type { Repository } from "./repository";
import type { Snapshot } from "./snapshot";
import { INVENTORY_FILE, readInventory } from "./snapshot-file";
import { allRecords, namesIn, recordPath, runningFolderOf, type TurnRecord } from "./turn-records";

/** For the versions of files that only past turns' diffs and reverts need. */
export const HISTORY_BUDGET_BYTES = 512 * 1024 * 1024;
/** An old version of a larger file stays only if a turn changed it. */
const LARGE_BYTES = 1024 * 1024;
const KEPT_MS = 30 * DAY_MS;
const KEPT_TURNS = 100;

export interface Retention {
  readonly now: number;
  /** The turns that a gate is about, which stay whatever the budget. */
  readonly held: readonly string[];
  /** No turn of these is too old. */
  readonly unfinishedGoals: readonly string[];
  readonly budgetBytes?: number;
}

interface StoredObject {
  readonly path: string;
  readonly size: number;
  readonly writtenAt: number;
}

/** Once a day, and whenever a fair amount has been copied since the last. */
export function isSweepDue(repository: Repository, { files }: Snapshot): boolean {
  const sweptAt = lastWriteOf(sweptMarkOf(repository));
  if (lastWriteOf(largeFolderOf(repository)) > sweptAt) return true;
  let copied = 0;
  for (const [, { copy, size, ctimeMs }] of files.outsideGit())
    if (copy === "own" && ctimeMs >= sweptAt) copied += size;
  return copied > LARGE_BYTES || Date.now() - sweptAt > DAY_MS;
}

/** Drops old turns, then the largest and oldest while over budget, and then what nothing needs. */
export async function sweep(repository: Repository, retention: Retention): Promise<void> {
  const busySince = oldestWatch(repository);
  replaceFile(sweptMarkOf(repository), "");
  const objects = storedObjects(repository);
  const current = await currentObjects(repository, objects);
  const records = allRecords(repository);
  const sizeOf = (id: string): number => (current.has(id) ? 0 : (objects.get(id)?.size ?? 0));
  const kept = withinBudget(withoutOld(records, retention), sizeOf, retention);
  for (const record of records) {
    if (!kept.includes(record)) rmSync(recordPath(repository, record), { force: true });
  }
  const needed = new Set(kept.flatMap((record) => record.objects));
  const spare = [...objects].filter(([id]) => !current.has(id) && !needed.has(id));
  if (spare.length === 0) return;
  const trees = kept.flatMap((record) => record.trees);
  const inTrees = new Set(await objectsIn(repository, trees));
  let room = (retention.budgetBytes ?? HISTORY_BUDGET_BYTES) - sum([...needed].map(sizeOf));
  spare.sort(([, one], [, other]) => other.writtenAt - one.writtenAt);
  for (const [id, { path, size, writtenAt }] of spare) {
    const isRecent = inTrees.has(id) || Date.now() - writtenAt < KEPT_MS;
    if (isRecent && size <= Math.min(LARGE_BYTES, room)) room -= size;
    // A snapshot that is under way may have written it, or found it, and not yet have said so.
    else if ((ifExists(() => lstatSync(path)[timeOf(repository, path)]) ?? 0) < busySince)
      rmSync(path, { force: true });
  }
}

/** A hard link has its file's time of writing, and making it sets only the time of change. */
const timeOf = (repository: Repository, path: string): "ctimeMs" | "mtimeMs" =>
  path.startsWith(largeFolderOf(repository)) ? "ctimeMs" : "mtimeMs";

function withoutOld(records: readonly TurnRecord[], retention: Retention): TurnRecord[] {
  const hundredth = records.at(-KEPT_TURNS)?.startedAt ?? 0;
  const cutOff = Math.min(retention.now - KEPT_MS, hundredth);
  const { held, unfinishedGoals } = retention;
  return records.filter(
    ({ id, startedAt, goalId = "" }) =>
      startedAt >= cutOff || held.includes(id) || unfinishedGoals.includes(goalId),
  );
}

function withinBudget(
  records: readonly TurnRecord[],
  sizeOf: (id: string) => number,
  { held, budgetBytes = HISTORY_BUDGET_BYTES }: Retention,
): TurnRecord[] {
  const users = new Map<string, number>();
  for (const id of records.flatMap(({ objects }) => objects))
    users.set(id, (users.get(id) ?? 0) + 1);
  let excess = sum([...users.keys()].map(sizeOf)) - budgetBytes;
  const isHeavy = ({ objects }: TurnRecord): boolean => sum(objects.map(sizeOf)) > LARGE_BYTES;
  const droppable = records.slice(0, -1).filter(({ id }) => !held.includes(id));
  const dropped = new Set<TurnRecord>();
  for (const record of new Set([...droppable.filter(isHeavy), ...droppable])) {
    if (excess <= 0) break;
    dropped.add(record);
    for (const id of record.objects) {
      users.set(id, (users.get(id) ?? 0) - 1);
      if (users.get(id) === 0) excess -= sizeOf(id);
    }
  }
  return records.filter((record) => !dropped.has(record));
}

/** When the oldest turn that may still be running began. */
function oldestWatch(repository: Repository): number {
  const running = runningFolderOf(repository);
  const starts = namesIn(running).flatMap(
    (name) => ifExists(() => statSync(join(running, name, "watch.json")).mtimeMs) ?? [],
  );
  return Math.min(Date.now(), ...starts.filter((start) => Date.now() - start < DAY_MS));
}

/** The copies of the files as they are now in each working tree, and what is pinned. */
async function currentObjects(
  repository: Repository,
  stored: ReadonlyMap<string, StoredObject>,
): Promise<Set<string>> {
  const { gitFolder } = repository;
  const inEach = (folder: string, file: string): string[] =>
    namesIn(folder).map((name) => join(folder, name, file));
  const inventories = [
    ...inEach(runningFolderOf(repository), "before.files"),
    ...inEach(runningFolderOf(repository), "checkout.files"),
    ...inEach(join(gitFolder, "worktrees"), INVENTORY_FILE),
    join(gitFolder, INVENTORY_FILE),
  ];
  const ids = new Set(await objectsIn(repository, pinnedTrees(repository)));
  for (const path of inventories) {
    for (const [, { id }] of readInventory(path)?.snapshot.files.outsideGit() ?? [])
      if (stored.has(id)) ids.add(id);
  }
  return ids;
}

function storedObjects(repository: Repository): Map<string, StoredObject> {
  const folder = objectsFolderOf(repository);
  const objects = new Map<string, StoredObject>();
  for (const start of namesIn(folder).filter((name) => name.length === 2)) {
    for (const rest of namesIn(join(folder, start))) {
      const path = join(folder, start, rest);
      const stat = ifExists(() => statSync(path));
      if (stat) objects.set(start + rest, { path, size: stat.size, writtenAt: stat.mtimeMs });
    }
  }
  for (const name of namesIn(largeFolderOf(repository))) {
    const path = join(largeFolderOf(repository), name);
    const stat = ifExists(() => lstatSync(path));
    // A file that a revert has brought back, or that was only moved, takes no room here.
    if (stat) objects.set(name, { path, size: stat.nlink > 1 ? 0 : stat.size, writtenAt: 0 });
  }
  return objects;
}

export interface Usage {
  readonly currentBytes: number;
  readonly historyBytes: number;
  /** In the plain copies that were made before something was overwritten. */
  readonly keptBytes: number;
}

export async function usageOf(repository: Repository): Promise<Usage> {
  const objects = storedObjects(repository);
  const current = await currentObjects(repository, objects);
  const bytesOf = (isCurrent: boolean): number =>
    sum([...objects].map(([id, { size }]) => (current.has(id) === isCurrent ? size : 0)));
  const keptBytes = bytesIn(keptFoldersOf(repository));
  return { currentBytes: bytesOf(true), historyBytes: bytesOf(false), keptBytes };
}

function bytesIn(path: string): number {
  const stat = ifExists(() => lstatSync(path));
  if (!stat?.isDirectory()) return stat?.size ?? 0;
  return sum(namesIn(path).map((name) => bytesIn(join(path, name))));
}

const sum = (numbers: readonly number[]): number => numbers.reduce((all, each) => all + each, 0);
