import { existsSync } from "node:fs";
import { join } from "node:path";
import { HISTORY_BUDGET_BYTES, usageOf } from "../git/budget";
import { keptFoldersOf } from "../git/kept";
import { hasCheckpointRefs } from "../git/refs";
import { Repository } from "../git/repository";
import { openShadow } from "../git/shadow";
import { latestInventoryOf, readInventory } from "../git/snapshot-file";
import { Refusal } from "../kernel/refusal";
import { listSome } from "../kernel/text";
import { branchAround } from "../machine/checkout";
import type { Environment } from "../machine/variables";
import { type Finding, fine, repairable, warning } from "./finding";

const mebibytes = (bytes: number): string => `${Number((bytes / 2 ** 20).toFixed(1))} MiB`;

/** Where git cannot run there is nothing to say: the check of git does that. */
export async function checkCheckpoints(root: string, env: Environment): Promise<Finding[]> {
  const own = await Repository.open(root, env).catch(() => null);
  if (own && !(await own.ignoresWorkspace())) return describe(own);
  if (!own && branchAround(root) !== null) return [];
  if (!existsSync(join(root, ".loopx"))) return [];
  try {
    return await describe(await openShadow(root, env));
  } catch (error) {
    const { code, message, next } = Refusal.from(error);
    return code === "git_unavailable"
      ? []
      : [warning("checkpoints", `No turn can start. ${message}`, next)];
  }
}

async function describe(repository: Repository): Promise<Finding[]> {
  if (await hasCheckpointRefs(repository)) {
    const message = "Checkpoints are under refs/loopx/turns, where `git push --mirror` sends them.";
    return [repairable("checkpoints", message, "moves them out of its reach.")];
  }
  const { currentBytes, historyBytes, keptBytes } = await usageOf(repository);
  const files = readInventory(latestInventoryOf(repository))?.snapshot.files.outsideGit() ?? [];
  const uncopied = [...files]
    .filter(([, { copy }]) => copy === "none")
    .map(([path]) => repository.fromWorkspace(path));
  const facts = [
    repository.isShadow && `They are in ${repository.privateFolder}.`,
    `Past turns take ${mebibytes(historyBytes)} of a budget of ${mebibytes(HISTORY_BUDGET_BYTES)}, and copies of uncommitted and ignored files ${mebibytes(currentBytes)}.`,
    keptBytes > 0 &&
      `Files saved before they were overwritten take ${mebibytes(keptBytes)} in ${keptFoldersOf(repository)}, which you may empty.`,
    uncopied.length > 0 && `Too large or unreadable, and so not copied: ${listSome(uncopied)}.`,
  ];
  return [fine("checkpoints", facts.filter(Boolean).join(" "))];
}
