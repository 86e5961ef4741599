import * as z from "zod/mini";
import type { Draft } from "../draft";
import type { Goal, State, Todo, TodoFields } from "../model";
import { Refusal } from "../refusal";
import { appendTodo, supersede } from "../rules/plan";
import { openReturns } from "../rules/reviewers";
import { gateOn } from "../rules/standing";
import { getGoal, getTodoOf, turnOn } from "../state";
import * as field from "./fields";
import { invalid, refuseIfDone, requireOwner } from "./operation";

// The changes to a plan that both the todo operations and a replan make.

export const targetTodo = { goal_id: field.goalId, todo_id: field.id };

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
    const plan = byOwner ? "approved" : "proposed";
    draft.emit({ type: "plan_set", goalId, plan, proposedCriteria: goal.proposedCriteria });
  }
  draft.markOwnTurns(goalId, "replanned");
}

export function addTodoTo(
  draft: Draft,
  goal: Goal,
  input: NewTodo & Omit<TodoFields, keyof NewTodo | "firedBy">,
): string {
  const { text, priority, check, scope, mustFail, mustChange, protects, action, repeats } = input;
  const after = knownTodos(draft.state, goal, input.after ?? []);
  if (action !== undefined) requireOwner(draft.actor, "add a todo that is an action");
  refuseMismatch(goal, input);
  const fields = { priority, after, check, scope, mustFail, mustChange, protects, action, repeats };
  const { details, order, source } = input;
  return appendTodo(draft, goal.id, draft.actorName, { text, ...fields, details, order, source });
}

/** Refuses fields that make no sense together, however the todo comes to have them. */
export function refuseMismatch(goal: Goal, fields: Partial<TodoFields>): void {
  const { check, mustFail, protects, action, repeats } = fields;
  if (mustFail && !check) throw invalid("A todo that must fail needs a check.");
  if (protects && !mustFail) throw invalid("Only a todo that must fail protects files.");
  if (action && check) throw invalid("An action is done when it passes, so it has no check.");
  if (repeats && !(action && goal.branch))
    throw invalid("Only an action repeats, and only in a goal that has its own branch.");
}

export function knownTodos(state: State, goal: Goal, ids: readonly string[]): string[] {
  return [...new Set(ids)].map((id) => getTodoOf(state, goal, id).id);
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
  if (todo.stage.kind === "in_review")
    requireOwner(draft.actor, `change ${todo.id} while it is in review`);
  if (todo.action !== undefined) requireOwner(draft.actor, `change ${todo.id}, which is an action`);
  if (todo.status === "blocked" || todo.deferral?.until === "owner") {
    requireOwner(draft.actor, `change ${todo.id} while it is ${todo.status}`);
  }
}

export function retireTodo(draft: Draft, todo: Todo, reason: string | undefined): void {
  requireAgentMayChange(draft, todo);
  const gate = gateOn(draft.state, todo);
  if (gate) requireOwner(draft.actor, `retire ${todo.id} while gate ${gate.id} blocks it`);
  // Its changes would stay in the files, with nobody to answer the review.
  if (openReturns(todo).length > 0)
    requireOwner(draft.actor, `retire ${todo.id}, which a review has returned`);
  const retiredBy = draft.actor.kind === "agent" ? draft.actor.id : undefined;
  draft.emit({ type: "todo_status_set", todoId: todo.id, status: "cancelled", reason, retiredBy });
}

export function replaceTodo(
  draft: Draft,
  todo: Todo,
  replacements: readonly NewTodo[],
  reason: string | undefined,
): string[] {
  requireAgentMayChange(draft, todo);
  const { check = todo.check } = replacements.at(-1) ?? {};
  if (todo.check !== null && check !== todo.check)
    requireOwner(draft.actor, `replace the check of ${todo.id}`);
  for (const { scope, check, after = [] } of replacements) {
    requireNoWiderScope(draft, todo, scope);
    knownTodos(draft.state, getGoal(draft.state, todo.goalId), after);
    draft.allowIfOwner(check);
  }
  return supersede(draft, todo, replacements, reason);
}

/** An empty scope means everywhere. */
export function requireNoWiderScope(draft: Draft, todo: Todo, scope: string[] | undefined): void {
  if (!scope || todo.scope.length === 0) return;
  if (scope.length > 0 && scope.every((glob) => todo.scope.includes(glob))) return;
  requireOwner(draft.actor, `widen the scope of ${todo.id}`);
}
