import { createHash } from "node:crypto";
import { createReadStream, lstatSync } from "node:fs";
import { readdir, readlink } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { fixedStartOf } from "../kernel/globs";
import { matcherOf } from "../kernel/rules/protection";
import type { Repository } from "./repository";

/** By path from the workspace's folder. */
export type Hashes = Readonly<Record<string, string>>;

/**
 * Hashes the protected files among those that a checkpoint left out. An ignored folder is entered
 * only where a glob names it, so that `.env*` does not mean reading all of node_modules.
 */
export async function hashUnstored(
  repository: Repository,
  leftOut: readonly string[],
  protect: readonly string[],
): Promise<Hashes> {
  const isProtected = matcherOf(protect);
  const starts = protect.map((glob) => `${fixedStartOf(glob)}/`).filter((start) => start !== "/");
  const hashes: Record<string, string> = {};
  const visit = async (path: string): Promise<void> => {
    const name = repository.fromWorkspace(path);
    const location = join(repository.top, path);
    if (!path.endsWith("/")) {
      const hash = isProtected(name) && (await hashFile(repository, name));
      if (hash) hashes[name] = hash;
    } else if (
      starts.some((start) => start.startsWith(`${name}/`) || `${name}/`.startsWith(start))
    ) {
      for (const entry of await readdir(location, { withFileTypes: true })) {
        await visit(path + entry.name + (entry.isDirectory() ? "/" : ""));
      }
    }
  };
  for (const path of leftOut) await visit(path);
  return hashes;
}

/** Takes a path from the workspace's folder. Null if there is no such file. */
export async function hashFile(repository: Repository, path: string): Promise<string | null> {
  const location = join(repository.top, repository.fromTop(path));
  const hash = createHash("sha256");
  try {
    const stat = lstatSync(location, { throwIfNoEntry: false });
    if (!stat) return null;
    if (stat.isSymbolicLink()) hash.update(await readlink(location));
    // Secret managers mount `.env` as a pipe, which reading would drain or hang on.
    else if (stat.isFile()) await pipeline(createReadStream(location), hash, { end: false });
  } catch {
    return "unreadable";
  }
  return hash.digest("hex").slice(0, 16);
}
