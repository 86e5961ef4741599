import type { Rule } from "../kernel/decide";
import type { Actor, Turn } from "../kernel/model";
import { reviewingChanges, type SeenChanges } from "../kernel/rules/changes";
import { getGoal, isHandedIn, todoIdOf, turnsOf } from "../kernel/state";
import type { Host } from "../runner/host";
import { orPause, prepareWithoutTries } from "../runner/prepare";

/** A self-driven turn has no runner, so each of its calls takes the checkpoints that one would. */
export async function commitSelfDriven<Result>(
  host: Host,
  actor: Actor,
  rule: Rule<Result>,
): Promise<Result> {
  const { store, trees } = host;
  const looks = new Map<string, SeenChanges | null>();
  const turns = turnsOf(store.context().state, actor);
  for (const turn of turns) looks.set(turn.id, await trees.changesIn(turn));
  const { result, begun } = await store.commit(actor, (draft) => ({
    result: reviewingChanges(rule, looks)(draft),
    begun: draft.ownTurns().filter(({ startedSeq }) => startedSeq === draft.state.seq),
  }));
  const isRunning = ({ id }: Turn): boolean => store.context().state.turns.has(id);
  for (const turn of turns) if (looks.get(turn.id) && !isRunning(turn)) await trees.endTurn(turn);
  // A completion with no claim may have ended its turn at once, which leaves nothing to watch.
  for (const turn of begun.filter(isRunning)) {
    await makeRoomFor(host, turn);
    await orPause(host, turn.goalId, trees.beginTurn(turn), new AbortController().signal);
  }
  return result;
}

async function makeRoomFor(host: Host, turn: Turn): Promise<void> {
  const { state } = host.store.context();
  const todo = state.todos.get(todoIdOf(turn) ?? "");
  // An agent that completes without a claim has its own work there already.
  if (!todo || isHandedIn(todo) || !getGoal(state, turn.goalId).metric) return;
  await prepareWithoutTries(host, { ...turn, todoId: todo.id }, new AbortController().signal);
}
