import { constants, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Version } from "./diff";
import { isDenied, isGone } from "./file-errors";
import { storeBlob } from "./objects";
import type { Repository } from "./repository";
import type { Facts } from "./walk";

/** A larger file is watched by its size and time, and never read. */
export const MAX_KEPT_FILE_BYTES = 100 * 1024 * 1024;

/** One state of a file, exact to the byte and the permission bit. */
export interface FileState {
  /** As `stat` gives it: the file's type and permissions. */
  readonly mode: number;
  readonly size: number;
  /** The git id of its bytes, with no filter applied. A file that was not read has a stamp instead. */
  readonly id: string;
  /** Who has those bytes: LoopX, the project's commits, or nobody. */
  readonly copy: "own" | "git" | "none";
  /** For one that nobody copied, but that a hard link has kept: its name in the folder of those. */
  readonly link?: string;
}

export const isKept = (file: FileState | null): boolean =>
  file !== null && (file.copy !== "none" || file.link !== undefined);

export const stampOf = ({ size, mtimeMs }: Facts): string => `stamp-${size}-${Math.floor(mtimeMs)}`;

export const isStamp = (id: string): boolean => id.startsWith("stamp-");

export const isLink = ({ mode }: Pick<Facts, "mode">): boolean =>
  (mode & constants.S_IFMT) === constants.S_IFLNK;

export function isSame(one: FileState | null, other: FileState | null): boolean {
  return one?.id === other?.id && one?.mode === other?.mode;
}

export function versionOf(file: FileState | null): Version | null {
  return file && { mode: gitModeOf(file), blob: file.id };
}

function gitModeOf(file: Pick<Facts, "mode">): string {
  return isLink(file) ? "120000" : file.mode & 0o100 ? "100755" : "100644";
}

/** Windows has no executable bit, so a script there must not seem to have lost it. */
function modeOnDisk({ mode }: Version): number {
  if (mode === "120000") return constants.S_IFLNK | 0o777;
  return process.platform === "win32" ? constants.S_IFREG | 0o666 : Number.parseInt(mode, 8);
}

/** A link's content is its target. Null for a file that is too large or cannot be read. */
export function readContent({ top }: Repository, path: string, facts: Facts): Buffer | null {
  try {
    if (isLink(facts)) return readlinkSync(join(top, path), "buffer");
    // Secret managers mount `.env` as a pipe, which reading would drain or hang on.
    const isFile = (facts.mode & constants.S_IFMT) === constants.S_IFREG;
    return isFile && facts.size <= MAX_KEPT_FILE_BYTES ? readFileSync(join(top, path)) : null;
  } catch (error) {
    if (isDenied(error) || isGone(error)) return null;
    throw error;
  }
}

/** The bytes that git would write for a version: with the line endings and filters of its path. */
export function checkedOut(repository: Repository, path: string, file: Version): Promise<Buffer> {
  const how = file.mode === "120000" ? ["blob"] : ["--filters", `--path=${path}`];
  return repository.withCheckpoints().bytes(["cat-file", ...how, file.blob]);
}

/** The state of a file that is known only to git. It takes the permissions of `like`, if they fit. */
export function storedState(
  repository: Repository,
  content: Buffer,
  version: Version,
  like: FileState | null,
): FileState {
  const mode = modeOnDisk(version);
  return {
    mode: like && gitModeOf(like) === gitModeOf({ mode }) ? like.mode : mode,
    size: content.length,
    id: storeBlob(repository, content),
    copy: "own",
  };
}
