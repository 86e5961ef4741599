import type { Draft } from "../draft";
import { getTodo } from "../state";
import { invalid, unclosedTodo } from "./operation";
import { refuseCycle, requireAgentMayChange } from "./planning";

/** Makes todos wait for a new one, as when an agent finds that it lacks a tool. */
export function makeWait(draft: Draft, waiting: readonly string[], todoId: string): void {
  const { goalId, check } = getTodo(draft.state, todoId);
  for (const id of new Set(waiting)) {
    if (draft.actor.kind === "agent" && check === null)
      throw invalid(`Give the new todo a check, so that ${id} goes on only once it is verified.`);
    const todo = unclosedTodo(draft, goalId, id);
    requireAgentMayChange(draft, todo);
    if (todo.completion || todo.toMerge) throw invalid(`${id} is already reported complete.`);
    draft.emit({ type: "todo_edited", todoId: id, changes: { after: [...todo.after, todoId] } });
    refuseCycle(draft.state, id);
  }
}
