import type { Stats } from "node:fs";
import { dirname, join } from "node:path";
import { readOwnJson, replaceFile } from "../machine/files";
import { isDuring, type Period } from "./authorship";
import type { Repository } from "./repository";

const MAX_ITEMS = 1000;

interface Stored {
  /** When turns and commands ran. What was made then is not the owner's. */
  readonly busy: readonly Period[];
  /** The owner's untracked files that a turn has committed. */
  readonly committed: readonly string[];
  /** The owner's files among build output that a turn has edited, and that are still mostly theirs. */
  readonly edited: readonly string[];
  /** Files among build output that a turn has written anew. */
  readonly rebuilt: readonly string[];
  /** What the owner has been told has no copy. */
  readonly told: readonly string[];
}

/** What a checkout's turns pass on about the files that no checkpoint has. Each list is bounded. */
export class CustodyMemory {
  private readonly file: string;
  private stored: Stored;

  constructor(checkout: Repository) {
    this.file = join(dirname(checkout.index), "loopx", "spare.json");
    // If a power cut has torn it, more files are taken for the owner's.
    const known = readOwnJson<Partial<Stored>>(this.file);
    this.stored = { busy: [], committed: [], edited: [], rebuilt: [], told: [], ...known };
  }

  get<Key extends keyof Stored>(key: Key): Stored[Key] {
    return this.stored[key];
  }

  /** Whether it was made while no turn or command ran. */
  isMadeByOwner({ birthtimeMs, mtimeMs }: Stats): boolean {
    return !isDuring(this.stored.busy, birthtimeMs || mtimeMs);
  }

  /** Whether a file among build output may hold work of the owner's. */
  mayBeOwners(path: string, stat: Stats): boolean {
    const { busy, edited, rebuilt } = this.stored;
    if (!isDuring(busy, Math.max(stat.birthtimeMs, stat.mtimeMs))) return true;
    return edited.includes(path) || (this.isMadeByOwner(stat) && !rebuilt.includes(path));
  }

  set<Key extends keyof Stored>(key: Key, items: readonly Stored[Key][number][]): void {
    const latest = [...new Set(items)].slice(-MAX_ITEMS);
    if (`${latest}` === `${this.stored[key]}`) return;
    this.stored = { ...this.stored, [key]: latest };
    replaceFile(this.file, JSON.stringify(this.stored));
  }
}
