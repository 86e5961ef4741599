import type { Draft } from "../draft";
import { MAX_TODOS_PER_GOAL } from "../limits";
import type { State, Todo, TodoFields } from "../model";
import { Refusal } from "../refusal";
import { getTodo } from "../state";
import { dependenciesOf } from "./standing";

type NewFields = Pick<TodoFields, "text"> & Partial<TodoFields>;

export function appendTodo(
  draft: Draft,
  goalId: string,
  addedBy: string,
  given: NewFields,
): string {
  // LoopX's own todos follow from commits that must not fail.
  if (addedBy !== "loopx") refuseIfFull(draft.state, goalId);
  const { priority = "P2", after = [], check = null, scope = [] } = given;
  const fields = { ...given, priority, after: [...new Set(after)], check, scope };
  const todoId = draft.nextId("T");
  draft.emit({ type: "todo_added", todoId, goalId, addedBy, fields });
  return todoId;
}

function refuseIfFull({ todos }: State, id: string): void {
  if (todos.size < MAX_TODOS_PER_GOAL || todos.entriesOf(id).length < MAX_TODOS_PER_GOAL) return;
  const message = `Goal ${id} has ${MAX_TODOS_PER_GOAL} todos, closed ones included, which is the most.`;
  throw new Refusal("invalid_input", message, "Go on in a new goal: `loopx goal add`.");
}

/**
 * Successors inherit the gates, dependencies, scope, details and place in a sequence. The last also
 * inherits the check, and so runs after the others: replacing a todo is no way around any of them.
 */
export function supersede(
  draft: Draft,
  todo: Todo,
  replacements: readonly NewFields[],
  reason: string | undefined,
): string[] {
  const { id: todoId, goalId, mustChange, protects } = todo;
  const inherited = dependenciesOf(draft.state, todo.after)
    .filter(({ status }) => status !== "cancelled")
    .map(({ id }) => id);
  const successors: string[] = [];
  for (const [index, input] of replacements.entries()) {
    const isLast = index === replacements.length - 1;
    const verifies = isLast && todo.check !== null;
    const check = input.check ?? (verifies ? todo.check : null);
    const mustFail = verifies && check === todo.check ? todo.mustFail : undefined;
    const fields = {
      text: input.text,
      priority: input.priority ?? todo.priority,
      after: [...inherited, ...(input.after ?? []), ...(verifies ? successors : [])],
      check,
      scope: input.scope ?? todo.scope,
      ...{ details: todo.details, order: todo.order, commitMessage: input.commitMessage },
      ...(isLast && { mustChange }),
      ...(mustFail && { mustFail, protects }),
    };
    successors.push(appendTodo(draft, goalId, draft.actorName, fields));
  }
  for (const { id: gateId, blocks } of [...draft.state.gates.values()]) {
    if (blocks.includes(todoId)) draft.emit({ type: "gate_extended", gateId, blocks: successors });
  }
  draft.emit({ type: "todo_status_set", todoId, status: "superseded", reason, successors });
  for (const id of successors) refuseCycle(draft.state, id);
  return successors;
}

export function refuseCycle(state: State, todoId: string): void {
  const cameFrom = new Map<string, string>();
  const queue = [todoId];
  for (const id of queue) {
    for (const dependency of dependenciesOf(state, getTodo(state, id).after)) {
      if (cameFrom.has(dependency.id)) continue;
      cameFrom.set(dependency.id, id);
      queue.push(dependency.id);
    }
  }
  if (!cameFrom.has(todoId)) return;
  const cycle = [todoId];
  do cycle.unshift(cameFrom.get(cycle[0] ?? "") ?? todoId);
  while (cycle[0] !== todoId);
  throw new Refusal(
    "dependency_cycle",
    `That would make a cycle: ${cycle.join(" waits for ")}.`,
    "Leave out one of those dependencies.",
  );
}
