import { readFileSync } from "node:fs";
import { upToDate } from "../../kernel/decide";
import { Refusal } from "../../kernel/refusal";
import { getGoal } from "../../kernel/state";
import { reviewPacket } from "../../kernel/views/packet";
import { evidenceLine } from "../render";
import type { CommandSpec } from "../spec";

export const memoryCommands: CommandSpec[] = [
  {
    name: "review-packet",
    summary: "Print the packet that the next turn would get",
    examples: ["review-packet", "review-packet --todo-id T3 --full"],
    options: {
      "--todo-id <todo>": { help: "this todo's packet" },
      "--full": { help: "ignore the 8 KB limit" },
    },
    run(call) {
      const request = {
        goalId: call.goalId,
        todoId: call.id("todo_id"),
        full: call.input.full === true,
      };
      const packet = reviewPacket(upToDate(call.context(), call.actor), call.actor, request, "cli");
      return { json: { packet }, lines: () => [packet.trimEnd()] };
    },
  },
  {
    name: "note",
    summary: "Leave a note that every later packet carries",
    examples: [
      'note "The tests need Docker running"',
      'note "Keep the old name" --todo-id T3',
      "note --remove N2",
    ],
    arguments: [{ key: "text", help: "what to remember", optional: true }],
    options: {
      "--todo-id <todo>": { help: "for this todo alone" },
      "--replace <note>": { help: "reword this note" },
      "--remove <note>": { help: "remove this note" },
    },
    run: (call) =>
      "remove" in call.input
        ? call.perform("removeNote", { note_id: call.input.remove })
        : call.perform("addNote"),
  },
  {
    name: "evidence add",
    summary: "Record something seen, as a claim",
    examples: ['evidence add "The v1 API shuts down in May" --invalidates T4'],
    arguments: [{ key: "text", help: "what was seen" }],
    options: {
      "--todo-id <todo>": { help: "the todo that it is about" },
      "--invalidates <todo>": {
        help: "a todo that no longer holds; a replan is owed",
        type: "ids",
      },
      "--invalidates-plan": { help: "an assumption no longer holds; a replan is owed" },
    },
    run: (call) => call.perform("addClaimedEvidence"),
  },
  {
    name: "evidence list",
    summary: "List all evidence, oldest first",
    examples: ["evidence list"],
    run(call) {
      const goalId = call.goalId && getGoal(call.context().state, call.goalId).id;
      const evidence = call
        .workspace()
        .history()
        .evidence.filter(({ goal_id }) => !goalId || goal_id === goalId);
      return {
        json: { evidence },
        lines: () => (evidence.length > 0 ? evidence.map(evidenceLine) : ["No evidence yet."]),
      };
    },
  },
  {
    name: "replan",
    summary: "Change the plan, and say why",
    examples: [
      'replan --reason "E4: v1 is going away" --retire T4 --add "Port the client to v2"',
      'replan --reason "E4 does not affect it" --keep T4',
      'replan --reason "T3 is too big" --file changes.json',
    ],
    options: {
      "--reason <text>": { help: "the evidence behind it (required)" },
      "--add <text>": { help: "a new todo", type: "list" },
      "--retire <todo>": { help: "a todo to drop", type: "ids" },
      "--keep <todo>": { help: "a todo that still holds", type: "ids" },
      "--file <path>": { help: "JSON with add, replace, retire, keep, accept and accept_commands" },
    },
    run(call) {
      const { file: _, add, ...flags } = call.input;
      const path = call.text("file");
      const changes = path === undefined ? {} : readChanges(path);
      const fromFlags = { ...flags, add: (add as string[] | undefined)?.map((text) => ({ text })) };
      for (const [key, value] of Object.entries(fromFlags)) {
        const earlier = changes[key];
        if (value)
          changes[key] =
            Array.isArray(earlier) && Array.isArray(value) ? [...earlier, ...value] : value;
      }
      return call.perform("replan", { goal_id: call.globals.goalId, ...changes });
    },
  },
];

function readChanges(path: string): Record<string, unknown> {
  const bytes = readFileSync(path === "-" ? 0 : path);
  const next = 'Save it as UTF-8 JSON, such as {"add": [{"text": "…", "check": "npm test"}]}.';
  let changes: unknown;
  try {
    changes = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw new Refusal(
      "invalid_input",
      `${path} is not UTF-8 JSON: ${Refusal.from(error).message}`,
      next,
    );
  }
  if (typeof changes === "object" && changes !== null && !Array.isArray(changes))
    return { ...changes };
  throw new Refusal("invalid_input", `${path} must hold one JSON object.`, next);
}
