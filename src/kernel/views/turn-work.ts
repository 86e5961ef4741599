import {
  CHECKOUT,
  type Doubt,
  type Goal,
  type State,
  type Todo,
  type Turn,
  type TurnWork,
} from "../model";
import { proofOf, turnOn } from "../state";
import type { TurnView } from "./turn";

// Which turns' changes are taken back to find "the old judges". The owner's own edits lie between
// turns, so they are never among them.

/** A todo's check looks this far back at other todos' work. The final run looks at all of it. */
export const MAX_INHERITED_TURNS = 50;

/** With the turn that is still running, as far as it has been seen. `tree` is the files now. */
export function workOnTodo(
  state: State,
  goal: Goal,
  todo: Todo,
  turns: readonly TurnView[],
  tree: string,
): TurnWork[] {
  const own = turns.filter(({ todo_id }) => todo_id === todo.id);
  const settled = settledWork(goal, own, accepted(goal));
  const turn = turnOn(state, todo.id);
  if (turn && !turn.runner && !turn.changes)
    return [...settled, ...unclaimedWork(goal, turn, turns, tree)];
  if (!turn?.changes) return settled;
  const { before, after, files, ignored = [] } = turn.changes;
  if (files.length + ignored.length === 0) return settled;
  const current = { turnId: turn.id, before, after, files: [...files, ...ignored], kept: [] };
  // A changed script can make the check itself rewrite the judges, as updating snapshots does.
  const byCheck = after === tree ? [] : [{ ...current, before: after, after: tree, files: [] }];
  return [...settled, current, ...byCheck];
}

/** An agent that completes without a claim did its work since LoopX last saw the files. */
function unclaimedWork(
  goal: Goal,
  turn: Turn,
  turns: readonly TurnView[],
  after: string,
): TurnWork[] {
  const last = turns.findLast((each) => each.checkpoints && each.working_tree === turn.workingTree);
  const before = last?.checkpoints?.after ?? goal.acceptance?.tree;
  return before && before !== after
    ? [{ turnId: turn.id, before, after, files: [], kept: [] }]
    : [];
}

/** Other turns' work since the todo's check last gave a verified pass. */
export function workBeforeTodo(
  { todos }: State,
  goal: Goal,
  todo: Todo,
  turns: readonly TurnView[],
): TurnWork[] {
  const lastProof = turns.findLastIndex(({ todo_id, outcome }) => {
    const other = todos.get(todo_id ?? "");
    const isVerified = outcome === "completed" && proofOf(other)?.kind === "verified";
    return isVerified && other?.goalId === goal.id && other.check === todo.check;
  });
  const others = turns.slice(lastProof + 1).filter(({ todo_id }) => todo_id !== todo.id);
  return settledWork(goal, others, accepted(goal)).slice(-MAX_INHERITED_TURNS);
}

/** Less what the owner has accepted, and what the doubts of its todos are about to show them. */
export function workOnGoal(goal: Goal, turns: readonly TurnView[]): TurnWork[] {
  const shown = goal.doubts.filter(
    ({ status, todoIds }) => status === "accepted" || todoIds.length > 0,
  );
  return settledWork(goal, turns, shown);
}

/**
 * What other goals have lately done in the checkout that they share with this one: all of it since
 * they were last done, and since this goal's work began.
 */
export function workOfOtherGoals(
  { goals }: State,
  goal: Goal,
  latest: readonly TurnView[],
  shown: readonly Doubt[],
): TurnWork[] {
  const own = latest.find((turn) => turn.goal_id === goal.id && isSinceDone(goal, turn));
  const began = own ? turnNumber(own.turn_id) : Infinity;
  const settled = [...shown, ...[...goals.values()].flatMap(accepted)];
  return latest
    .flatMap((turn) => {
      const other = goals.get(turn.goal_id);
      if (!other || other.id === goal.id || turn.working_tree !== CHECKOUT) return [];
      const isPending = !other.archived && isSinceDone(other, turn);
      return isPending || turnNumber(turn.turn_id) > began ? workIn(turn, settled) : [];
    })
    .slice(-MAX_INHERITED_TURNS);
}

function accepted({ doubts }: Goal): Doubt[] {
  return doubts.filter(({ status }) => status === "accepted");
}

function settledWork(goal: Goal, turns: readonly TurnView[], shown: readonly Doubt[]): TurnWork[] {
  return turns
    .filter((turn) => turn.goal_id === goal.id && isSinceDone(goal, turn))
    .flatMap((turn) => workIn(turn, shown));
}

function isSinceDone({ lastDone }: Goal, turn: TurnView): boolean {
  return turnNumber(turn.turn_id) > (lastDone?.turns ?? 0);
}

function workIn(turn: TurnView, shown: readonly Doubt[]): TurnWork[] {
  const { turn_id: turnId, checkpoints } = turn;
  const files = [...(turn.changed_files ?? []), ...turn.ignored_files];
  if (turn.reverted || !checkpoints || files.length === 0) return [];
  const kept = shown.flatMap((doubt) => (doubt.turnIds?.includes(turnId) && doubt.files) || []);
  return [{ turnId, ...checkpoints, files, kept }];
}

export function turnNumber(turnId: string): number {
  return Number(turnId.slice(1));
}
