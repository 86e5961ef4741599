import type { State } from "./model";
import { Refusal } from "./refusal";
import { listSome } from "./text";

// An imported goal answers to the ids that Python LoopX gave its todos.

const ID_KEYS = /^(todo_id|gate_id|monitor_id|todoId|after|before|blocks|invalidates|retire|keep)$/;

/** Our id for one of theirs. Any other id is given back as it is. */
export function unalias(state: State, id: string, goalId?: string): string {
  if (!/^todo_/i.test(id)) return id;
  const matches = [...state.goals.values()].flatMap((goal) => {
    const ours = goal.id === (goalId ?? goal.id) && goal.origin?.aliases[id.toLowerCase()];
    return ours ? { goalId: goal.id, ours } : [];
  });
  if (matches.length <= 1) return matches[0]?.ours ?? id.toLowerCase();
  const goals = listSome(matches.map((match) => match.goalId));
  const message = `Several goals have a ${id.toLowerCase()}: ${goals}.`;
  throw new Refusal("goal_required", message, "Name one with --goal-id.");
}

/** An operation's input, with every id in it made one of ours. */
export function withoutAliases<Input>(state: State, input: Input, ownGoalId?: string): Input {
  if (![...state.goals.values()].some(({ origin }) => origin)) return input;
  const goalId = (input as { goal_id?: string }).goal_id ?? ownGoalId;
  const resolve = (value: unknown, key: string): unknown => {
    if (typeof value === "string") return ID_KEYS.test(key) ? unalias(state, value, goalId) : value;
    if (Array.isArray(value)) return value.map((item) => resolve(item, key));
    if (!(value instanceof Object)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [name, resolve(item, name)]),
    );
  };
  return resolve(input, "") as Input;
}
