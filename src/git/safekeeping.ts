import { lstatSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { readOwnJson, replaceFile } from "../machine/files";
import { hasOwnersWork, type Inventory, isDuring, ownersFiles, type Period } from "./authorship";
import { isUnreadable } from "./checkpoint";
import { CustodyMemory } from "./custody-memory";
import type { ExactChange } from "./exact-changes";
import { unlessHidden } from "./file-errors";
import { folderOfPath } from "./file-table";
import { type LinkedFile, Links, removeStaleLinks } from "./links";
import type { Look } from "./look";
import { savedPaths } from "./owner-saves";
import type { Repository } from "./repository";
import { isUncommitted } from "./snapshot";
import { type Spare, SpareCopies } from "./spare-copies";

/** The owner's files that have no copy, and that they have not yet been told of. */
export interface Uncopied {
  readonly linked: readonly string[];
  readonly unlinked: readonly string[];
}

export interface Deleted {
  readonly copied: readonly string[];
  readonly uncopied: readonly string[];
}

/** What a turn did to the owner's files that no checkpoint has. */
export interface Unwatched {
  readonly deleted: Deleted;
  /** To files among build output, which a revert undoes too. */
  readonly edits: readonly ExactChange[];
  /** Those of the edits that left little of the file. */
  readonly overwritten: readonly ExactChange[];
  /** Too large to copy, and so changed for good. */
  readonly writtenInto: readonly string[];
}

export const NOTHING_UNWATCHED: Unwatched = {
  deleted: { copied: [], uncopied: [] },
  ...{ edits: [], overwritten: [], writtenInto: [] },
};

/** Keeps, for one turn, the files of the owner's checkout that checkpoints leave out. */
export class Safekeeping {
  private readonly links: Links;
  private readonly sparesFile: string;

  constructor(
    private readonly checkout: Repository,
    private readonly watchFolder: string,
    private readonly keptFolder: string,
  ) {
    this.links = new Links(checkout, basename(watchFolder));
    this.sparesFile = join(watchFolder, "spares.json");
  }

  /** For a turn in a worktree, which seldom touches the checkout, and so pays for no full folder. */
  beginElsewhere(inventory: Inventory): void {
    this.link(this.uncopiedIn(inventory).filter((path) => !path.endsWith("/")));
  }

  /** For a turn in the checkout. `commands` have run since the last one. */
  begin(inventory: Inventory, commands: readonly Period[]): Uncopied {
    const memory = new CustodyMemory(this.checkout);
    memory.set("busy", [...memory.get("busy"), ...commands]);
    const copies = new SpareCopies(this.checkout, memory);
    const spares = copies.refresh(inventory.snapshot.doubtfulOutput ?? []);
    replaceFile(this.sparesFile, JSON.stringify(spares));
    const tooLarge = spares.flatMap(({ path, needsLink }) => (needsLink ? path : []));
    const uncopied = this.uncopiedIn(inventory);
    const failed = this.link([...uncopied, ...tooLarge]);
    const owners = (isLinked: boolean): string[] =>
      uncopied.filter((path) => hasOwnersWork(inventory, path) && failed.has(path) !== isLinked);
    return {
      linked: untold(memory, "linked", owners(true)),
      unlinked: untold(memory, "unlinked", owners(false)),
    };
  }

  withLinks(look: Look): Look {
    return { ...look, changes: look.changes.flatMap((change) => this.links.complete(change)) };
  }

  /** What is `lost` has a gate already. While the agent was `idle`, it edited nothing. */
  review(
    look: Look,
    lost: ReadonlySet<string>,
    endedAt: number,
    idle: readonly Period[],
  ): Unwatched {
    const { before, after, changes, incoming } = look;
    const memory = new CustodyMemory(this.checkout);
    const copies = new SpareCopies(this.checkout, memory);
    const changed = new Set(changes.map(({ path }) => path));
    const all = (readOwnJson<Spare[]>(this.sparesFile) ?? []).filter(({ path }) => !lost.has(path));
    const isOutput = ({ path }: Spare): boolean => !before.snapshot.files.has(path);
    // A tracked file that the turn did not delete is not its doing.
    const gone = all.filter((spare) => isOutput(spare) || changed.has(spare.path));
    const linked = this.linkedOutside(look, all, memory).filter(({ path }) => !changed.has(path));
    const deleted = this.keepDeleted(gone, linked, copies);
    const saved = savedPaths(this.watchFolder);
    const isTurns = (path: string, time: number): boolean =>
      time <= endedAt && !isDuring(idle, time) && !saved.has(path);
    const edited = copies.editsTo(all.filter(isOutput), isTurns);
    const committed = ownersFiles(before).filter(
      (path) =>
        before.snapshot.untracked.has(path) && !isUncommitted(after, path) && !incoming.has(path),
    );
    const stillThere = (path: string): boolean => this.exists(path);
    memory.set("committed", [...memory.get("committed"), ...committed].filter(stillThere));
    const period: Period = [before.snapshot.takenAt, Math.min(endedAt, Date.now())];
    memory.set("busy", [...memory.get("busy"), period]);
    const written = [
      ...changes.filter((change) => isWrittenInto(before, change) && !lost.has(change.path)),
      ...linked.filter(({ stat, isGone }) => !isGone && isDuring([period], stat.mtimeMs)),
    ];
    return { deleted, ...edited, writtenInto: written.map(({ path }) => path) };
  }

  /** Those that the owner has not heard of before, since a test may write to its database every turn. */
  newlyWritten(paths: readonly string[]): string[] {
    return paths.length > 0 ? untold(new CustodyMemory(this.checkout), "written", paths) : [];
  }

  end(): void {
    this.links.remove();
  }

  /** What no commit holds and LoopX has not copied. A folder ends in a slash. */
  private uncopiedIn(inventory: Inventory): string[] {
    const paths: string[] = [];
    for (const [path, { copy, size }] of inventory.snapshot.files.outsideGit()) {
      if (copy !== "none" || !isUncommitted(inventory.snapshot, path)) continue;
      if (path.endsWith("/") ? hasOwnersWork(inventory, path) : size > 0) paths.push(path);
    }
    return paths.filter((path) => !isUnreadable(this.checkout, path));
  }

  /** Gives those that it could not link. */
  private link(paths: readonly string[]): Set<string> {
    removeStaleLinks(this.checkout);
    return new Set(this.links.add(paths));
  }

  /** The owner's linked files that no snapshot lists: those in full folders, and among output. */
  private linkedOutside(look: Look, spares: readonly Spare[], memory: CustodyMemory): LinkedFile[] {
    const { ignored, files } = look.before.snapshot;
    const fullFolders = [...ignored].filter((path) => path.endsWith("/") && files.has(path));
    return [
      ...fullFolders
        .flatMap((path) => this.links.at(path))
        .filter(({ stat }) => memory.isMadeByOwner(stat)),
      ...spares.flatMap(({ path, needsLink }) => (needsLink ? this.links.at(path) : [])),
    ];
  }

  /** Puts what is gone into the kept folder, from its spare copy or its link. */
  private keepDeleted(
    spares: readonly Spare[],
    links: readonly LinkedFile[],
    copies: SpareCopies,
  ): Deleted {
    const linked = links.flatMap(({ path, isGone }) => (isGone ? path : []));
    const missing = spares.filter(({ path }) => !this.exists(path) && !linked.includes(path));
    if (linked.length + missing.length > 0)
      mkdirSync(this.keptFolder, { recursive: true, mode: 0o700 });
    for (const path of linked) this.links.keepAs(path, join(this.keptFolder, path));
    const copied = missing.filter((spare) => copies.copyTo(spare, this.keptFolder));
    return {
      copied: [...copied.map(({ path }) => path), ...linked],
      uncopied: missing.filter((spare) => !copied.includes(spare)).map(({ path }) => path),
    };
  }

  private exists(path: string): boolean {
    return unlessHidden(() => lstatSync(join(this.checkout.top, path))) !== null;
  }
}

function isWrittenInto(inventory: Inventory, { path, before, after }: ExactChange): boolean {
  const isUnsaved = before?.copy === "none" && !before.link;
  return isUnsaved && after !== null && after.id !== before.id && hasOwnersWork(inventory, path);
}

/** The owner hears of a folder once, however many files it gains. */
function untold(memory: CustodyMemory, what: string, paths: readonly string[]): string[] {
  const told = new Set(memory.get("told"));
  const keyOf = (path: string): string => `${what} ${folderOfPath(path) || path}`;
  const fresh = paths.filter((path) => !told.has(keyOf(path)));
  memory.set("told", [...told, ...fresh.map(keyOf)]);
  return fresh;
}
