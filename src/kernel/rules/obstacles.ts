import { mayOverlap } from "../globs";
import type { Context, Goal, Todo } from "../model";
import type { RunReason } from "../reasons/should-run";
import { currentTodos, isHandedIn, isOnlyWatched, ofGoal, turnOn } from "../state";
import { backoffOf } from "./placement";
import { throttleOf } from "./quota";
import { holdsOn } from "./reserve";
import { standingOf } from "./standing";
import { changeGateOn, holderOf, homeOf, workingTreeFor } from "./working-trees";

// What keeps work that could run from starting now.

export function throttled(context: Context, goal: Goal): RunReason | undefined {
  const throttle = throttleOf(context, goal);
  if (!throttle) return undefined;
  const facts = {
    quota: goal.quota,
    now: context.now,
    isOnlyWatched: isOnlyWatched(context.state, goal),
  };
  return { code: "throttled", ...throttle, ...facts };
}

/** Gives what stands in the way of a turn on a todo or, with null, of a turn on the goal as a whole. */
export function obstaclesIn(
  context: Context,
  goal: Goal,
  parallel: boolean,
): (todo: Todo | null) => RunReason | undefined {
  const { state } = context;
  const launched = ofGoal(state.turns, goal.id).filter(({ runner }) => runner !== null);
  const replanning = launched.find(({ subject }) => subject.kind === "replan");
  const unmerged = goal.branch
    ? currentTodos(state, goal.id).filter((todo) => isHandedIn(todo) || turnOn(state, todo.id))
    : [];
  const owedMerge = unmerged.find(({ stage }) => stage.kind === "checked");
  // The next merge would commit its work too, if that lies in the goal's own worktree.
  const unreviewed = unmerged.find(
    ({ stage, worktree }) =>
      stage.kind === "in_review" && (worktree ?? homeOf(goal)) === homeOf(goal),
  );
  return (todo) => {
    const workingTree = workingTreeFor(goal, todo, parallel);
    const gate = changeGateOn(state, workingTree);
    if (gate) return { code: "gate", gate };
    if (replanning) return { code: "replan_running", ...replanning };
    const holder = holderOf(state, workingTree);
    if (holder !== null) return { code: "tree_busy", holder };
    // A replan waits for the running turns, so that it knows what they achieved.
    if (!todo && launched[0]) return { code: "turn_running", id: launched[0].id, canStop: true };
    if (owedMerge && workingTree === homeOf(goal))
      return { code: "check_due", id: owedMerge.id, why: { code: "merge_due" } };
    if (todo?.stage.kind === "in_review") return undefined;
    if (unreviewed && workingTree === homeOf(goal)) return awaitedReview(context, unreviewed);
    const rival = todo && unmerged.find(({ scope }) => mayOverlap(todo.scope, scope));
    return rival ? { code: "scope_overlap", id: todo.id, otherId: rival.id } : undefined;
  };
}

function awaitedReview(context: Context, todo: Todo): RunReason | undefined {
  const standing = standingOf(context, todo, null);
  if (!standing.why) return undefined;
  const { gate, why } = standing;
  return gate ? { code: "gate", gate } : { code: "review_due", id: todo.id, why };
}

/** Until when the harness gets no turn, and why. */
export function heldUntil(
  context: Context,
  harness: string,
): { until: number; cause: string } | null {
  const reason = backingOff(context, harness);
  if (reason?.code === "harness_backoff") return reason.backoff;
  return reason?.code === "harness_reserve" ? reason.hold : null;
}

/** Whatever keeps the harness from turns for longest: its subscription, or its last failure. */
export function backingOff(context: Context, harness: string | undefined): RunReason | undefined {
  if (harness === undefined) return undefined;
  const { now } = context;
  const backoff = backoffOf(context, harness);
  const [hold] = holdsOn(context, harness);
  if (backoff && backoff.until > now && backoff.until >= (hold?.until ?? 0))
    return { code: "harness_backoff", backoff, now };
  return hold && { code: "harness_reserve", hold, now };
}
