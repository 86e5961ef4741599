import {
  type Dirent,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmSync,
  type Stats,
} from "node:fs";
import { dirname, join } from "node:path";
import { isGenerated } from "../kernel/generated";
import { copy } from "../machine/copy";
import { hashOf } from "../machine/hash";
import type { ExactChange } from "./exact-changes";
import { unlessHidden } from "./file-errors";
import { stampOf } from "./file-state";
import { folderOfPath } from "./file-table";
import type { Repository } from "./repository";
import { namesIn, runningFolderOf } from "./turn-records";

// What is too large to copy gets a hard link. That takes no room, and outlasts deleting, moving and
// replacing the file, though not writing into it. Links last only as long as their turn, because
// they would keep the owner from freeing the space, and `gzip` refuses a file that has one.

/** Each costs every turn a few system calls. */
const MAX_LINKS = 50_000;

/** Has the earlier versions that turns' records name as `link`. */
export const largeFolderOf = ({ privateFolder }: Repository): string =>
  join(privateFolder, "large");

const linksFolderOf = ({ privateFolder }: Repository): string => join(privateFolder, "links");

export interface LinkedFile {
  readonly path: string;
  readonly stat: Stats;
  /** Deleted or replaced since. */
  readonly isGone: boolean;
}

/** One turn's links to files of the owner's checkout, by their paths from the top. */
export class Links {
  private readonly folder: string;

  constructor(
    private readonly checkout: Repository,
    private readonly turnName: string,
  ) {
    this.folder = join(linksFolderOf(checkout), turnName);
  }

  /** Takes files, and folders that end in a slash. Gives those that it could not link, or not whole. */
  add(paths: readonly string[]): string[] {
    if (paths.length > 0) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    let room = MAX_LINKS;
    const isFolder = (path: string): number => Number(path.endsWith("/"));
    return paths
      .toSorted((one, other) => isFolder(one) - isFolder(other))
      .filter((path) => {
        const files = filesAt(this.checkout.top, path, room);
        room -= files?.length ?? 0;
        return !files || !this.link(files);
      });
  }

  /** The linked files at this path. */
  at(start: string): LinkedFile[] {
    return (filesAt(this.folder, start) ?? []).flatMap((path) => {
      const [stat, now] = [this.folder, this.checkout.top].map((top) =>
        unlessHidden(() => lstatSync(join(top, path))),
      );
      return stat ? { path, stat, isGone: !now || (stat.isFile() && stat.ino !== now.ino) } : [];
    });
  }

  /** Gives the change an earlier version if a link has it. A deleted folder becomes its files. */
  complete(change: ExactChange): ExactChange[] {
    const { path, before, after, isIgnored } = change;
    if (before?.copy !== "none") return [change];
    if (!path.endsWith("/")) {
      const [linked] = this.at(path);
      // It may have been emptied first.
      if (!linked?.isGone || linked.stat.size < before.size / 2) return [change];
      return [{ ...change, before: { ...before, link: this.store(path) } }];
    }
    const files = (after ? [] : this.at(path)).map(({ path, stat }): ExactChange => {
      const file = { mode: stat.mode, size: stat.size, id: stampOf(stat), link: this.store(path) };
      return { path, before: { ...file, copy: "none" }, after: null, isIgnored };
    });
    return files.length > 0 ? files : [change];
  }

  /** Gives a linked file a name that outlasts the turn. */
  keepAs(path: string, location: string): void {
    mkdirSync(dirname(location), { recursive: true });
    if (!unlessHidden(() => lstatSync(location))) linkTo(join(this.folder, path), location);
  }

  remove(): void {
    removeIfFree(this.folder);
  }

  private store(path: string): string {
    const name = hashOf(`${this.turnName} ${path}`);
    mkdirSync(largeFolderOf(this.checkout), { recursive: true, mode: 0o700 });
    this.keepAs(path, join(largeFolderOf(this.checkout), name));
    return name;
  }

  /** False on a file system with no links, and for a file on another disk. */
  private link(files: readonly string[]): boolean {
    try {
      for (const folder of new Set(files.map(folderOfPath)))
        mkdirSync(join(this.folder, folder), { recursive: true });
      for (const path of files) linkTo(join(this.checkout.top, path), join(this.folder, path));
      return true;
    } catch {
      // Half a folder would pass for all of it.
      for (const path of files) rmSync(join(this.folder, path), { force: true });
      return false;
    }
  }
}

/** Removes the links of turns that are no longer watched. */
export function removeStaleLinks(checkout: Repository): void {
  for (const name of namesIn(linksFolderOf(checkout)))
    if (!existsSync(join(runningFolderOf(checkout), name))) new Links(checkout, name).remove();
}

/** For files that a revert has brought back, which must not keep a second name. */
export function removeStoredLinks(repository: Repository, changes: readonly ExactChange[]): void {
  for (const { before } of changes)
    if (before?.link) removeIfFree(join(largeFolderOf(repository), before.link));
}

function removeIfFree(location: string): void {
  try {
    rmSync(location, { recursive: true, force: true });
  } catch {
    // Windows refuses while a program has the file open. A later turn tries again.
  }
}

/** A file that has just vanished needs no link. */
function linkTo(from: string, to: string): void {
  const stat = lstatSync(from, { throwIfNoEntry: false });
  if (stat?.isSymbolicLink()) copy(from, to);
  if (!stat?.isFile()) return;
  linkSync(from, to);
}

/** Without what tools make. Null if there are more than `limit`. */
function filesAt(top: string, start: string, limit = Infinity): string[] | null {
  const files: string[] = [];
  const pending = [start];
  for (const path of pending) {
    if (!path.endsWith("/")) files.push(path);
    else
      for (const entry of entriesIn(join(top, path))) {
        const name = entry.name + (entry.isDirectory() ? "/" : "");
        if (!isGenerated(name)) pending.push(path + name);
      }
    if (files.length > limit) return null;
  }
  return files;
}

const entriesIn = (location: string): Dirent[] =>
  unlessHidden(() => readdirSync(location, { withFileTypes: true })) ?? [];
