import type { Draft } from "../draft";
import type { Gate, Goal, Todo } from "../model";
import { commentLine } from "../reasons/review";
import { blockedBy, currentTodos, gatesOf, getTodo, ofGoal, reviewedIdOf } from "../state";
import { oneLine } from "../text";
import { acceptTodo, openGate } from "./effects";
import { passReview, returnTodo } from "./review";
import { hasReviewer, nextReviewer, openReturns, reviewTurnOn } from "./reviewers";

const MAX_SHOWN_COMMENTS = 20;

/** Keeps the review gates, and the reviewing turns, to the todos that still need them. */
export function tendReviews(draft: Draft, goal: Goal): void {
  const { state } = draft;
  const inReview = currentTodos(state, goal.id).filter(({ stage }) => stage.kind === "in_review");
  for (const todo of hasReviewer(goal) ? [] : inReview) {
    if (todo.stage.kind === "in_review") acceptTodo(draft, todo, todo.stage.proof);
  }
  for (const turn of ofGoal(state.turns, goal.id)) {
    const todo = state.todos.get(reviewedIdOf(turn) ?? "");
    if (todo && todo.stage.kind !== "in_review" && !turn.marks.includes("reviewed"))
      draft.mark(turn.id, "stop_requested");
  }
  for (const gate of gatesOf(state, goal.id, "review")) {
    if (blockedBy(state, gate).every((todo) => nextReviewer(state, todo)?.kind !== "owner"))
      draft.emit({ type: "gate_withdrawn", gateId: gate.id });
  }
  for (const { id } of inReview) askIfNeeded(draft, getTodo(state, id));
}

function askIfNeeded(draft: Draft, todo: Todo): void {
  const { id, goalId, text } = todo;
  const next = nextReviewer(draft.state, todo);
  if (next?.kind !== "owner") return;
  if (next.cause !== "returned" && reviewTurnOn(draft.state, id)) return;
  if (gatesOf(draft.state, goalId, "review").some(({ blocks }) => blocks.includes(id))) return;
  const last = openReturns(todo).at(-1);
  const findings = [last?.note ?? [], (last?.comments ?? []).map(commentLine)].flat();
  const another = "To have another agent review it: `loopx goal edit --reviewer NAME`.";
  const [problem, details] = {
    returned: [`${last?.by} has returned ${id} twice`, findings.slice(0, MAX_SHOWN_COMMENTS)],
    silent: [`The reviewer gave no answer on ${id} in two turns`, [another]],
    own_work: [`The reviewer wrote ${id} itself, so it cannot review it`, [another]],
  }[next.cause] as [string, string[]];
  const question = `${problem}. Accept "${oneLine(text, 120)}" as it is?`;
  openGate(draft, { goalId, kind: "review", question, details, blocks: [id] });
}

export function acceptAtGate(draft: Draft, gate: Gate): void {
  for (const todo of blockedBy(draft.state, gate)) passReview(draft, todo, "owner", null);
}

/** The owner's note reaches the packet as a decision. */
export function returnAtGate(draft: Draft, { blocks }: Gate): void {
  for (const id of blocks) returnTodo(draft, id, { by: "owner", note: null, comments: [] });
}
