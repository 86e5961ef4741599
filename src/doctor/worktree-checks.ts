import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { Repository } from "../git/repository";
import { worktreesLeftBehind } from "../git/worktree-links";
import type { State } from "../kernel/model";
import { isClosed } from "../kernel/state";
import { count } from "../kernel/text";
import { worktreesOf, worktreeTop } from "../machine/checkout";
import { ifExists } from "../machine/files";
import type { Environment } from "../machine/variables";
import { type Finding, fine, warning } from "./finding";

/** A stray worktree may hold the only copy of unmerged work, so no repair removes one. */
export async function checkWorktrees(
  root: string,
  state: State,
  env: Environment,
): Promise<Finding[]> {
  const folder = worktreesOf(root);
  const present = (ifExists(() => readdirSync(folder, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name));
  const checkout = await Repository.open(root, env).catch(() => null);
  // After a move, one that is still needed is fetched when it is next used.
  if (checkout) present.push(...worktreesLeftBehind(checkout, root));
  const goals = [...state.goals.values()].filter(
    ({ status, branch }) => status !== "done" || branch?.tip !== branch?.decided,
  );
  const branches = [
    ...goals.flatMap(({ branch }) => branch?.name ?? []),
    ...state.todos.values().flatMap((todo) => (isClosed(todo) ? [] : (todo.worktree ?? []))),
  ];
  const needed = new Set(branches.map((branch) => basename(worktreeTop(root, branch))));
  const stray = present.filter((path) => !needed.has(basename(path)));
  if (stray.length === 0)
    return [fine("worktrees", `${count(present.length, "worktree")}, none stray.`)];
  const remedy =
    "`loopx tick` removes those of cancelled and merged work. Any other may hold unmerged work: take what you want, delete the folder, then run `git worktree prune`.";
  return stray.map((path) =>
    warning("worktrees", `No unfinished goal or todo needs ${path}`, remedy),
  );
}
