import { HOUR_MS } from "../duration";
import type * as events from "../events";
import { MAX_WINDOW_HOURS } from "../limits";
import type { State, Turn, TurnStart } from "../model";
import { getTurn, todoIdOf } from "../state";

import { type Folds, patchGoal, setTick, takeId } from "./fold";
import { addAuthor, addChanges } from "./todos";

export const TURN_FOLDS: Folds<events.TurnEvent> = {
  turn_started: (state, { turn }, at) => {
    takeId(state, "R", turn.id);
    const others = [...state.turns.values()].filter(
      (each) => each.workingTree === turn.workingTree,
    );
    const todosOf = (turns: readonly TurnStart[]): string[] =>
      turns.flatMap((each) => todoIdOf(each) ?? []);
    for (const { id, alongside = [] } of others)
      patchTurn(state, id, { alongside: [...alongside, ...todosOf([turn])] });
    const start = { startedAt: at, startedSeq: state.seq, notesBefore: state.counters.N };
    state.turns.set(turn.id, { ...turn, ...start, marks: [], alongside: todosOf(others) });
    const lastObserved = turn.subject.kind === "monitor";
    patchGoal(state, turn.goalId, () => ({ lastServedSeq: state.seq, lastObserved }));
    if (!turn.runner)
      setTick(state, turn.goalId, { agentId: turn.agentId, isOpen: true, key: null });
  },
  turn_renewed: (state, { turnId, expiresAt }) => patchTurn(state, turnId, { expiresAt }),
  turn_changes_seen: (state, { turnId, changes }) => patchTurn(state, turnId, { changes }),
  turn_steered: (state, { turnId, steering }) => patchTurn(state, turnId, { steering }),
  turn_marked: (state, { turnId, mark }) =>
    patchTurn(state, turnId, { marks: [...getTurn(state, turnId).marks, mark] }),
  turn_settled: (state, { turnId, result, spent }, at) => {
    const { activeMs, silentMs, tokens, usd, estimated, changes } = result;
    const { goalId, startedAt, subject } = getTurn(state, turnId);
    if (subject.kind === "todo" && changes) addChanges(state, subject.todoId, changes);
    if (subject.kind === "todo" && changes?.count)
      addAuthor(state, subject.todoId, getTurn(state, turnId).agentId);
    state.turns.delete(turnId);
    if (spent === "nothing") return;
    const oldest = at - MAX_WINDOW_HOURS * HOUR_MS;
    patchGoal(state, goalId, (goal) => ({
      spending: [
        ...goal.spending.filter((spend) => spend.startedAt > oldest),
        {
          startedAt,
          slot: spent === "slot",
          activeMs,
          ...(silentMs && { silentMs }),
          tokens,
          usd,
          ...(estimated && { estimated }),
        },
      ],
    }));
  },
};

function patchTurn(state: State, id: string, changes: Partial<Turn>): void {
  state.turns.set(id, { ...getTurn(state, id), ...changes });
}
