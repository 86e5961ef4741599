import * as z from "zod/mini";
import type { Draft } from "../draft";
import {
  CHECKOUT,
  type Context,
  DETACHED,
  type Goal,
  type GoalBranch,
  type HeldFile,
} from "../model";
import { Refusal } from "../refusal";
import { HOOKS_CHECK } from "../rules/commit-hooks";
import { outdateAcceptance } from "../rules/effects";
import { recordHeld } from "../rules/held-back";
import { openMergeGate } from "../rules/merge-gate";
import { changeGateOn } from "../rules/working-trees";
import { isHandedIn, ofGoal } from "../state";
import * as field from "./fields";
import { goalFor, operation, requireOwner } from "./operation";

/** What git says about where a new branch would start. */
export interface BranchStart {
  readonly commit: string;
  /** The branches under `loopx/` that exist already. */
  readonly taken: readonly string[];
  /** Whether the owner has a pre-commit hook. */
  readonly hasHook?: boolean;
  readonly leavesChangesOut: boolean;
  /** The uncommitted files that its first commit leaves out. */
  readonly held: readonly HeldFile[];
}

/** Moves a goal out of the owner's checkout, for good. */
export function giveBranch(
  draft: Draft,
  goal: Goal,
  { commit, taken, held, hasHook }: BranchStart,
): GoalBranch {
  requireOwner(draft.actor, "put a goal on its own branch");
  refuseIfUnderWay(draft, goal);
  const known = [
    ...taken,
    ...[...draft.state.goals.values()].flatMap(({ branch }) => branch?.name ?? []),
  ];
  // Lower case, so that no todo's "-T3" can make another goal's name.
  const stem = `loopx/${goal.id.toLowerCase().replace(/[^a-z0-9_]+/g, "-")}`;
  const isTaken = (name: string): boolean =>
    known.some((each) => each === name || each.startsWith(`${name}-T`));
  let name = stem;
  for (let suffix = 2; isTaken(name); suffix += 1) name = `${stem}-${suffix}`;
  const base = draft.machine.branch() ?? DETACHED;
  const branch = {
    name,
    base,
    start: commit,
    tip: commit,
    decided: commit,
    ...(hasHook && { hookedTip: commit }),
  };
  if (hasHook) draft.allowIfOwner(HOOKS_CHECK);
  draft.emit({ type: "branch_set", goalId: goal.id, branch });
  recordHeld(draft, goal.id, CHECKOUT, held);
  outdateAcceptance(draft, goal.id);
  return branch;
}

function refuseIfUnderWay({ state }: Context, goal: Goal): void {
  if (goal.branch) {
    const message = `Goal ${goal.id} is on ${goal.branch.name} already.`;
    throw new Refusal(
      "has_branch",
      message,
      "A branch starts only once. To start from other files, add the goal again.",
    );
  }
  const held = changeGateOn(state, CHECKOUT);
  const pending =
    ofGoal(state.turns, goal.id)[0] ??
    ofGoal(state.todos, goal.id).find(isHandedIn) ??
    (held?.goalId === goal.id ? held : undefined);
  if (!pending) return;
  const message = `${pending.id} of goal ${goal.id} is still under way in your checkout.`;
  throw new Refusal("tree_busy", message, "Let that finish first; `loopx status` shows it.");
}

export const askToMerge = operation({
  ownerOnly: "merge a goal's branch",
  input: z.strictObject({ goal_id: field.goalId, message: z.optional(field.text) }),
  rule(draft, input) {
    const goal = goalFor(draft, input.goal_id);
    const { branch } = goal;
    if (!branch) {
      const message = `Goal ${goal.id} works in your checkout, so there is nothing to merge.`;
      throw new Refusal("no_branch", message, "`loopx goal branch` gives it a branch of its own.");
    }
    if (branch.tip === branch.start) {
      throw new Refusal(
        "no_changes",
        `No todo has been committed to ${branch.name} yet.`,
        "Run a turn first.",
      );
    }
    if (input.message !== undefined && goal.delivery !== "squash") {
      const message = `Goal ${goal.id} is not squashed, so each of its commits keeps its own message.`;
      throw new Refusal("invalid_input", message, "Run `loopx goal edit --delivery squash` first.");
    }
    const gateId = openMergeGate(
      draft,
      goal,
      branch,
      goal.status === "done" ? {} : { early: true },
      input.message,
    );
    const message = `${gateId} asks to merge ${branch.name}. \`loopx gate diff ${gateId}\` shows what that brings.`;
    return { message, gate_id: gateId, goal_id: goal.id };
  },
});
