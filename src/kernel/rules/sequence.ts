import type { State, Todo } from "../model";
import { currentTodos, isClosed } from "../state";
import { dependenciesOf } from "./standing";

/**
 * Tells whether a todo's turn in its plan's sequence has come. This is looser than a dependency:
 * it only decides what LoopX picks, and a todo that is set aside or cancelled holds nothing up.
 */
export function dueInSequence(state: State, todos: readonly Todo[]): (todo: Todo) => boolean {
  const leader = leaderOf(state, todos);
  return (todo) => !isBehind(todo, leader);
}

/** Gives the earlier todo that one waits for in its sequence, if any. */
export type AheadOf = (todo: Todo) => Todo | undefined;

/** It looks through each goal's todos only once, so use it for one unchanged state. */
export function aheadInSequence(state: State): AheadOf {
  const leaders = new Map<string, Todo | undefined>();
  return (todo) => {
    const { goalId, order } = todo;
    if (!order) return undefined;
    if (!leaders.has(goalId)) leaders.set(goalId, leaderOf(state, currentTodos(state, goalId)));
    const leader = leaders.get(goalId);
    return isBehind(todo, leader) ? leader : undefined;
  };
}

/** The earliest todo that holds up those after it. */
function leaderOf(state: State, todos: readonly Todo[]): Todo | undefined {
  return todos.reduce<Todo | undefined>(
    (leader, todo) =>
      todo.order && todo.order < (leader?.order ?? Infinity) && holdsUp(state, todo)
        ? todo
        : leader,
    undefined,
  );
}

function isBehind({ order }: Todo, leader: Todo | undefined): boolean {
  return (order ?? 0) > (leader?.order ?? Infinity);
}

function holdsUp(state: State, todo: Todo): boolean {
  if (isClosed(todo) || isSetAside(todo)) return false;
  // One that waits for later todos, as a parent does for its parts, has to let them run.
  return unmetOf(state, todo).every(
    (needed) => !needed.order && !isSetAside(needed) && unmetOf(state, needed).length === 0,
  );
}

function isSetAside({ status, deferral }: Todo): boolean {
  return status === "blocked" || deferral?.until === "owner";
}

function unmetOf(state: State, { after }: Todo): Todo[] {
  return dependenciesOf(state, after).filter(({ status }) => status !== "done");
}
