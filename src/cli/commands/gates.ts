import { usage } from "../../kernel/refusal";
import { listedGates, ofGoal } from "../../kernel/state";
import { oneLine } from "../../kernel/text";
import { gateView } from "../../kernel/views/gate";
import { performing } from "../call";
import { gateLines, revertLines } from "../render";
import { listReply } from "../reply";
import type { ArgumentSpec, CommandSpec } from "../spec";
import { diffCommand } from "./diff";

const GATE_ARGUMENT: ArgumentSpec = {
  key: "gate_id",
  help: "a gate's id, unless only one is open",
  optional: true,
};
const NOTE = { help: "goes into the next packet" };

export const gateCommands: CommandSpec[] = [
  {
    name: "gate open",
    summary: "Ask the owner. It blocks the named todos, or else the whole goal",
    examples: [
      'gate open "Which database?" --blocks T3 --option Postgres --option SQLite',
      'gate open "Push the fix?" --action "git push -u origin HEAD" --blocks T4',
    ],
    arguments: [{ key: "question", help: "one concrete question" }],
    options: {
      "--blocks <todo>": { help: "a todo that waits for the answer", type: "ids" },
      "--option <text>": { help: "a choice to offer", type: "list", key: "options" },
      "--reminder": { help: "block nothing" },
      "--action <command>": { help: "a command, such as a push, that LoopX runs once if approved" },
    },
    run: performing("askOwner"),
  },
  {
    name: "gate list",
    summary: "List the open gates",
    examples: ["gate list", "gate list --all"],
    options: { "--all": { help: "include decided and withdrawn gates" } },
    run(call) {
      const { state } = call.current();
      const shown = call.goalId ? [...state.gates.values()] : listedGates(state);
      const open = new Map(shown.map((gate) => [gate.id, gateView(state, gate)]));
      const listed = call.input.all
        ? new Map([...call.history({ parts: ["gates"] }).gates, ...open])
        : open;
      const gates = call.ofGoal(listed.values());
      return listReply("gates", gates, (all) => all.flatMap(gateLines), "No gate is open.");
    },
  },
  {
    name: "gate approve",
    summary: "Say yes, with a choice or a note",
    examples: ["gate approve", 'gate approve G2 --choice Postgres --note "Version 16"'],
    arguments: [GATE_ARGUMENT],
    options: {
      "--choice <text>": { help: "one of its options, or its number" },
      "--note <text>": NOTE,
      "--prefix": { help: "also allow its test commands with any further arguments" },
      "--always": { help: "at a change gate, never ask about those paths again" },
    },
    async run(call) {
      const receipt = await call.perform("approveGate", call.input);
      // An approval can open the next gate, as a sign-off opens the merge.
      const [next] = ofGoal(call.current().state.gates, receipt.goal_id ?? "");
      const asks = next ? [`Next, ${next.id} asks: ${oneLine(next.question)}`] : [];
      return { json: receipt, lines: () => [receipt.message, ...asks] };
    },
  },
  {
    name: "gate reject",
    summary: "Say no. `gate list` and --dry-run show first what that undoes",
    examples: ['gate reject G2 --note "Keep the old schema"', "gate reject G2 --drop --dry-run"],
    arguments: [GATE_ARGUMENT],
    options: {
      "--note <text>": NOTE,
      "--drop": { help: "at a question, also cancel the todos that it blocks" },
      "--go-on": { help: "at a question, let those todos run (the default if an agent asked)" },
      "--dry-run": { help: "only say what it would do" },
    },
    async run(call) {
      const { go_on, ...input } = call.input;
      if (go_on && input.drop) throw usage("Give --drop or --go-on, not both.");
      const receipt = await call.perform("rejectGate", go_on ? { ...input, drop: false } : input);
      return { json: receipt, lines: () => revertLines(receipt) };
    },
  },
  diffCommand("gate", "what a gate asks about", "G2", { key: "gate_id", help: "a gate's id" }),
];
