import type { Draft } from "../draft";
import type { Goal } from "../model";
import { blockedBy, gatesOf, getGoal, isClosed } from "../state";
import { offerActions } from "./action-todos";
import { reviewCutOffActions } from "./actions";
import { tripBreaker } from "./breaker";
import { askToAllowCommands } from "./command-gates";
import { oweCommitHooks } from "./commit-hooks";
import { shareAcceptedDoubts, withdrawNeedlessDoubts } from "./doubts";
import { closeUncheckedTodos, endFinishedTurns } from "./end-turns";
import { finishGoal } from "./finish-goal";
import { oweGoalReview } from "./goal-review";
import { offerMerge } from "./merge-gate";
import { continueExperiments } from "./metric";
import { endSpentMonitors } from "./monitors";
import { holdersMachine, isHere } from "./placement";
import { reviewPlan } from "./plan-gate";
import { tendReviews } from "./review-gates";
import { steerRunningTurns } from "./steering";

/**
 * Runs at the end of every commit and adds whatever now follows from the state: closing what is
 * finished, and opening or withdrawing LoopX's own gates. No operation has to remember any of it.
 */
export function drawConsequences(draft: Draft): void {
  for (const goalId of draft.state.goals.keys()) {
    const take = isHere(draft, getGoal(draft.state, goalId)) ? takeStep : takeStepAsHolder;
    for (const step of STEPS) take(draft, getGoal(draft.state, goalId), step);
  }
}

type Step = (draft: Draft, goal: Goal) => void;

function takeStep(draft: Draft, goal: Goal, step: Step): void {
  step(draft, goal);
}

function takeStepAsHolder(draft: Draft, goal: Goal, step: Step): void {
  const { machine } = draft;
  draft.machine = holdersMachine(draft, goal);
  step(draft, goal);
  draft.machine = machine;
}

const STEPS: Step[] = [
  listIfActive,
  steerRunningTurns,
  closeUncheckedTodos,
  endFinishedTurns,
  oweCommitHooks,
  oweGoalReview,
  tendReviews,
  endSpentMonitors,
  reviewCutOffActions,
  withdrawNeedlessQuestions,
  withdrawNeedlessDoubts,
  shareAcceptedDoubts,
  continueExperiments,
  offerActions,
  reviewPlan,
  askToAllowCommands,
  tripBreaker,
  finishGoal,
  offerMerge,
];

/** An archived goal that becomes active is listed again, so that it never runs unseen. */
function listIfActive(draft: Draft, { id: goalId, archived, status }: Goal): void {
  if (archived && status === "active")
    draft.emit({ type: "goal_edited", goalId, changes: { archived: false } });
}

/** A question is withdrawn once every todo that it blocked is cancelled or replaced. */
function withdrawNeedlessQuestions(draft: Draft, goal: Goal): void {
  for (const gate of gatesOf(draft.state, goal.id, "question")) {
    const todos = blockedBy(draft.state, gate);
    if (todos.length > 0 && todos.every((todo) => isClosed(todo) && todo.status !== "done")) {
      draft.emit({ type: "gate_withdrawn", gateId: gate.id });
    }
  }
}
