import type * as events from "../events";
import { KEPT_TICKS } from "../limits";
import type { Goal, IdPrefix, State, Tick, Todo } from "../model";
import { getGoal, getTodo } from "../state";

export type Fold<E> = (state: State, event: E, at: number) => unknown;
export type Folds<E extends events.Event> = { [T in E["type"]]: Fold<Extract<E, { type: T }>> };

/** Ids name files too, so one that LoopX would not have given out is refused. */
export function takeId(state: State, prefix: IdPrefix, id: string): void {
  state.counters[prefix] += 1;
  if (id !== `${prefix}${state.counters[prefix]}`) throw new Error(`id ${id} is out of sequence`);
}

export function patchGoal(state: State, id: string, changes: (goal: Goal) => Partial<Goal>): void {
  const goal = getGoal(state, id);
  state.goals.set(id, { ...goal, ...changes(goal) });
}

export function setTick(state: State, goalId: string, tick: Tick): void {
  patchGoal(state, goalId, ({ ticks = [] }) => ({
    ticks: [...ticks.filter(({ agentId }) => agentId !== tick.agentId), tick].slice(-KEPT_TICKS),
  }));
}

export function patchTodo(state: State, id: string, changes: Partial<Todo>): void {
  state.todos.set({ ...getTodo(state, id), ...changes });
}
