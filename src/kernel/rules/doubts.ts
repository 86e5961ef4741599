import type { Draft } from "../draft";
import type { Doubt, Evidence, Finding, Goal, State, Todo } from "../model";
import { labelOfDoubt } from "../reasons/doubt";
import { getGoal, getTodo } from "../state";
import { oneLine } from "../text";

// A doubt lets the work go on: its todo closes as claimed, and the owner decides at the sign-off.

export function openDoubts({ doubts }: Goal): Doubt[] {
  return doubts.filter(({ status }) => status === "open");
}

export function doubtsOn(state: State, { id, goalId }: Todo): Doubt[] {
  return openDoubts(getGoal(state, goalId)).filter(({ todoIds }) => todoIds.includes(id));
}

/** Those that the owner has accepted stay on the list, so that accepting one replaces no gate. */
export function doubtsToSignOff({ doubts, lastDone }: Goal): Doubt[] {
  return doubts.filter(({ id }) => Number(id.slice(1)) > (lastDone?.doubts ?? 0));
}

/** A pass that is in doubt is no more than a claim. */
export function inDoubt<Seen extends Pick<Evidence, "text">>(
  seen: Seen,
  doubts: readonly Doubt[],
): Seen | (Omit<Seen, "kind"> & { kind: "claimed" }) {
  if (doubts.length === 0) return seen;
  const labels = doubts.map((doubt) => `${doubt.id}, ${labelOfDoubt(doubt)}`).join("; ");
  return { ...seen, kind: "claimed", text: `${seen.text} (in doubt: ${labels})` };
}

export function raiseDoubt(
  draft: Draft,
  goalId: string,
  doubt: Finding & Pick<Doubt, "todoIds" | "text">,
): void {
  draft.emit({ type: "doubt_raised", goalId, doubt: { id: draft.nextId("D"), ...doubt } });
}

/** What LoopX found when it looked behind a todo's pass. */
export interface PassReview {
  /** In the todo's own work. */
  readonly own: readonly Finding[];
  /** In what earlier turns did to the judges of its check. */
  readonly inherited: readonly Finding[];
}

/** One change to a judge is one question for the owner, however many passes rest on it. */
export function recordReview(draft: Draft, todo: Todo, review: PassReview): void {
  const { id: todoId, goalId, stage } = todo;
  const text = stage.kind === "reported" ? oneLine(stage.text, 500) : undefined;
  for (const finding of review.own)
    raiseDoubt(draft, goalId, { ...finding, todoIds: [todoId], text });
  for (const finding of review.inherited) {
    const known = openDoubts(getGoal(draft.state, goalId)).find(
      ({ code, files = [], todoIds }) =>
        code === finding.code &&
        todoIds.length > 0 &&
        finding.files?.some((file) => files.includes(file)),
    );
    if (!known) raiseDoubt(draft, goalId, { ...finding, todoIds: [todoId] });
    else if (!known.todoIds.includes(todoId))
      draft.emit({ type: "doubt_extended", goalId, doubtId: known.id, todoId });
  }
}

/** Goals that share a checkout may each doubt the same change, and one answer stands for all. */
export function shareAcceptedDoubts(draft: Draft, goal: Goal): void {
  for (const doubt of openDoubts(goal)) {
    const others = [...draft.state.goals.values()].filter(({ id }) => id !== goal.id);
    const isAccepted = others
      .flatMap(({ doubts }) => doubts)
      .some((other) => other.status === "accepted" && showsSameChange(doubt, other));
    if (isAccepted)
      draft.emit({ type: "doubt_ended", goalId: goal.id, doubtId: doubt.id, as: "accepted" });
  }
}

function showsSameChange({ diff, turnIds = [] }: Doubt, other: Doubt): boolean {
  if (!diff || diff.before !== other.diff?.before || diff.after !== other.diff.after) return false;
  return turnIds.some((id) => other.turnIds?.includes(id));
}

/** Each final run replaces the open doubts of the last. One that it finds again keeps its id. */
export function recordFinalDoubts(draft: Draft, goalId: string, found: readonly Finding[]): void {
  const keyOf = ({ code, command, diff }: Finding): string => JSON.stringify([code, command, diff]);
  const fresh = new Map(found.map((finding) => [keyOf(finding), finding]));
  for (const doubt of getGoal(draft.state, goalId).doubts) {
    if (doubt.todoIds.length > 0 || fresh.delete(keyOf(doubt)) || doubt.status !== "open") continue;
    draft.emit({ type: "doubt_ended", goalId, doubtId: doubt.id, as: "withdrawn" });
  }
  for (const finding of fresh.values()) raiseDoubt(draft, goalId, { ...finding, todoIds: [] });
}

/** A todo that is open again will have its work looked at afresh. */
export function withdrawNeedlessDoubts(draft: Draft, goal: Goal): void {
  for (const { id: doubtId, todoIds } of openDoubts(goal)) {
    const [todoId] = todoIds;
    if (todoId && getTodo(draft.state, todoId).stage.kind === "open")
      draft.emit({ type: "doubt_ended", goalId: goal.id, doubtId, as: "withdrawn" });
  }
}
