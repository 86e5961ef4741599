import * as z from "zod/mini";
import { Refusal } from "../refusal";
import { ofGoal } from "../state";
import * as field from "./fields";
import { goalFor, operation } from "./operation";

const input = z.strictObject({ goal_id: field.goalId });

/** Nothing is deleted, so this is also the way to be rid of a goal that was a mistake. */
export const archiveGoal = operation({
  ownerOnly: "archive a goal",
  input,
  rule(draft, { goal_id }) {
    const { id: goalId, status } = goalFor(draft, goal_id);
    const [turn] = ofGoal(draft.state.turns, goalId);
    if (turn) {
      const next = "Wait for it, or end it with `loopx stop` or `loopx todo release`.";
      throw new Refusal("tree_busy", `Turn ${turn.id} of ${goalId} is running.`, next);
    }
    if (status === "active") draft.emit({ type: "goal_status_set", goalId, status: "paused" });
    draft.emit({ type: "goal_edited", goalId, changes: { archived: true } });
    const message = `Archived goal ${goalId}. \`loopx goal unarchive ${goalId}\` brings it back.`;
    return { message, goal_id: goalId };
  },
});

export const unarchiveGoal = operation({
  ownerOnly: "unarchive a goal",
  input,
  rule(draft, { goal_id }) {
    const { id: goalId, status } = goalFor(draft, goal_id);
    draft.emit({ type: "goal_edited", goalId, changes: { archived: false } });
    return { message: `Goal ${goalId} is listed again, and is ${status}.`, goal_id: goalId };
  },
});
