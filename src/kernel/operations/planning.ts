import * as z from "zod/mini";
import type { Draft } from "../draft";
import { MAX_TODOS_PER_GOAL } from "../limits";
import type { Goal, State, Todo, TodoFields } from "../model";
import { Refusal } from "../refusal";
import { dependenciesOf, gateOn } from "../rules/standing";
import { getGoal, getTodo, getTodoOf, ofGoal, turnOn } from "../state";
import * as field from "./fields";
import { refuseIfDone } from "./goals";
import { given, requireOwner } from "./operation";

// The changes to a plan that both the todo operations and a replan make.

export const newTodoFields = {
  text: field.text,
  priority: z.optional(field.priority),
  after: field.list(field.id),
  check: z.optional(field.command),
  scope: field.list(field.glob),
};
export const newTodo = z.strictObject(newTodoFields);
export type NewTodo = z.output<typeof newTodo>;

/** Call before adding to a plan. An agent's first plan waits for the owner's review. */
export function beginPlanning(draft: Draft, goalId: string): void {
  const goal = getGoal(draft.state, goalId);
  const byOwner = draft.actor.kind === "owner";
  if (!byOwner) refuseIfDone(goal);
  if (goal.status === "done") draft.emit({ type: "goal_status_set", goalId, status: "active" });
  if (goal.plan === "none") {
    const { proposedCriteria } = goal;
    draft.emit({
      type: "plan_set",
      goalId,
      plan: byOwner ? "approved" : "proposed",
      proposedCriteria,
    });
  }
  draft.markOwnTurns(goalId, "replanned");
}

export function addTodoTo(
  draft: Draft,
  goal: Goal,
  input: NewTodo & Pick<TodoFields, "mustFail" | "mustChange" | "protects" | "action" | "repeats">,
): string {
  refuseIfFull(draft.state, goal);
  const { mustFail, mustChange, protects, action, repeats } = input;
  const fields: TodoFields = {
    text: input.text,
    priority: input.priority ?? "P2",
    after: knownTodos(draft.state, goal, input.after ?? []),
    check: input.check ?? null,
    scope: input.scope ?? [],
    ...given({ mustFail, mustChange, protects, action, repeats }),
  };
  const todoId = draft.nextId("T");
  draft.emit({ type: "todo_added", todoId, goalId: goal.id, addedBy: draft.actorName, fields });
  return todoId;
}

function refuseIfFull({ todos }: State, { id }: Goal): void {
  if (todos.size < MAX_TODOS_PER_GOAL || ofGoal(todos, id).length < MAX_TODOS_PER_GOAL) return;
  const message = `Goal ${id} has ${MAX_TODOS_PER_GOAL} todos, closed ones included, which is the most.`;
  throw new Refusal("invalid_input", message, "Go on in a new goal: `loopx goal add`.");
}

export function knownTodos(state: State, goal: Goal, ids: readonly string[]): string[] {
  return [...new Set(ids)].map((id) => getTodoOf(state, goal, id).id);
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

export function alreadyClaimed({ id, claimedBy }: Todo): Refusal {
  const next = "Pick another todo, or wait until it is released.";
  const message = `${id} is claimed by ${claimedBy}.`;
  return new Refusal("already_claimed", message, next, { todo_id: id, claimed_by: claimedBy });
}

/** An agent may change a todo only if it is free or its own, and the owner has not set it aside. */
export function requireAgentMayChange(draft: Draft, todo: Todo): void {
  if (draft.actor.kind !== "agent") return;
  const turn = turnOn(draft.state, todo.id);
  if (todo.claimedBy && !(turn && draft.ownTurns().includes(turn))) throw alreadyClaimed(todo);
  if (todo.action !== undefined) requireOwner(draft.actor, `change ${todo.id}, which is an action`);
  if (todo.status === "blocked" || todo.deferral?.until === "owner") {
    requireOwner(draft.actor, `change ${todo.id} while it is ${todo.status}`);
  }
}

export function retireTodo(draft: Draft, todo: Todo, reason: string | undefined): void {
  requireAgentMayChange(draft, todo);
  const gate = gateOn(draft.state, todo);
  if (gate) requireOwner(draft.actor, `retire ${todo.id} while gate ${gate.id} blocks it`);
  const retiredBy = draft.actor.kind === "agent" ? draft.actor.id : undefined;
  draft.emit({ type: "todo_status_set", todoId: todo.id, status: "cancelled", reason, retiredBy });
}

/**
 * Successors inherit the gates, dependencies and scope. The last also inherits the check, and so
 * runs after the others: replacing a todo is no way around any of them.
 */
export function replaceTodo(
  draft: Draft,
  todo: Todo,
  replacements: readonly NewTodo[],
  reason: string | undefined,
): string[] {
  requireAgentMayChange(draft, todo);
  const { state, actor } = draft;
  const inherited = dependenciesOf(state, todo.after)
    .filter(({ status }) => status !== "cancelled")
    .map(({ id }) => id);
  const successors: string[] = [];
  for (const [index, input] of replacements.entries()) {
    const verifies = index === replacements.length - 1 && todo.check !== null;
    if (verifies && input.check && input.check !== todo.check) {
      requireOwner(actor, `replace the check of ${todo.id}`);
    }
    requireNoWiderScope(draft, todo, input.scope);
    draft.allowIfOwner(input.check);
    const fields = {
      text: input.text,
      priority: input.priority ?? todo.priority,
      after: [...inherited, ...(input.after ?? []), ...(verifies ? successors : [])],
      check: input.check ?? (verifies ? (todo.check ?? undefined) : undefined),
      scope: input.scope ?? [...todo.scope],
      mustFail: verifies && (input.check ?? todo.check) === todo.check ? todo.mustFail : undefined,
      ...(index === replacements.length - 1 && {
        mustChange: todo.mustChange,
        protects: todo.protects,
      }),
    };
    successors.push(addTodoTo(draft, getGoal(state, todo.goalId), fields));
  }
  for (const { id, blocks } of [...state.gates.values()]) {
    if (blocks.includes(todo.id))
      draft.emit({ type: "gate_extended", gateId: id, blocks: successors });
  }
  draft.emit({
    type: "todo_status_set",
    todoId: todo.id,
    status: "superseded",
    reason,
    successors,
  });
  for (const id of successors) refuseCycle(state, id);
  return successors;
}

/** An empty scope means everywhere. */
export function requireNoWiderScope(draft: Draft, todo: Todo, scope: string[] | undefined): void {
  if (!scope || todo.scope.length === 0) return;
  if (scope.length > 0 && scope.every((glob) => todo.scope.includes(glob))) return;
  requireOwner(draft.actor, `widen the scope of ${todo.id}`);
}
