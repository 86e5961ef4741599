import { existsSync } from "node:fs";
import { getGoal, unknownId } from "../../kernel/state";
import { turnLines, turnTable } from "../render";
import type { CommandSpec } from "../spec";

export const turnCommands: CommandSpec[] = [
  {
    name: "turn list",
    summary: "List the turns, oldest first",
    examples: ["turn list"],
    run(call) {
      const goalId = call.goalId && getGoal(call.context().state, call.goalId).id;
      const all = [...call.workspace().history().turns.values()];
      const turns = all.filter(({ goal_id }) => !goalId || goal_id === goalId);
      return {
        json: { turns },
        lines: () => (turns.length > 0 ? turnTable(turns) : ["No turns yet."]),
      };
    },
  },
  {
    name: "turn show",
    summary: "Show a turn's outcome, cost, changed files and denied calls",
    examples: ["turn show R4", "turn show"],
    arguments: [{ key: "turn_id", help: "a turn's id; the latest by default", optional: true }],
    run(call) {
      const { turns } = call.workspace().history();
      const id = call.id("turn_id") ?? [...turns.keys()].at(-1) ?? "yet";
      const turn = turns.get(id);
      if (!turn) throw unknownId("turn", id);
      const path = call.workspace().turnFile(id, "log");
      const log = existsSync(path) ? path : null;
      return { json: { turn_id: id, turn, log }, lines: () => turnLines(turn, log) };
    },
  },
];
