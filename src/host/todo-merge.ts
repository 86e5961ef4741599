import { catchUpWith, conflictsIn, mergeInto, stillMarked } from "../git/merge";
import type { CommandVerdict, Todo } from "../kernel/model";
import { commitMessageOf, todoTrailer } from "../kernel/rules/commit-message";
import type { MergeResult } from "../kernel/rules/merges";
import { homeOf } from "../kernel/rules/working-trees";
import { withoutSecrets } from "../kernel/secrets";
import { getGoal, ofGoal } from "../kernel/state";
import { listSome } from "../kernel/text";
import type { Worktrees } from "./worktrees";

/** Commits a todo's work and, if it has a worktree of its own, merges that into the goal's branch. */
export async function mergeTodo(
  worktrees: Worktrees,
  todo: Todo,
  recheck: () => Promise<CommandVerdict | null>,
  signal: AbortSignal,
): Promise<MergeResult> {
  const { state, machine } = worktrees.host.store.context();
  const goal = getGoal(state, todo.goalId);
  for (const branch of new Set([homeOf(goal), todo.worktree ?? homeOf(goal)]))
    await worktrees.prepare(goal.id, branch, signal);
  const own = await worktrees.of(todo.worktree ?? homeOf(goal));
  const repository = await own.open();
  const marked = stillMarked(repository, [
    ...(todo.conflicts ?? []),
    ...(own.record.read()?.conflicts ?? []),
    ...(await conflictsIn(repository)),
  ]);
  if (marked.length > 0) return { kind: "unresolved", files: marked };
  const sharers = ofGoal(state.todos, goal.id).filter(
    ({ id, worktree }) => id !== todo.id && worktree === own.branch,
  );
  const message = withoutSecrets(commitMessage(todo, sharers), machine);
  const commit = await own.commitAll(message);
  if (own.branch === homeOf(goal)) return { kind: "merged", tip: commit, verdict: null };

  const home = await worktrees.of(homeOf(goal));
  const merge = await mergeInto(home, commit, message, async () => {
    const verdict = await recheck();
    return { verdict, passed: !signal.aborted && verdict?.passed !== false };
  });
  if (merge.kind === "merged") {
    await own.remove();
    await own.deleteBranch(commit);
    return { kind: "merged", tip: merge.tip, verdict: merge.verified.verdict };
  }
  if (signal.aborted) return { kind: "stopped" };
  const files = await catchUpWith(own, home);
  const verdict = merge.kind === "refused" && merge.verified.verdict;
  if (verdict) return { kind: "check_failed", verdict };
  const withMarks = stillMarked(repository, files);
  return { kind: "conflict", files, unmarked: files.filter((path) => !withMarks.includes(path)) };
}

function commitMessage(todo: Todo, sharers: readonly Todo[]): string {
  const others = listSome(sharers.map(({ id }) => id));
  const caveat = others && `It may include unfinished work on ${others}, from the same worktree.`;
  const proof = todo.stage.kind === "checked" && !todo.commitMessage && todo.stage.proof.text;
  const parts = [commitMessageOf(todo), proof, caveat, todoTrailer(todo)];
  return parts.filter(Boolean).join("\n\n");
}
