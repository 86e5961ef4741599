import * as z from "zod/mini";
import type { Draft } from "../draft";
import type { Deferral, Todo } from "../model";
import { Refusal } from "../refusal";
import { clearStall } from "../rules/effects";
import { writeNote } from "../rules/notes";
import { refuseCycle } from "../rules/plan";
import { reservedFor } from "../rules/standing";
import { getGoal, getTodo, isHandedIn } from "../state";
import { listSome } from "../text";
import * as field from "./fields";
import { base, mergeEdit } from "./merge-edit";
import { given, goalFor, invalid, operation, requireOwner, unclosedTodo } from "./operation";
import {
  addTodoTo,
  beginPlanning,
  knownTodos,
  newTodoFields,
  refuseMismatch,
  replaceTodo,
  requireAgentMayChange,
  requireNoWiderScope,
  retireTodo,
  targetTodo,
} from "./planning";

const addInput = z.strictObject({
  goal_id: field.goalId,
  ...newTodoFields,
  blocks: field.list(field.id),
  must_fail: field.flag,
  must_change: field.flag,
  protects: field.list(field.glob),
  action: z.optional(field.command),
  repeats: field.flag,
});

export const addTodo = operation({
  input: addInput,
  rule(draft, input) {
    const { blocks = [], must_fail: mustFail, must_change: mustChange } = input;
    const goal = goalFor(draft, input.goal_id, input.after?.[0] ?? blocks[0]);
    // Such a todo proves itself with no work at all, and only a plan gate would show that.
    if (mustFail && mustChange === false && goal.plan === "approved")
      requireOwner(draft.actor, "add a todo that must fail and need change no file");
    beginPlanning(draft, goal.id);
    draft.allowIfOwner(input.check);
    const todoId = addTodoTo(draft, goal, { ...input, mustFail, mustChange });
    makeWait(draft, blocks, todoId);
    const waits = input.check !== undefined && !draft.machine.isAllowed(input.check);
    const message = [
      `Added ${todoId}.`,
      ...(waits ? ["Its check runs once the owner allows it."] : []),
      ...(blocks.length > 0 ? [`${listSome(blocks)} will go on once it is done.`] : []),
    ].join(" ");
    return { message, todo_id: todoId, goal_id: goal.id };
  },
});

/** Makes todos wait for a new one, as when an agent finds that it lacks a tool. */
function makeWait(draft: Draft, waiting: readonly string[], todoId: string): void {
  const { goalId, check } = getTodo(draft.state, todoId);
  for (const id of new Set(waiting)) {
    if (draft.actor.kind === "agent" && check === null)
      throw invalid(`Give the new todo a check, so that ${id} goes on only once it is verified.`);
    const todo = unclosedTodo(draft, goalId, id);
    requireAgentMayChange(draft, todo);
    if (isHandedIn(todo)) throw invalid(`${id} is already reported complete.`);
    draft.emit({ type: "todo_edited", todoId: id, changes: { after: [...todo.after, todoId] } });
    refuseCycle(draft.state, id);
  }
}

const updateInput = z.strictObject({
  ...targetTodo,
  ...newTodoFields,
  text: z.optional(field.text),
  details: z.nullish(field.details),
  /** Null removes the check. */
  check: z.nullish(field.command),
  status: z.optional(field.oneOf(["open", "blocked", "deferred"])),
  reason: z.optional(field.text),
  for: z.optional(field.durationMs),
  base,
});
type UpdateInput = z.output<typeof updateInput>;

export const updateTodo = operation({
  input: updateInput,
  rule(draft, edit) {
    const todo = unclosedTodo(draft, edit.goal_id, edit.todo_id);
    const input = mergeEdit(edit, todo);
    requireAgentMayChange(draft, todo);
    const { text, details, priority, check, scope } = input;
    const goal = getGoal(draft.state, todo.goalId);
    const after = input.after && knownTodos(draft.state, goal, input.after);
    // The owner's choice of a priority takes a todo out of its plan's sequence.
    const isReranked = draft.actor.kind === "owner" && priority && priority !== todo.priority;
    const order = isReranked && todo.order ? null : undefined;
    const changes = given({ text, details, priority, after, check, scope, order });
    const status = input.status ?? impliedStatus(todo, input);
    if (Object.keys(changes).length === 0 && !status) throw invalid("No change was given.");
    requireAuthority(draft, todo, input);
    if (check !== undefined) refuseMismatch(goal, { ...todo, check });
    draft.allowIfOwner(check);
    if (Object.keys(changes).length > 0)
      draft.emit({ type: "todo_edited", todoId: todo.id, changes });
    if (after) refuseCycle(draft.state, todo.id);
    // What waits for the reviewer was done to the old text, and proven by the old check.
    const isOutdated = (text ?? todo.text) !== todo.text || (check ?? todo.check) !== todo.check;
    if (isOutdated && todo.stage.kind === "in_review")
      draft.emit({ type: "completion_refuted", todoId: todo.id });
    if (status) setStatus(draft, todo, status, input);
    if (draft.actor.kind === "owner") clearStall(draft, todo.id);
    return { message: `Updated ${todo.id}.`, todo_id: todo.id };
  },
});

function impliedStatus({ status }: Todo, input: UpdateInput): Todo["status"] | undefined {
  if (input.for !== undefined) return "deferred";
  return input.reason !== undefined && status !== "open" ? status : undefined;
}

function requireAuthority(draft: Draft, todo: Todo, input: UpdateInput): void {
  const { actor } = draft;
  if (input.check !== undefined && todo.check !== null && input.check !== todo.check) {
    requireOwner(actor, `change or remove the check of ${todo.id}`);
  }
  if (input.after && todo.after.some((id) => !input.after?.includes(id))) {
    requireOwner(actor, `remove a dependency of ${todo.id}`);
  }
  if ((input.text || input.details !== undefined) && todo.addedBy === "owner")
    requireOwner(actor, "reword the owner's todo");
  if (input.status === "open") requireOwner(actor, `unblock ${todo.id}`);
  requireNoWiderScope(draft, todo, input.scope);
}

function setStatus(draft: Draft, todo: Todo, status: Todo["status"], input: UpdateInput): void {
  if (input.for !== undefined && status !== "deferred") {
    throw invalid("Only a deferred todo can have a length of time.");
  }
  const stays = status === todo.status;
  const deferral = status === "deferred" ? deferralOf(draft, todo, input) : undefined;
  const reason = input.reason ?? (stays ? todo.reason : undefined);
  draft.emit({ type: "todo_status_set", todoId: todo.id, status, reason, deferral });
}

/** A new reason leaves the timer or the monitor that the todo waits for as it is. */
function deferralOf({ now }: Draft, { deferral }: Todo, input: UpdateInput): Deferral {
  if (input.for !== undefined) return { until: "time", at: now + input.for };
  const isOver = deferral?.until === "time" && deferral.at <= now && input.status !== undefined;
  return deferral && input.reason !== undefined && !isOver ? deferral : { until: "owner" };
}

export const supersedeTodo = operation({
  input: z.strictObject({
    ...targetTodo,
    text: field.list(field.text),
    reason: z.optional(field.text),
  }),
  rule(draft, input) {
    const todo = unclosedTodo(draft, input.goal_id, input.todo_id);
    if (!input.text?.length) throw invalid("The text of the todo that replaces it is missing.");
    beginPlanning(draft, todo.goalId);
    const replacements = input.text.map((text) => ({ text }));
    const successors = replaceTodo(draft, todo, replacements, input.reason);
    const message = `Replaced ${todo.id} with ${successors.join(", ")}.`;
    return { message, todo_id: successors[0], superseded: todo.id, successors };
  },
});

export const cancelTodo = operation({
  ownerOnly: "cancel a todo outside a replan",
  input: z.strictObject({ ...targetTodo, reason: z.optional(field.text) }),
  rule(draft, input) {
    const todo = unclosedTodo(draft, input.goal_id, input.todo_id);
    retireTodo(draft, todo, input.reason);
    return { message: `Cancelled ${todo.id}.`, todo_id: todo.id };
  },
});

export const reopenTodo = operation({
  ownerOnly: "reopen a todo",
  input: z.strictObject({ ...targetTodo, note: z.optional(field.text) }),
  rule(draft, input) {
    const goal = goalFor(draft, input.goal_id, input.todo_id);
    const todo = getTodo(draft.state, input.todo_id);
    if (todo.successors) unclosedTodo(draft, goal.id, todo.id);
    if (todo.status === "open" && !todo.turnsWithoutProgress) {
      throw new Refusal("todo_not_closed", `${todo.id} is already open.`, "Nothing needs doing.");
    }
    beginPlanning(draft, goal.id);
    draft.emit({ type: "todo_status_set", todoId: todo.id, status: "open" });
    if (input.note) writeNote(draft, goal.id, todo.id, input.note);
    return { message: `Reopened ${todo.id}.`, todo_id: todo.id };
  },
});

/** Order only decides among equals, so a todo takes the priority of the one that it goes beside. */
export const moveTodo = operation({
  ownerOnly: "reorder todos",
  input: z.strictObject({
    ...targetTodo,
    before: z.optional(field.id),
    after: z.optional(field.id),
  }),
  rule(draft, { goal_id, todo_id, before, after }) {
    if (before && after) throw invalid("Give the todo that it goes before or after, not both.");
    const todo = unclosedTodo(draft, goal_id, todo_id);
    const { id: todoId, goalId } = todo;
    const besideId = before ?? after;
    const beside = besideId === undefined ? null : unclosedTodo(draft, goalId, besideId);
    if (beside?.id === todoId) throw invalid(`${todoId} cannot go beside itself.`);
    if (beside) refuseToPassReserved(draft, before ? [todo, beside] : [beside, todo]);
    const { priority } = beside ?? todo;
    if (priority !== todo.priority)
      draft.emit({ type: "todo_edited", todoId, changes: { priority } });
    const others = draft.state.todos.entries().flatMap(({ id }) => (id === todoId ? [] : id));
    const next = after ? others[others.indexOf(after) + 1] : before;
    // In a plan's sequence it takes the other's place too, or else it would be held back as before.
    const order = todo.order ? (beside?.order ?? null) : undefined;
    if (order !== undefined) draft.emit({ type: "todo_edited", todoId, changes: { order } });
    draft.emit({ type: "todo_moved", todoId, before: next ?? null });
    const place = beside ? `${before ? "before" : "after"} ${beside.id},` : "last";
    return { message: `${todoId} now comes ${place} at ${priority}.`, todo_id: todoId };
  },
});

/** A reserved todo runs first wherever it stands, so such a move would change nothing. */
function refuseToPassReserved({ now }: Draft, [first, second]: [Todo, Todo]): void {
  const receiver = reservedFor(second, now);
  if (receiver === null || reservedFor(first, now) !== null) return;
  const message = `${second.id} is reserved for ${receiver}, so it stays ahead of ${first.id}.`;
  throw new Refusal("already_claimed", message, `Release ${second.id} first.`);
}
