import type { Draft } from "../draft";
import type { Evidence, Gate, Goal, State, Todo } from "../model";
import { blockedBy, currentTodos, getGoal, getTodo, isClosed, ofGoal } from "../state";
import { oneLine } from "../text";
import { finishTodo, openGate } from "./effects";
import { dependenciesOf, standingOf } from "./standing";
import { homeOf } from "./working-trees";

// No agent works on a todo that has an action. Once it is next it opens an action gate, and it is
// done when that action has passed.

export function offerActions(draft: Draft, goal: Goal): void {
  const { state } = draft;
  for (const { id, action } of currentTodos(state, goal.id)) {
    if (action === undefined) continue;
    withdrawOutdated(draft, goal, getTodo(state, id));
    if (!isNext(draft, goal, getTodo(state, id))) continue;
    if (isOwedAgain(goal, getTodo(state, id)))
      draft.emit({ type: "todo_status_set", todoId: id, status: "open" });
    const todo = getTodo(state, id);
    if (standingOf(draft, todo, null).why?.code !== "action_not_next") continue;
    const isUnchanged = goal.branch && goal.branch.tip === goal.branch.start;
    openGate(draft, {
      goalId: goal.id,
      kind: "action",
      question: `${id}: ${oneLine(todo.text, 300)}`,
      details: isUnchanged ? ["Nothing has changed on the goal's branch."] : [],
      blocks: [id],
      action: { command: action, workingTree: homeOf(goal) },
      diff: goal.branch && { before: goal.branch.start, after: goal.branch.tip },
    });
  }
}

/** An approval applies only to the diff that was shown, so the gate goes when the branch moves. */
function withdrawOutdated(draft: Draft, goal: Goal, todo: Todo): void {
  for (const gate of ofGoal(draft.state.gates, goal.id)) {
    const shown = gate.outgoing ? gate.outgoing.tip : gate.diff?.after;
    const isOutdated = todo.status !== "open" || shown !== goal.branch?.tip;
    if (isGateOf(todo, gate) && isOutdated) draft.emit({ type: "gate_withdrawn", gateId: gate.id });
  }
}

/** An action that repeats waits for the rest of the plan, so that one approval covers all that work. */
function isNext({ state }: Draft, goal: Goal, todo: Todo): boolean {
  const isSettled = goal.plan === "approved" && goal.replanCauses.length === 0;
  if (!isSettled || goal.status === "done") return false;
  if (!todo.repeats) return true;
  const work = currentTodos(state, goal.id).filter(
    ({ status, action }) => status === "open" && action === undefined,
  );
  return work.every((other) => waitsFor(state, other, todo));
}

function waitsFor(state: State, todo: Todo, awaited: Todo): boolean {
  const reached = new Set([todo]);
  for (const { after } of reached) {
    for (const dependency of dependenciesOf(state, after))
      if (!isClosed(dependency)) reached.add(dependency);
  }
  return reached.has(awaited);
}

function isOwedAgain({ branch }: Goal, { repeats, stage }: Todo): boolean {
  return repeats === true && stage.kind === "done" && !!branch && stage.proof.tree !== branch.tip;
}

/** Whether an action, such as a push, takes the goal's branch to where it is wanted. */
export function isDelivered(state: State, goal: Goal): boolean {
  return currentTodos(state, goal.id).some(
    (todo) => todo.repeats && todo.status === "done" && !isOwedAgain(goal, todo),
  );
}

/** Whether the owner has approved this gate of the goal, and its action is running now. */
export function isActionRunning(state: State, goalId: string, gateId: string): boolean {
  return state.actions.get(gateId)?.gate.goalId === goalId && state.probes.has(gateId);
}

function isGateOf({ id, action }: Todo, gate: Gate): boolean {
  return action !== undefined && gate.action?.command === action && gate.blocks.includes(id);
}

export function finishActionTodos(draft: Draft, gate: Gate, evidence: Evidence): void {
  const tree = getGoal(draft.state, gate.goalId).branch?.tip ?? null;
  for (const todo of blockedBy(draft.state, gate)) {
    if (!isClosed(todo) && isGateOf(todo, gate)) finishTodo(draft, todo, { ...evidence, tree });
  }
}
