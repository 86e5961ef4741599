import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { git, tryGit, type World } from "./world";

/** A file's mode and bytes. */
export function fingerprintOf(file: string): string {
  const stat = lstatSync(file, { throwIfNoEntry: false });
  if (!stat || stat.isDirectory()) return "absent";
  const content = stat.isSymbolicLink() ? readlinkSync(file) : readFileSync(file);
  return `${stat.mode.toString(8)} ${createHash("md5").update(content).digest("hex")}`;
}

function filesIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== ".git" && name !== ".loopx")
    .flatMap((entry) =>
      entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name),
    );
}

export function snapshotOf(world: World): Record<string, string> {
  return Object.fromEntries(filesIn(world.top).map((file) => [file, fingerprintOf(file)]));
}

export function requireSame(
  before: Record<string, string>,
  after: Record<string, string>,
  when: string,
): void {
  const differing = Object.keys({ ...before, ...after }).filter(
    (file) => before[file] !== after[file],
  );
  if (differing.length > 0) throw new Error(`${when}, these differ: ${differing.join(", ")}`);
}

const textOf = (file: string): string =>
  lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "latin1") : "";

function gitFolderOf(world: World): string {
  return world.shapes.has("linked") ? `${world.top}-main/.git` : `${world.top}/.git`;
}

/** The lines that are neither in place nor where LoopX said that they are. */
export function missingLines(world: World): string[] {
  const moved = [...world.lines].filter(([line, { file }]) => !textOf(file).includes(line));
  if (moved.length === 0) return [];
  const kept = join(gitFolderOf(world), "loopx/kept");
  const named = (existsSync(kept) ? readdirSync(kept) : []).filter((name) =>
    world.told.includes(name),
  );
  const copies = named.flatMap((name) => filesIn(join(kept, name))).map(textOf);
  // What was written in a worktree belongs on LoopX's branches, and after the merge on the owner's.
  const committed = git(world.top, "log", "-p", "--text", "--branches=loopx", "HEAD");
  return moved
    .filter(([line, { file }]) => file.startsWith(world.top) || !committed.includes(line))
    .map(([line]) => line)
    .filter((line) => !copies.some((text) => text.includes(line)));
}

export function requireNothingLost(world: World): void {
  const lost = missingLines(world).map((line) => `${line} of ${world.lines.get(line)?.file}`);
  if (lost.length > 0) throw new Error(`Lost: ${lost.join(", ")}`);
  for (const [file, fingerprint] of world.untouched)
    if (fingerprintOf(file) !== fingerprint)
      throw new Error(`No agent touched ${file}, but it has changed.`);
}

export function requireNoSecretIn(world: World, remote: string): void {
  const objects = git(remote, "cat-file", "--batch-all-objects", "--batch");
  const leaked = world.secrets.find((secret) => objects.includes(secret));
  if (leaked) throw new Error(`A secret has reached ${basename(remote)}: ${leaked}`);
}

export const isMidMerge = ({ top }: World): boolean =>
  tryGit(top, "rev-parse", "--verify", "--quiet", "MERGE_HEAD") !== null;
