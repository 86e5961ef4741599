import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { generatedPartOf, isGenerated, isInDoubtfulFolder } from "../kernel/generated";
import { copy } from "../machine/copy";
import { hashOf } from "../machine/hash";
import type { CustodyMemory } from "./custody-memory";
import type { ExactChange } from "./exact-changes";
import { unlessHidden } from "./file-errors";
import { type FileState, readContent, stampOf } from "./file-state";
import { blobId, storeBlob } from "./objects";
import { isOverwritten } from "./overwritten";
import type { Repository } from "./repository";

// Two kinds of file may be the owner's although a turn is free to change them: those in an ignored
// folder with a name like `out`, and untracked ones that a turn has committed. They are in no gate.
// But each has a spare copy, for the owner to get if a turn deletes or overwrites it.

const MAX_ENTRIES = 1000;
const MAX_BYTES = 64 * 1024 * 1024;

export interface Spare {
  /** From the top. A folder that was too full to look into ends in a slash. */
  readonly path: string;
  /** The name of its copy, if there was room for one. */
  readonly copyName?: string;
  /** For a file that there was no room for, unless it is a program. */
  readonly needsLink?: boolean;
}

interface Entry {
  readonly path: string;
  readonly stat: Stats;
}

export class SpareCopies {
  private readonly folder: string;

  constructor(
    private readonly checkout: Repository,
    private readonly memory: CustodyMemory,
  ) {
    this.folder = join(dirname(checkout.index), "loopx", "spare");
  }

  /** Copies only what has changed since the last turn. `output` names ignored files and folders. */
  refresh(output: readonly string[]): Spare[] {
    const { memory } = this;
    const entries = [
      ...memory.get("committed").flatMap((path) => this.entryAt(path) ?? []),
      ...this.entriesIn(output).filter(({ path, stat }) => memory.mayBeOwners(path, stat)),
    ].sort((one, other) => one.stat.size - other.stat.size);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const unused = new Set(readdirSync(this.folder));
    let room = MAX_BYTES;
    const spares = entries.map(({ path, stat }): Spare => {
      if (stat.isDirectory()) return { path };
      if (stat.size > room) return { path, needsLink: !isExecutable(stat) };
      room -= stat.size;
      const copyName = copyNameOf({ path, stat });
      const isCopied =
        unused.delete(copyName) || this.tryCopy(join(this.checkout.top, path), copyName);
      return isCopied ? { path, copyName } : { path };
    });
    for (const name of unused) rmSync(join(this.folder, name), { force: true });
    return spares;
  }

  /** False if it has no copy. */
  copyTo({ path, copyName }: Spare, folder: string): boolean {
    const source = copyName && join(this.folder, copyName);
    if (!source || !statOf(source)) return false;
    copy(source, join(folder, path), { keepsTimes: true });
    return true;
  }

  /**
   * A build changes most of its files a little. So only one that lost most of what it held counts as
   * `overwritten`, and it then stops being the owner's. A compiled program is never worth a word.
   */
  editsTo(
    spares: readonly Spare[],
    isTurns: (path: string, time: number) => boolean,
  ): Record<"edits" | "overwritten", ExactChange[]> {
    const found = { edits: [] as ExactChange[], overwritten: [] as ExactChange[] };
    const edited = new Set(this.memory.get("edited"));
    const rebuilt = [...this.memory.get("rebuilt")];
    for (const { path, copyName } of spares) {
      const entry = copyName ? this.entryAt(path) : null;
      if (!copyName || !entry?.stat.isFile() || copyNameOf(entry) === copyName) continue;
      const [source, { stat }] = [join(this.folder, copyName), entry];
      const was = statOf(source);
      edited.add(path);
      if (!was || !isTurns(path, stat.ctimeMs)) continue;
      const [old, now] = [readFileSync(source), readContent(this.checkout, path, stat)];
      if (now?.equals(old)) continue;
      const id = storeBlob(this.checkout, old);
      const before: FileState = { mode: was.mode, size: old.length, id, copy: "own" };
      const newId = now ? blobId(this.checkout, now) : stampOf(stat);
      const after: FileState = { mode: stat.mode, size: stat.size, id: newId, copy: "none" };
      const change = { path, before, after, isIgnored: true };
      found.edits.push(change);
      if (now && !isOverwritten(old, now)) continue;
      edited.delete(path);
      rebuilt.push(path);
      if (!isExecutable(was) || !old.includes(0)) found.overwritten.push(change);
    }
    this.memory.set("edited", [...edited]);
    this.memory.set("rebuilt", rebuilt);
    return found;
  }

  /** The shallowest first. A folder is given only if there was no room for what it holds. */
  private entriesIn(starts: readonly string[]): Entry[] {
    const found: Entry[] = [];
    const pending = starts.filter(mayBeOwners).slice(0, MAX_ENTRIES);
    for (const path of pending) {
      const stat = statOf(join(this.checkout.top, path));
      if (stat?.isFile()) found.push({ path, stat });
      if (!stat?.isDirectory()) continue;
      const location = join(this.checkout.top, path);
      const inside = (unlessHidden(() => readdirSync(location, { withFileTypes: true })) ?? [])
        .map((entry) => `${path}${entry.name}${entry.isDirectory() ? "/" : ""}`)
        .filter(mayBeOwners);
      if (pending.length + inside.length > MAX_ENTRIES) found.push({ path, stat });
      else pending.push(...inside);
    }
    return found;
  }

  private entryAt(path: string): Entry | null {
    const stat = statOf(join(this.checkout.top, path));
    return stat && { path, stat };
  }

  private tryCopy(location: string, copyName: string): boolean {
    const done = unlessHidden(() => {
      copy(location, join(this.folder, copyName), { keepsTimes: true });
      return true;
    });
    return done ?? false;
  }
}

/** False for what is a tool's beyond doubt, such as `out/main.o` and `vendor/node_modules/`. */
function mayBeOwners(path: string): boolean {
  const rest = path.slice(generatedPartOf(path)?.length);
  return isInDoubtfulFolder(rest) ? mayBeOwners(rest) : !isGenerated(rest);
}

const statOf = (location: string): Stats | null => unlessHidden(() => lstatSync(location));

const copyNameOf = ({ path, stat }: Entry): string =>
  hashOf(`${path} ${stat.size} ${stat.ctimeMs}`);

const isExecutable = ({ mode }: Stats): boolean => (mode & 0o100) !== 0;
