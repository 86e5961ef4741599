import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { rename } from "../machine/files";
import { makeLink } from "../machine/links";
import { pruned } from "./diff";
import type { ExactChange } from "./exact-changes";
import { type FileState, isLink } from "./file-state";
import { newKeptFolder } from "./kept";
import { largeFolderOf } from "./links";
import { readObjects } from "./objects";
import { foldersOf, statOf } from "./present";
import type { Repository } from "./repository";

export interface Restored {
  /** Has the files as they were just before. Null if none was overwritten or deleted. */
  readonly keptIn: string | null;
  /** Takes the restoring back, if a later step fails. */
  takeBack(): void;
}

/**
 * Puts files back as they were before, all of them or none. Each is replaced in one step, so a
 * kill leaves it as it was before or after, and the revert can be run again.
 */
export async function restoreFiles(
  repository: Repository,
  label: string,
  changes: readonly ExactChange[],
): Promise<Restored> {
  const staging = newKeptFolder(repository, `${label}-staging`);
  try {
    await writeCopies(repository, staging, changes);
    const present = changes.filter(({ path }) => statOf(repository, path)?.isDirectory() === false);
    const keptIn = present.length > 0 ? newKeptFolder(repository, label) : null;
    for (const { path } of present) duplicate(join(repository.top, path), join(keptIn ?? "", path));
    const touched: string[] = [];
    const takeBack = (): void => {
      replaceAll(repository, touched, keptIn, []);
      if (keptIn) fs.rmSync(keptIn, { recursive: true, force: true });
    };
    try {
      const paths = changes.map(({ path }) => path);
      replaceAll(repository, paths, staging, touched);
    } catch (error) {
      takeBack();
      throw error;
    }
    return { keptIn, takeBack };
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** Writes each file as it was before into `folder`, under its own path. */
export async function writeCopies(
  repository: Repository,
  folder: string,
  changes: readonly ExactChange[],
): Promise<void> {
  const wanted = new Map<string, [string, FileState][]>();
  for (const { path, before } of changes) {
    if (before?.link)
      restoreLinked(join(largeFolderOf(repository), before.link), join(folder, path));
    else if (before) wanted.set(before.id, [...(wanted.get(before.id) ?? []), [path, before]]);
  }
  for await (const { id, content } of readObjects(repository, wanted.keys())) {
    for (const [path, file] of wanted.get(id) ?? []) write(join(folder, path), content, file);
    wanted.delete(id);
  }
  if (wanted.size > 0) throw pruned();
}

function restoreLinked(source: string, location: string): void {
  if (!fs.lstatSync(source, { throwIfNoEntry: false })) throw pruned();
  fs.rmSync(location, { force: true });
  duplicate(source, location);
}

function write(location: string, content: Buffer, file: FileState): void {
  fs.mkdirSync(dirname(location), { recursive: true });
  fs.rmSync(location, { force: true });
  if (isLink(file)) {
    makeLink(content, location);
  } else {
    fs.writeFileSync(location, content);
    fs.chmodSync(location, file.mode & 0o7777);
  }
}

/** Makes these paths hold what they do in `source`, and notes in `touched` each that it has changed. */
function replaceAll(
  repository: Repository,
  paths: readonly string[],
  source: string | null,
  touched: string[],
): void {
  const has = (path: string): boolean =>
    source !== null && statOf({ top: source }, path)?.isDirectory() === false;
  for (const path of paths.filter((each) => !has(each))) {
    if (statOf(repository, path)?.isDirectory() !== false) continue;
    fs.unlinkSync(join(repository.top, path));
    touched.push(path);
    removeEmptyFolders(repository, path);
  }
  for (const path of paths.filter(has)) {
    const location = join(repository.top, path);
    const temporary = join(dirname(location), `.loopx-${randomBytes(6).toString("hex")}.tmp`);
    // Only empty folders can be left in it by now.
    if (statOf(repository, path)?.isDirectory()) removeFolders(location);
    try {
      duplicate(join(source ?? "", path), temporary);
      rename(temporary, location);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
    touched.push(path);
  }
}

function removeEmptyFolders({ top, prefix }: Repository, path: string): void {
  for (const folder of foldersOf(path).reverse()) {
    if (prefix.startsWith(`${folder}/`) || fs.readdirSync(join(top, folder)).length > 0) return;
    fs.rmdirSync(join(top, folder));
  }
}

function removeFolders(location: string): void {
  for (const entry of fs.readdirSync(location, { withFileTypes: true }))
    if (entry.isDirectory()) removeFolders(join(location, entry.name));
  fs.rmdirSync(location);
}

/** A hard link takes no time or room, whatever the size, but cannot cross to another disk. */
function duplicate(from: string, to: string): void {
  fs.mkdirSync(dirname(to), { recursive: true });
  if (fs.lstatSync(from).isSymbolicLink()) {
    makeLink(fs.readlinkSync(from, "buffer"), to);
    return;
  }
  try {
    fs.linkSync(from, to);
  } catch {
    fs.copyFileSync(from, to);
  }
}
