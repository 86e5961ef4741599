import type { Draft } from "../draft";
import type { Goal, Todo, Turn } from "../model";
import { currentTodos, getTodo, isClosed, isPastCheck, ofGoal, todoIdOf, turnOn } from "../state";
import { closeIfUnchecked, settleTurn } from "./settle";
import { dependenciesOf, gateOn, gateOnGoal } from "./standing";

export function closeUncheckedTodos(draft: Draft, goal: Goal): void {
  for (const todo of currentTodos(draft.state, goal.id)) {
    if (todo.stage.kind === "reported" && !turnOn(draft.state, todo.id)?.runner)
      closeIfUnchecked(draft, todo, null);
  }
}

/** Settles each self-driven turn whose work is over, and stops a launched one whose todo is dropped. */
export function endFinishedTurns(draft: Draft, goal: Goal): void {
  const { state, machine } = draft;
  for (const turn of ofGoal(state.turns, goal.id)) {
    const todoId = todoIdOf(turn);
    if (todoId === null) continue;
    const todo = getTodo(state, todoId);
    if (turn.runner) {
      if (isTakenAway(draft, turn, todo)) draft.mark(turn.id, "stop_requested");
      continue;
    }
    const asked =
      turn.marks.includes("asked") && (gateOn(state, todo) ?? gateOnGoal(state, goal.id));
    const awaitsOwner = todo.stage.kind === "reported" && !machine.isAllowed(todo.check ?? "");
    const leftIt = turn.marks.some((mark) => mark === "handed_off" || mark === "check_failed");
    const isOver = todo.status !== "open" || isPastCheck(todo);
    const waits =
      turn.marks.includes("replanned") && !dependenciesOf(state, todo.after).every(isClosed);
    if (isOver || asked || awaitsOwner || leftIt || waits) {
      settleTurn(draft, turn.id, { ending: "exited" });
    }
  }
}

/** Whether this commit drops a launched turn's todo. A turn that drops its own may finish. */
function isTakenAway(draft: Draft, turn: Turn, todo: Todo): boolean {
  if (!isClosed(todo) || todo.status === "done" || draft.ownTurns().includes(turn)) return false;
  return draft.events.some((event) => event.type === "todo_status_set" && event.todoId === todo.id);
}
