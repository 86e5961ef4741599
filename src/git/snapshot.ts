import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import { isInDoubtfulFolder } from "../kernel/generated";
import { isStamp, MAX_KEPT_FILE_BYTES, readContent, stampOf } from "./file-state";
import {
  FileTable,
  type FolderRecord,
  folderOfPath,
  packFolder,
  type SeenFile,
} from "./file-table";
import { indexOf, isWithin } from "./listings";
import { blobId, storeObject } from "./objects";
import type { Repository } from "./repository";
import { untouchedSince, type WatchedCounts } from "./untouched";
import {
  type Facts,
  type FolderVisitor,
  type FoundFile,
  type Listing,
  type WalkRules,
  walk,
} from "./walk";

/** How much of one working tree LoopX copies. What the project's commits hold needs no copy. */
export const MAX_SNAPSHOT_BYTES = 512 * 1024 * 1024;
const FILES_BETWEEN_BREATHS = 200;

/** Every file of a working tree at one moment, and what git made of them. */
export interface Snapshot extends Listing {
  readonly takenAt: number;
  readonly head: string | null;
  /** A folder that could not be looked into stands here as one entry, ending in a slash. */
  readonly files: FileTable;
  /** Edited too, though `git status` does not say so. */
  readonly quietlyEdited: ReadonlySet<string>;
  /** Saves the next snapshot from counting them again. */
  readonly watched?: WatchedCounts;
  /** The ignored files and folders that were passed over as output, and yet may be the owner's. */
  readonly doubtfulOutput?: readonly string[];
}

interface ChangedFolder extends Pick<FolderRecord, "stamp" | "subfolders"> {
  readonly found: readonly FoundFile[];
}

const CLOSED_FOLDER: SeenFile = {
  ...{ mode: constants.S_IFDIR, size: 0, mtimeMs: 0, ctimeMs: 0 },
  ...{ id: "stamp-folder", copy: "none" },
};

/** Reads only the files that have changed since `previous`, and copies those that no commit holds. */
export async function takeSnapshot(
  repository: Repository,
  rules: WalkRules,
  previous: Snapshot | null,
): Promise<Snapshot> {
  const takenAt = Date.now();
  const folders = new Map<string, FolderRecord>();
  const changed = new Map<string, ChangedFolder>();
  const asked = Promise.all([
    repository.find("HEAD"),
    previous && untouchedSince(repository, previous.takenAt, previous.watched),
  ]);
  const visitor = asked.then(([head, untouched]): FolderVisitor => {
    const earlier = head === previous?.head ? previous.files.folders : undefined;
    return {
      recall(folder) {
        const known = earlier?.get(folder);
        if (!known?.stamp || !known.subfolders || !untouched?.has(folder, known.count)) return;
        folders.set(folder, known);
        return known.subfolders;
      },
      visit(folder, found, subfolders) {
        const stamp = stampOfFolder(found, subfolders, takenAt);
        const known = earlier?.get(folder);
        if (stamp !== "" && stamp === known?.stamp) folders.set(folder, known);
        else if (found.length > 0) changed.set(folder, { stamp, found, subfolders });
      },
    };
  });
  const doubtfulOutput: string[] = [];
  const passesOver: WalkRules["passesOver"] = (path, isIgnored) => {
    const isPassed = rules.passesOver(path, isIgnored);
    if (isPassed && isInDoubtfulFolder(path)) doubtfulOutput.push(path);
    return isPassed;
  };
  const { closed, ...listing } = await walk(repository, { ...rules, passesOver }, visitor);
  const [head, untouched] = await asked;
  const room = [...folders.values()].reduce(
    (left, each) => left - each.ownBytes,
    MAX_SNAPSHOT_BYTES,
  );
  const found = [...changed.values()].flatMap((each) => each.found);
  const { files, quiet } = await readFiles(repository, found, { ...listing, head }, previous, room);
  for (const [folder, { stamp, found, subfolders }] of changed) {
    const inFolder = found.map(({ path }) => [path, files.get(path) as SeenFile] as const);
    folders.set(folder, { ...packFolder(new Map(inFolder), stamp), subfolders });
  }
  for (const folder of closed)
    folders.set(folder, packFolder(new Map([[folder, CLOSED_FOLDER]]), ""));
  const stillQuiet = [...(previous?.quietlyEdited ?? [])].filter(
    (path) => folders.has(folderOfPath(path)) && !changed.has(folderOfPath(path)),
  );
  const quietlyEdited = new Set([...stillQuiet, ...quiet]);
  const notes = { quietlyEdited, watched: untouched?.watched, doubtfulOutput };
  return { ...listing, takenAt, head, files: new FileTable(folders), ...notes };
}

function stampOfFolder(
  found: readonly FoundFile[],
  subfolders: readonly string[] | undefined,
  readAt: number,
): string {
  const numbers = new Float64Array(found.length * 4);
  let names = JSON.stringify(subfolders ?? null);
  let at = 0;
  for (const { path, facts } of found) {
    if (mayChangeUnseen(facts, readAt)) return "";
    names += `${path}\0`;
    numbers[at++] = facts.mode;
    numbers[at++] = facts.size;
    numbers[at++] = facts.mtimeMs;
    numbers[at++] = facts.ctimeMs;
  }
  return createHash("sha1").update(names).update(numbers).digest("base64");
}

/** A file written in the clock tick in which it is read may change again and keep the same times. */
function mayChangeUnseen({ ctimeMs }: Facts, readAt: number): boolean {
  const tickMs = Number.isInteger(ctimeMs / 1000) ? 2000 : 20;
  return ctimeMs >= readAt - tickMs;
}

/** The order in which files get room for a copy. */
const Rank = { edited: 0, untracked: 1, ignored: 2, committed: 3 } as const;

interface Unread extends FoundFile {
  readonly rank: number;
  /** If its bytes are known to be as they were. */
  readonly known: SeenFile | undefined;
}

async function readFiles(
  repository: Repository,
  found: readonly FoundFile[],
  now: Listing & Pick<Snapshot, "head">,
  previous: Snapshot | null,
  roomBytes: number,
): Promise<{ files: Map<string, SeenFile>; quiet: string[] }> {
  const files = new Map<string, SeenFile>();
  const quiet: string[] = [];
  const unread: Unread[] = [];
  let room = roomBytes;
  const keep = (path: string, file: SeenFile, isQuiet: boolean | undefined): void => {
    files.set(path, file);
    if (file.copy === "own") room -= file.size;
    if (isQuiet) quiet.push(path);
  };
  for (const { path, facts } of found) {
    const earlier = previous?.files.get(path);
    const known =
      earlier && isUntouched(earlier, facts, previous?.takenAt ?? 0) ? earlier : undefined;
    // Once HEAD has moved, the commit that held a file may have been taken back.
    if (known && (known.copy !== "git" || now.head === previous?.head))
      keep(path, known, previous?.quietlyEdited.has(path));
    else unread.push({ path, facts, rank: rankOf(now, path), known });
  }
  const committed = unread.filter(({ rank }) => rank === Rank.committed).map(({ path }) => path);
  const index = committed.length > 0 ? await indexOf(repository, committed) : null;
  unread.sort((one, other) => one.rank - other.rank || one.facts.size - other.facts.size);
  for (const [done, each] of unread.entries()) {
    if (done % FILES_BETWEEN_BREATHS === 0) await breathe();
    const entry = each.rank === Rank.committed ? index?.get(each.path) : undefined;
    const file = read(repository, each, entry?.blob, room);
    keep(each.path, file, entry?.isUnwatched && file.copy !== "git");
  }
  return { files, quiet };
}

function rankOf({ edited, untracked, ignored }: Listing, path: string): number {
  if (edited.has(path)) return Rank.edited;
  if (untracked.has(path)) return Rank.untracked;
  return isWithin(ignored, path) ? Rank.ignored : Rank.committed;
}

function isUntouched(known: SeenFile, facts: Facts, readAt: number): boolean {
  return (
    known.ctimeMs === facts.ctimeMs &&
    known.mtimeMs === facts.mtimeMs &&
    known.size === facts.size &&
    known.mode === facts.mode &&
    (!mayChangeUnseen(facts, readAt) || isStamp(known.id))
  );
}

function read(
  repository: Repository,
  { path, facts, known }: Unread,
  committedBlob: string | undefined,
  room: number,
): SeenFile {
  if (known && known.id === committedBlob) return known;
  const { mode, size, mtimeMs, ctimeMs } = facts;
  const fits = size <= Math.min(room, MAX_KEPT_FILE_BYTES);
  const content = fits || committedBlob || known ? readContent(repository, path, facts) : null;
  const id = content ? blobId(repository, content) : stampOf(facts);
  const copy = id === committedBlob ? "git" : content && fits ? "own" : "none";
  if (content && copy === "own") storeObject(repository, id, "blob", content);
  return { mode, size, mtimeMs, ctimeMs, id, copy };
}

/** Whether the file holds, or lacks, something that no commit does. */
export function isUncommitted(snapshot: Snapshot, path: string): boolean {
  return rankOf(snapshot, path) !== Rank.committed || snapshot.quietlyEdited.has(path);
}
