import { lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { isDenied, isGone } from "./file-errors";
import { statusOf } from "./listings";
import type { Repository } from "./repository";

// `git status` hides too much to be trusted with what exists. The disk is read for that, and git is
// only asked what it makes of each path.

/** An ignored folder with more files is a data set, and only the folder itself is watched. */
const MAX_IGNORED_FOLDER_FILES = 10_000;
/** The editor's other extensions share this thread. */
export const FOLDERS_BETWEEN_BREATHS = 100;

/** A submodule, or another repository inside this one. */
interface Nested {
  /** From the top, ending in a slash. */
  readonly path: string;
  readonly head: string | null;
}

export interface WalkRules {
  /** The folder under the top to look at; empty for all of it. */
  readonly folder: string;
  /** Asked of every file and folder. A folder ends in a slash. */
  passesOver(path: string, isIgnored: boolean): boolean;
}

export interface Listing {
  /** The tracked files that differ from the last commit, deleted ones included. */
  readonly edited: Set<string>;
  readonly untracked: Set<string>;
  readonly ignored: Set<string>;
  /** Staged and then edited again, so that the index alone has a version of them. */
  readonly partlyStaged: string[];
  readonly nested: Nested[];
}

/** What is known of a file without reading it. */
export type Facts = Pick<Stats, "mode" | "size" | "mtimeMs" | "ctimeMs">;

export interface FoundFile {
  readonly path: string;
  readonly facts: Facts;
}

export interface FolderVisitor {
  /**
   * Told of each folder's own files in turn, since what `stat` gives is too bulky to keep for all.
   * It gets the `subfolders` too, if those and the files are all that there is to see.
   */
  visit(folder: string, files: readonly FoundFile[], subfolders?: readonly string[]): void;
  /** The subfolders of a folder that it knows to be as it was, and that is then not read. */
  recall(folder: string): readonly string[] | undefined;
}

export interface Walk extends Listing {
  /** Folders that could not be listed or hold too many files. Each ends in a slash. */
  readonly closed: string[];
}

/** Git is asked while the visitor is still getting ready. */
export async function walk(
  repository: Repository,
  rules: WalkRules,
  visitor: Promise<FolderVisitor>,
): Promise<Walk> {
  const found: Walk = {
    ...{ edited: new Set(), untracked: new Set(), ignored: new Set() },
    ...{ partlyStaged: [], nested: [], closed: [] },
  };
  const [{ visit, recall }] = await Promise.all([
    visitor,
    askGit(found, repository, "", rules.folder),
  ]);
  const read = async (folder: string): Promise<readonly string[]> => {
    const names = namesIn(repository, folder, found);
    const isNested = folder !== "" && names.includes(".git");
    if (isNested && isLinkedWorktree(repository, folder)) return [];
    if (isNested) await askNested(found, repository, folder);
    const { files, folders } = entriesOf(repository, folder, names, found);
    const seen = files.filter(({ path }) => !rules.passesOver(path, found.ignored.has(path)));
    visit(folder, seen, isNested || seen.length < files.length ? undefined : folders);
    return folders;
  };
  const pending = [rules.folder];
  for (const [visited, folder] of pending.entries()) {
    if (visited % FOLDERS_BETWEEN_BREATHS === 0) await breathe();
    for (const path of recall(folder) ?? (await read(folder))) {
      const isIgnored = found.ignored.has(path);
      if (rules.passesOver(path, isIgnored)) continue;
      if (!isIgnored) pending.push(path);
      else
        for (const [inner, each] of walkIgnored(repository, path, rules, found)) visit(inner, each);
    }
  }
  return found;
}

async function askGit(
  found: Listing,
  repository: Repository,
  place: string,
  folder = "",
): Promise<void> {
  for (const { code, path } of await statusOf(repository, folder)) {
    const list = code === "!!" ? found.ignored : code === "??" ? found.untracked : found.edited;
    if (code === "!!" || !path.endsWith("/")) list.add(place + path);
    if (place === "" && /[AM][MDT]/.test(code)) found.partlyStaged.push(path);
  }
}

/** The files of one that git cannot open are still seen, as if they were all committed. */
async function askNested(found: Listing, outer: Repository, path: string): Promise<void> {
  const nested = await outer.openNested(path).catch(() => null);
  if (nested?.prefix !== "") return;
  await askGit(found, nested, path).catch(() => {});
  found.nested.push({ path, head: await nested.find("HEAD") });
}

/** Another working tree of the same repository, kept inside this one, is someone else's desk. */
function isLinkedWorktree({ top }: Repository, folder: string): boolean {
  try {
    return /[\\/]worktrees[\\/][^\\/]+\s*$/.test(readFileSync(join(top, folder, ".git"), "utf8"));
  } catch {
    return false;
  }
}

/** By folder. Nothing, if there are too many. */
function walkIgnored(
  repository: Repository,
  start: string,
  rules: WalkRules,
  found: Walk,
): Map<string, FoundFile[]> {
  const byFolder = new Map<string, FoundFile[]>();
  const pending = [start];
  let count = 0;
  for (const folder of pending) {
    const names = namesIn(repository, folder, found);
    count += names.length;
    if (count > MAX_IGNORED_FOLDER_FILES) {
      found.closed.push(start);
      return new Map();
    }
    const { files, folders } = entriesOf(repository, folder, names, found);
    byFolder.set(
      folder,
      files.filter(({ path }) => !rules.passesOver(path, true)),
    );
    pending.push(...folders.filter((path) => !rules.passesOver(path, true)));
  }
  return byFolder;
}

function namesIn({ top }: Repository, folder: string, { closed }: Walk): string[] {
  try {
    return readdirSync(`${top}/${folder}`);
  } catch (error) {
    if (isDenied(error)) closed.push(folder);
    else if (!isGone(error)) throw error;
    return [];
  }
}

function entriesOf(
  { top }: Repository,
  folder: string,
  names: readonly string[],
  { closed }: Walk,
): { files: FoundFile[]; folders: string[] } {
  const files: FoundFile[] = [];
  const folders: string[] = [];
  const location = `${top}/${folder}`;
  for (const name of names) {
    if (name === ".git" || name === ".loopx") continue;
    try {
      const stat = statOf(location, name);
      if (stat.isDirectory()) folders.push(`${folder}${name}/`);
      else if (!stat.isSocket()) files.push({ path: folder + name, facts: stat });
    } catch (error) {
      if (isGone(error)) continue;
      if (!isDenied(error)) throw error;
      closed.push(folder);
      return { files: [], folders: [] };
    }
  }
  return { files, folders };
}

/** A name that is not UTF-8 does not survive being a string, so its bytes are looked up again. */
function statOf(location: string, name: string): Stats {
  if (!name.includes("\ufffd")) return lstatSync(location + name);
  const bytes = readdirSync(location, "buffer").find((each) => `${each}` === name);
  return lstatSync(Buffer.concat([Buffer.from(location), bytes ?? Buffer.from(name)]));
}
