import { listedGoals } from "../../kernel/state";
import { type DoubtView, doubtView } from "../../kernel/views/doubt";
import { performing } from "../call";
import type { Line } from "../print";
import { doubtLines } from "../render-changes";
import { listReply } from "../reply";
import type { ArgumentSpec, CommandSpec } from "../spec";
import { diffCommand } from "./diff";

const DOUBT_ARGUMENT: ArgumentSpec = { key: "doubt_id", help: "a doubt's id, such as D1" };

export const doubtCommands: CommandSpec[] = [
  {
    name: "doubt list",
    summary: "List the passes that may prove nothing, each with its diff",
    examples: ["doubt list", "doubt list --all"],
    options: { "--all": { help: "include those that you have accepted" } },
    run(call) {
      const { state } = call.current();
      const goals = call.globals.goalId ? [...state.goals.values()] : listedGoals(state);
      const all = goals.flatMap(({ id, doubts }) => doubts.map((doubt) => doubtView(id, doubt)));
      const doubts = call.ofGoal(all).filter(({ status }) => call.input.all || status === "open");
      const lines = (some: readonly DoubtView[]): Line[] => some.flatMap(doubtLines).slice(1);
      return listReply("doubts", doubts, lines, "No doubt is open.");
    },
  },
  {
    name: "doubt accept",
    summary: "Say that the change was right. Its todo stays claimed",
    examples: ["doubt accept D1"],
    arguments: [DOUBT_ARGUMENT],
    run: performing("acceptDoubt"),
  },
  {
    name: "doubt send-back",
    summary: "Open its todo again, and tell the next agent why",
    examples: [
      "doubt send-back D1",
      'doubt send-back D1 --note "Keep the test, and mend the code"',
    ],
    arguments: [DOUBT_ARGUMENT],
    options: { "--note <text>": { help: "goes into the next packet" } },
    run: performing("sendBackDoubt"),
  },
  diffCommand("doubt", "the changes to judges that a doubt is about", "D1", DOUBT_ARGUMENT),
];
