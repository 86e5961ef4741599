import { DAY_MS } from "../kernel/duration";
import type { Turn } from "../kernel/model";
import type { Repository } from "./repository";

const TURNS = "refs/loopx/turns/";
const KEPT_MS = 30 * DAY_MS;
const KEPT_TURNS = 100;

type TurnName = Pick<Turn, "id" | "startedAt">;

/**
 * Keeps a checkpoint from git's garbage collection. The ref names a tree and not a commit, so it
 * stays out of `git log --all`. The time tells apart the workspaces of one repository.
 */
export async function keepCheckpoint(
  repository: Repository,
  { id, startedAt }: TurnName,
  side: "before" | "after",
  tree: string,
): Promise<void> {
  await repository.text(["update-ref", `${TURNS}${startedAt}-${id}/${side}`, tree]);
}

/** Drops the checkpoints that are old and also not among the newest, except those of `needed` turns. */
export async function pruneCheckpoints(
  repository: Repository,
  now: number,
  needed: readonly string[],
): Promise<void> {
  const refs = await repository.text(["for-each-ref", "--format=%(refname)", TURNS]);
  const parsed = [...refs.matchAll(/^.*\/(\d+)-(R\d+)\/\w+$/gm)];
  const starts = [...new Set(parsed.map(([, start]) => Number(start)))].sort((a, b) => b - a);
  const cutOff = Math.min(now - KEPT_MS, starts[KEPT_TURNS - 1] ?? 0);
  const old = parsed.filter(([, start, id = ""]) => Number(start) < cutOff && !needed.includes(id));
  if (old.length === 0) return;
  await repository.text(["update-ref", "--stdin"], old.map(([ref]) => `delete ${ref}\n`).join(""));
}
