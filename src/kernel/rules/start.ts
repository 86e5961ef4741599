import type { Draft } from "../draft";
import { UNSEEN_RUNNER_GRACE_MS } from "../limits";
import type { Runner, Turn, TurnStart } from "../model";
import { getGoal, getTodo, getTurn, todoIdOf } from "../state";
import { refusalToRun } from "../views/decision";
import { shouldRun } from "./should-run";

export interface LaunchOrder {
  readonly goalId: string;
  readonly todoId?: string;
  readonly harness: string;
  readonly agentId: string;
  readonly runner: Runner;
  readonly limitMs: number;
}

/** The only way to a launched turn: should-run is asked in the commit that records it. */
export function launchTurn(draft: Draft, order: LaunchOrder): Turn {
  const { goalId, todoId, harness, agentId, runner, limitMs } = order;
  const decision = shouldRun(draft, { goalId, todoId, harness, agentId });
  if (!decision.subject) throw refusalToRun(draft, decision);
  const { checkMs } = getGoal(draft.state, goalId).limits;
  const expiresAt = draft.now + limitMs + checkMs + UNSEEN_RUNNER_GRACE_MS;
  return openTurn(draft, {
    goalId,
    subject: decision.subject,
    agentId,
    harness,
    runner,
    expiresAt,
  });
}

export function openTurn(draft: Draft, fields: Omit<TurnStart, "id">): Turn {
  const id = draft.nextId("R");
  draft.emit({ type: "turn_started", turn: { id, ...fields } });
  const todoId = todoIdOf(fields);
  if (todoId !== null) {
    // Only a deferral whose time is up lets a todo that is not open get this far.
    if (getTodo(draft.state, todoId).status !== "open") {
      draft.emit({ type: "todo_status_set", todoId, status: "open" });
    }
    draft.emit({ type: "todo_claimed", todoId, by: fields.agentId });
  }
  return getTurn(draft.state, id);
}
