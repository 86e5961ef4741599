import { randomUUID } from "node:crypto";
import { cp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { lastWriteOf } from "../machine/files";
import { sweptMarkOf } from "./objects";
import { nulSeparated, type Repository } from "./repository";

// A shadow's own index is empty, so git would read every file for every checkpoint. The index of the
// last checkpoint is therefore kept, for the times and ids in it.

const warmIndexOf = ({ gitFolder }: Repository): string => join(gitFolder, "warm-index");

/** Fills an empty scratch index with what the last checkpoint knew of these files. */
export async function warmUp(scratch: Repository, paths: readonly string[]): Promise<void> {
  // A sweep may have dropped objects that it names.
  if (lastWriteOf(warmIndexOf(scratch)) <= lastWriteOf(sweptMarkOf(scratch))) return;
  await cp(warmIndexOf(scratch), scratch.index, { preserveTimestamps: true });
  const wanted = new Set(paths);
  const others = (await scratch.list(["ls-files", "-z"])).filter((path) => !wanted.has(path));
  if (others.length > 0)
    await scratch.text(["update-index", "--force-remove", "-z", "--stdin"], nulSeparated(others));
}

export async function keepWarm(scratch: Repository): Promise<void> {
  const partial = `${warmIndexOf(scratch)}.${randomUUID()}`;
  try {
    await cp(scratch.index, partial, { preserveTimestamps: true });
    await rename(partial, warmIndexOf(scratch));
  } catch {
    // Without it, the next checkpoint is only slower.
    await rm(partial, { force: true });
  }
}
