import { formatDuration } from "../duration";
import { mayOverlap } from "../globs";
import type { Context, Goal, Todo } from "../model";
import { isOnlyWatched, ofGoal, turnOn } from "../state";
import { count } from "../text";
import { throttleOf } from "./quota";
import { askAbout, type Verdict, wait } from "./verdict";
import { changeGateOn, holderOf, homeOf, workingTreeFor } from "./working-trees";

// What keeps work that could run from starting now.

export function throttled(context: Context, goal: Goal): Verdict | undefined {
  const throttle = throttleOf(context, goal);
  if (!throttle) return undefined;
  const { ceiling, endsAt } = throttle;
  const unit = ceiling === "usd" ? "dollars" : ceiling;
  const quota = `${goal.quota[ceiling]} ${goal.quota[ceiling] === 1 ? unit.slice(0, -1) : unit}`;
  const end = endsAt === null ? "" : ` It frees up in ${formatDuration(endsAt - context.now)}.`;
  const action = isOnlyWatched(context.state, goal)
    ? "To watch longer, add a monitor: `loopx monitor add NAME --command CMD --every 5m --when above:N --for 48h`. `loopx monitor list` has the last one."
    : `The owner can raise it: \`loopx quota set --${ceiling} N\`.`;
  return {
    decision: "throttled",
    code: `quota_${ceiling}`,
    reason: `The quota of ${quota} in ${count(goal.quota.windowHours, "hour")} is used up.${end}`,
    action,
    wakeAt: endsAt,
  };
}

const STOP = "Wait for it, or end it with `loopx stop`.";

/** Gives what stands in the way of a turn on a todo or, with null, of a turn on the goal as a whole. */
export function obstaclesIn(
  { state }: Context,
  goal: Goal,
  parallel: boolean,
): (todo: Todo | null) => Verdict | undefined {
  const launched = ofGoal(state.turns, goal.id).filter(({ runner }) => runner !== null);
  const replanning = launched.find(({ subject }) => subject.kind === "replan");
  const unmerged = goal.branch
    ? ofGoal(state.todos, goal.id).filter(
        (todo) => todo.toMerge ?? todo.completion ?? turnOn(state, todo.id),
      )
    : [];
  const owedMerge = unmerged.find(({ toMerge }) => toMerge);
  return (todo) => {
    const workingTree = workingTreeFor(goal, todo, parallel);
    const gate = changeGateOn(state, workingTree);
    if (gate) return askAbout(gate);
    if (replanning)
      return wait(
        "replan_running",
        `${replanning.agentId} is replanning (turn ${replanning.id}).`,
        STOP,
      );
    const holder = holderOf(state, workingTree);
    if (holder !== null) return wait("tree_busy", `The working tree is in use by ${holder}.`, STOP);
    // A plan is rethought on what is known once the turns in flight have ended.
    if (!todo && launched[0])
      return wait("turn_running", `Turn ${launched[0].id} is running.`, STOP);
    if (owedMerge && workingTree === homeOf(goal)) {
      return wait("check_due", `${owedMerge.id} waits to be merged.`, "Run `loopx tick`.");
    }
    const rival = todo && unmerged.find(({ scope }) => mayOverlap(todo.scope, scope));
    return rival
      ? wait("scope_overlap", `The scope of ${todo.id} overlaps that of ${rival.id}.`)
      : undefined;
  };
}

export function backingOff(
  { state, now }: Context,
  harness: string | undefined,
): Verdict | undefined {
  const backoff = state.backoffs.get(harness ?? "");
  if (!backoff || backoff.until <= now) return undefined;
  const problem = backoff.cause === "offline" ? "is offline" : "has hit its usage limit";
  const reason = `${harness} ${problem}; next try in ${formatDuration(backoff.until - now)}.`;
  const action = `Use another harness, or try at once with \`loopx harness resume ${harness}\`.`;
  return { ...wait("harness_backoff", reason, action), wakeAt: backoff.until };
}
