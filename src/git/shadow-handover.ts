import {
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { lastWriteOf, replaceFile } from "../machine/files";
import type { Repository } from "./repository";
import { INVENTORY_FILE, latestInventoryOf } from "./snapshot-file";
import { namesIn } from "./turn-records";

/** What diffs and reverts read. The kept copies stay where the owner was told that they are. */
const HISTORY = ["objects", "large", "turns"];

/**
 * Gives a new repository the checkpoints that were taken of its folder before `git init`, or before the
 * folder was moved. The shadow keeps them too, in case `.git` is deleted again. A handover that is
 * cut off is simply made again.
 */
export function handOver(shadowFolder: string, repository: Repository): void {
  // The shadow's paths start at the workspace, and would name other files from a folder above it.
  if (repository.prefix !== "") return;
  const mark = join(repository.privateFolder, "handed-over");
  const inventory = join(shadowFolder, INVENTORY_FILE);
  const from = dirname(inventory);
  if (lastWriteOf(mark) >= lastWriteOf(from)) return;
  mkdirSync(repository.privateFolder, { recursive: true, mode: 0o700 });
  for (const name of HISTORY) share(join(from, name), join(repository.privateFolder, name));
  // It tells the turns' work from the owner's.
  if (lastWriteOf(inventory) > lastWriteOf(latestInventoryOf(repository)))
    replaceFile(latestInventoryOf(repository), readFileSync(inventory));
  rmSync(join(from, "links"), { recursive: true, force: true });
  replaceFile(mark, "");
}

/** These files are never written in place, so hard links serve where both are on one disk. */
function share(from: string, to: string): void {
  const stat = statSync(from, { throwIfNoEntry: false });
  if (stat?.isDirectory()) {
    mkdirSync(to, { recursive: true, mode: 0o700 });
    for (const name of namesIn(from)) share(join(from, name), join(to, name));
  } else if (stat && !existsSync(to)) {
    try {
      linkSync(from, to);
    } catch {
      const partial = `${to}.${process.pid}.tmp`;
      copyFileSync(from, partial);
      renameSync(partial, to);
    }
  }
}
