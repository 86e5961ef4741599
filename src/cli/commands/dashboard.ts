import { replyOf } from "../call";
import type { CommandSpec } from "../spec";

export const dashboardCommands: CommandSpec[] = [
  {
    name: "dashboard",
    summary: "Open the board in the editor",
    examples: ["dashboard", "dashboard --goal-id api-v2 --editor cursor"],
    options: {
      "--editor <program>": {
        help: "what to start if none is open (default: code, cursor or codium)",
      },
    },
    async run(call) {
      const { openBoard } = await import("../open-board");
      return replyOf(await openBoard(call));
    },
  },
];
