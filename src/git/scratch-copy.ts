import { constants } from "node:fs";
import { copyFile, lstat, mkdir, readdir, readlink, utimes } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import { makeLink } from "../machine/links";
import { isDenied, isGone } from "./file-errors";
import type { Repository } from "./repository";

/** Of ignored files, a copy takes the smallest folders first, up to this size in all. */
const MAX_IGNORED_BYTES = 2 * 2 ** 30;

/**
 * Copies a working tree to an empty folder, with its dependencies and build output, so that a
 * command run there finds what it needs and changes nothing here. The copy of a repository is one at
 * the same commit, since checks may ask git. Gives the ignored paths that were too large.
 */
export async function copyWorkingTree(repository: Repository, to: string): Promise<string[]> {
  const { top, prefix } = repository;
  const head = await repository.find("HEAD");
  if (!repository.isShadow)
    await repository.text(["clone", "--quiet", "--shared", "--no-checkout", "--", top, to]);
  if (head) await repository.text(["-C", to, "reset", "--quiet", head]);
  const tooLarge = await ignoredPastBudget(repository);
  const leftOut = new Set([".git", `${prefix}.loopx`, ...tooLarge].map((path) => join(top, path)));
  const copy = async (from: string): Promise<void> => {
    if (leftOut.has(from)) return;
    const target = join(to, from.slice(top.length));
    const stat = await lstat(from);
    if (stat.isDirectory()) {
      await mkdir(target, { recursive: true });
      await Promise.all((await readdir(from)).map((name) => copy(join(from, name)).catch(ifGone)));
    } else if (stat.isSymbolicLink()) {
      // A link into the working tree leads into the copy, and any other to where it led before.
      const leadsTo = resolve(dirname(from), await readlink(from));
      const inCopy = leadsTo.startsWith(top + sep) ? to + leadsTo.slice(top.length) : leadsTo;
      makeLink(inCopy, target, leadsTo);
    } else if (stat.isFile() && basename(from) !== ".git") {
      // Not a submodule's `.git` file, which names a folder of the original repository.
      await copyFile(from, target, constants.COPYFILE_FICLONE);
      await utimes(target, stat.atime, stat.mtime);
    }
  };
  await copy(top);
  return tooLarge;
}

/** The owner may be at work meanwhile, and some of their files may be closed to LoopX. */
function ifGone(error: NodeJS.ErrnoException): void {
  if (!isGone(error) && !isDenied(error)) throw error;
}

async function ignoredPastBudget(repository: Repository): Promise<string[]> {
  const ignored = await repository.list([
    ...["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"],
  ]);
  const paths = ignored.map((path) => path.replace(/\/$/, ""));
  const sized = await Promise.all(
    paths.map(async (path) => ({ path, bytes: await sizeOf(join(repository.top, path)) })),
  );
  let total = 0;
  return sized
    .sort((a, b) => a.bytes - b.bytes)
    .flatMap(({ path, bytes }) => {
      total += bytes;
      return total > MAX_IGNORED_BYTES ? path : [];
    });
}

async function sizeOf(path: string): Promise<number> {
  const stat = await lstat(path).catch(() => null);
  if (!stat?.isDirectory()) return stat?.size ?? 0;
  const names = await readdir(path).catch(() => []);
  const sizes = await Promise.all(names.map((name) => sizeOf(join(path, name))));
  return sizes.reduce((sum, bytes) => sum + bytes, 0);
}
