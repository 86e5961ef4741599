import type { Draft } from "../draft";
import type { Gate, Goal, GoalBranch, Metric } from "../model";
import { CHECKOUT } from "../model";
import { gatesOf, getGoal } from "../state";
import { isDelivered, offerActions } from "./action-todos";
import { squashMessageOf } from "./commit-message";
import { openGate } from "./effects";
import { owePullRequest, wantsPullRequest } from "./pull-request";

/** Offers a finished goal's branch for merging, once for each tip. */
export function offerMerge(draft: Draft, goal: Goal): void {
  const { branch } = goal;
  if (!branch) return;
  const [shown] = gatesOf(draft.state, goal.id, "merge");
  if (shown && isMoot(draft, goal, shown)) draft.emit({ type: "gate_withdrawn", gateId: shown.id });
  const isUndecided = goal.status === "done" && branch.tip !== branch.decided;
  if (!isUndecided || isDelivered(draft.state, goal)) return;
  if (!wantsPullRequest(draft.state, goal)) {
    openMergeGate(draft, goal, branch);
    return;
  }
  // The owner has asked for a pull request only after the goal was done.
  for (const { id: gateId } of gatesOf(draft.state, goal.id, "merge"))
    draft.emit({ type: "gate_withdrawn", gateId });
  draft.emit({ type: "goal_status_set", goalId: goal.id, status: "active" });
  owePullRequest(draft, goal.id);
  offerActions(draft, getGoal(draft.state, goal.id));
}

/** The branch has moved, or the owner has asked for more work or for another kind of merge. */
function isMoot(
  { state, events }: Draft,
  goal: Goal,
  { diff, early, squashMessage }: Gate,
): boolean {
  if ((goal.delivery === "squash") !== (squashMessage !== undefined)) return true;
  const isSentBack = events.some(
    (event) =>
      event.type === "todo_status_set" &&
      event.status === "open" &&
      state.todos.get(event.todoId)?.goalId === goal.id,
  );
  return diff?.after !== goal.branch?.tip || (goal.status !== "done" && (!early || isSentBack));
}

export function openMergeGate(
  draft: Draft,
  goal: Goal,
  { name, base, start, tip }: GoalBranch,
  origin: Pick<Gate, "early" | "askedAgain"> = {},
  message?: string,
): string {
  const [shown] = gatesOf(draft.state, goal.id, "merge");
  if (shown && (message === undefined || message === shown.squashMessage)) return shown.id;
  if (shown) draft.emit({ type: "gate_withdrawn", gateId: shown.id });
  const squashMessage =
    goal.delivery === "squash" ? (message ?? squashMessageOf(draft.state, goal)) : undefined;
  const flags = squashMessage ? "--ff-only" : `--no-edit -m "Merge ${name}"`;
  return openGate(draft, {
    goalId: goal.id,
    kind: "merge",
    question: `Merge ${name} into ${base}${squashMessage ? ", as one commit" : ""}?`,
    details: [
      ...(goal.metric ? [describeGain(goal.metric)] : []),
      ...(squashMessage ? [`LoopX first squashes it, with this message:\n${squashMessage}`] : []),
    ],
    // By commit and not by name, so that what is merged is what was shown.
    action: { command: `git merge ${flags} ${tip}`, workingTree: CHECKOUT },
    diff: { before: start, after: tip },
    squashMessage,
    ...origin,
  });
}

export function describeGain({ command, baseline, best, target }: Metric): string {
  return `\`${command}\` went from ${baseline ?? "unknown"} to ${best ?? "unknown"}. The target is ${target}.`;
}
