import * as z from "zod/mini";
import type { Draft } from "../draft";
import type { Goal, State } from "../model";
import { settleTurn } from "../rules/settle";
import { shouldRun } from "../rules/should-run";
import { openSelfDrivenTurn } from "../rules/start";
import { getGoal } from "../state";
import { refusalToRun } from "../views/decision";
import { packetFor } from "../views/packet";
import * as field from "./fields";
import { addGoal } from "./goals";
import { operation } from "./operation";

// What an agent needs when the user has started it in its own interface.

/** The goal that the words after `/loopx` name. Of two with one objective, the later is meant. */
export function goalForTask({ goals }: State, task: string): Goal | undefined {
  return goals.get(task) ?? [...goals.values()].findLast(({ objective }) => objective === task);
}

export const startGoal = operation({
  input: z.strictObject({ goal_id: field.goalId, objective: field.text }),
  rule(draft, { goal_id, objective }) {
    const known = goalForTask(draft.state, goal_id ?? objective);
    if (known) return { message: `Resuming ${known.id}.`, goal_id: known.id, is_new: false };
    const { goal_id: id } = addGoal.ruleFor({ goal_id, objective })(draft);
    const message = `Started goal ${id}. Read the project, send its plan with the replan tool, and stop: the owner reviews it before any work.`;
    return { message, goal_id: id, is_new: true };
  },
});

/**
 * Opens a self-driven turn on whatever should-run selects. A scheduled prompt starts with this, so
 * that it counts against the quota even if its agent never claims or writes back.
 */
export const beginTick = operation({
  input: z.strictObject({ goal_id: field.goalId }),
  rule(draft, { goal_id }) {
    const agentId = draft.actorName;
    const decision = shouldRun(draft, { goalId: goal_id, agentId });
    const { goalId, subject } = decision;
    if (!subject) throw refusalToRun(draft, decision);
    const turn = openSelfDrivenTurn(draft, goalId, subject, agentId);
    const packet = packetFor(draft, getGoal(draft.state, goalId), subject, "interactive");
    const folder = draft.machine.folderOf(turn.workingTree);
    const message = `Turn ${turn.id} is yours, and ends with your reply. Work in ${folder}.`;
    return { message, turn_id: turn.id, goal_id: goalId, packet };
  },
});

/** Not an `operation`, which would count as the agent's own write-back. */
export const endTick = {
  ruleFor: (turnId: unknown) => (draft: Draft) => {
    const turn = draft.ownTurns().find(({ id }) => id === turnId);
    const detail = "Its reply ended with the turn still open.";
    if (turn) settleTurn(draft, turn.id, { ending: "exited", detail });
    return { message: detail };
  },
};
