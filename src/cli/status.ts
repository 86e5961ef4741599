import { RECENT_TODOS } from "../kernel/limits";
import type { State, Todo } from "../kernel/model";
import { unshelve } from "../kernel/model/todos";
import { proofOf } from "../kernel/state";
import { listSome } from "../kernel/text";
import type { StatusView } from "../kernel/views/goal";
import type { Call } from "./call";
import type { Line } from "./print";
import { statusLines } from "./render";
import type { Reply } from "./reply";

/** A goal that is done has had its final run, and the owner's later work says nothing against it. */
export async function withStaleEvidence(call: Call, status: StatusView): Promise<Reply> {
  const { state } = call.current();
  const unfinished = status.goals.filter((goal) => goal.status !== "done");
  const goalIds = new Set(unfinished.map(({ goal_id }) => goal_id));
  const proven = latestProven(state, goalIds);
  const files =
    proven.length > 0
      ? await (await import("../app/stale-evidence")).staleEvidence(call, proven)
      : null;
  const stale = proven.filter(({ id }) => files?.get(id)?.length);
  const goals = status.goals.map((goal) => ({
    ...goal,
    stale_todo_ids: stale.filter(({ goalId }) => goalId === goal.goal_id).map(({ id }) => id),
  }));
  const ids = listSome(
    stale.map(({ id }) => id),
    20,
  );
  const warning: Line = ["warning", `Stale evidence, since the files have changed again: ${ids}.`];
  return {
    json: { ...status, goals },
    lines: () => [...statusLines(status), ...(stale.length > 0 ? [warning] : [])],
  };
}

function latestProven({ todos }: State, goalIds: ReadonlySet<string>): Todo[] {
  const proven: Todo[] = [];
  for (const entry of todos.entries().toReversed()) {
    if (proven.length === RECENT_TODOS) break;
    const todo = goalIds.has(entry.goalId) ? unshelve(entry) : undefined;
    if (todo && proofOf(todo)?.tree) proven.unshift(todo);
  }
  return proven;
}
