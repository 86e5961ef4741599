import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Turn } from "../kernel/model";
import { ifExists, replaceFile } from "../machine/files";
import type { Span, Version } from "./diff";
import type { ExactChange } from "./exact-changes";
import type { Repository } from "./repository";

export type TurnName = Pick<Turn, "id" | "startedAt">;

type Store = Pick<Repository, "privateFolder">;

/** What is kept of a turn for its diff and its revert. */
export interface TurnRecord extends TurnName {
  readonly goalId?: string;
  readonly trees: readonly string[];
  /** Every object that its diff and its revert read. */
  readonly objects: readonly string[];
  /** Absent from a turn of the first release, which has only its trees. */
  readonly exact?: ExactRecord;
}

export interface ExactRecord {
  readonly changes: readonly ExactChange[];
  readonly staged: readonly StagedChange[];
  /** Where the checked-out branch was before and after, if the turn moved it and pulled nothing. */
  readonly commits: (Span & { readonly branch: string }) | null;
}

/** A change to the index. A side is null where the path is not in it. */
export interface StagedChange {
  readonly path: string;
  readonly before: Version | null;
  readonly after: Version | null;
}

/** The time tells apart the workspaces of one repository. */
export const nameOf = ({ id, startedAt }: TurnName): string => `${startedAt}-${id}`;

const recordsFolderOf = ({ privateFolder }: Store): string => join(privateFolder, "turns");

export const recordPath = (repository: Store, turn: TurnName): string =>
  join(recordsFolderOf(repository), `${nameOf(turn)}.json`);

/** Has a folder for each turn that is being watched, since a killed runner's is finished by another. */
export const runningFolderOf = ({ privateFolder }: Store): string => join(privateFolder, "running");

export const watchFolderOf = (repository: Store, turn: TurnName): string =>
  join(runningFolderOf(repository), nameOf(turn));

export function writeRecord(repository: Repository, record: TurnRecord): void {
  replaceFile(recordPath(repository, record), JSON.stringify(record), { flush: true });
}

export function readRecord(repository: Repository, turn: TurnName): TurnRecord | null {
  return readJson(recordPath(repository, turn));
}

/** Oldest first. */
export function allRecords(repository: Repository): TurnRecord[] {
  const folder = recordsFolderOf(repository);
  return namesIn(folder)
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => readJson<TurnRecord>(join(folder, name)) ?? [])
    .sort((one, other) => one.startedAt - other.startedAt);
}

export function namesIn(folder: string): string[] {
  return ifExists(() => readdirSync(folder)) ?? [];
}

export function readJson<T>(path: string): T | null {
  return JSON.parse(ifExists(() => readFileSync(path, "utf8")) ?? "null");
}
