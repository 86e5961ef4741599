import type { Context, Todo } from "../../kernel/model";
import { aheadInSequence } from "../../kernel/rules/sequence";
import { getGoal, getTodo, ofGoal, resolveGoal } from "../../kernel/state";
import type { TodoWithStaleness } from "../../kernel/views/proof";
import type { Call } from "../call";
import { performing } from "../call";
import { listReply } from "../reply";
import { type CommandSpec, TODO_ARGUMENT } from "../spec";
import { diffCommand } from "./diff";

const STATUSES = ["open", "blocked", "deferred", "done", "superseded", "cancelled"] as const;
const PRIORITY = { help: "P0 (first) to P4 (default: P2)" };
const AFTER = { help: "a todo that must be done first", type: "ids" } as const;
const CHECK = { help: "a command that proves it is done" };
const SCOPE = { help: "where the agent may work without your review", type: "list" } as const;

export const todoCommands: CommandSpec[] = [
  {
    name: "todo add",
    summary: "Add a todo",
    examples: [
      'todo add "Port the users route" --check "npm test"',
      'todo add "Update the docs" --after T1 --priority P3',
      'todo add "Build a log parser" --check "npm test" --blocks T1',
    ],
    arguments: [{ key: "text", help: "one turn's worth of work" }],
    options: {
      "--priority <level>": PRIORITY,
      "--after <todo>": AFTER,
      "--check <command>": CHECK,
      "--scope <glob>": SCOPE,
      "--blocks <todo>": { help: "a todo that must wait for this one", type: "ids" },
      "--must-fail": { help: "it is done when its check fails, which reproduces a bug" },
      "--must-change <on|off>": {
        help: "an agent has to change a file; on with --must-fail",
        type: "on-off",
      },
      "--protects <glob>": { help: "with --must-fail: protected once it is done", type: "list" },
      "--action <command>": { help: "no agent's work: LoopX runs this once you approve" },
      "--repeats": { help: "the action is owed again whenever the goal's branch has moved" },
    },
    run: performing("addTodo"),
  },
  {
    name: "todo list",
    summary: "List the todos, closed ones included",
    examples: ["todo list", "todo list --status open"],
    options: {
      "--status <status>": { help: "open, blocked, deferred, done, superseded or cancelled" },
    },
    async run(call) {
      const context = call.current();
      const status = call.oneOf("status", STATUSES);
      const { state } = context;
      const all = call.goalId
        ? ofGoal(state.todos, getGoal(state, call.goalId).id)
        : state.todos.values();
      const listed = all.filter((todo) => !status || todo.status === status);
      const todos = listed.map(await viewerOf(call, context, listed));
      const { todoTable } = await import("../render");
      return listReply("todos", todos, todoTable, "No todos.");
    },
  },
  {
    name: "todo show",
    summary: "Show a todo with its evidence",
    examples: ["todo show T3"],
    arguments: [TODO_ARGUMENT],
    async run(call) {
      const context = call.current();
      const stored = getTodo(context.state, call.id("todo_id") ?? "");
      const todo = (await viewerOf(call, context, [stored]))(stored);
      resolveGoal(context.state, call.actor, call.globals.goalId, todo.todo_id);
      const { todoLines } = await import("../render");
      const { evidence } = call.store.history({ parts: ["evidence"], about: [todo.todo_id] });
      return {
        json: { todo_id: todo.todo_id, todo, evidence },
        lines: () => todoLines(todo, evidence),
      };
    },
  },
  {
    name: "todo claim",
    summary: "Take a todo. An agent's claim needs should-run, and opens a turn",
    examples: ["todo claim T3", "todo claim T3 --agent-id reviewer"],
    arguments: [TODO_ARGUMENT],
    run: performing("claimTodo"),
  },
  {
    name: "todo complete",
    summary: "Report a todo complete. LoopX runs its check",
    examples: ['todo complete T3 --evidence "Ported the route; 14 tests pass"'],
    arguments: [TODO_ARGUMENT],
    options: {
      "--evidence <text>": { help: "what you did and saw", required: true },
      "--message <text>": { help: "its commit message, in the repository's style" },
    },
    run: performing("completeTodo"),
  },
  {
    name: "todo update",
    summary: "Change a todo, or set it aside. A list that you give replaces the old one",
    examples: [
      "todo update T3 --priority P0 --after T1,T2",
      'todo update T3 --status blocked --reason "Needs the staging key"',
      "todo update T3 --status deferred --for 2h",
    ],
    arguments: [TODO_ARGUMENT],
    options: {
      "--text <text>": { help: "the new wording" },
      "--details <text>": { help: "what its agent needs to know", clear: "remove its details" },
      "--priority <level>": PRIORITY,
      "--after <todo>": { ...AFTER, clear: "remove its dependencies" },
      "--check <command>": { ...CHECK, clear: "remove its check" },
      "--scope <glob>": { ...SCOPE, clear: "remove its scope" },
      "--status <status>": { help: "open, blocked or deferred" },
      "--reason <text>": { help: "why it is set aside" },
      "--for <time>": { help: "how long to defer it" },
    },
    run: performing("updateTodo"),
  },
  {
    name: "todo move",
    summary: "Change the order in which todos run",
    examples: ["todo move T5 --before T2", "todo move T2"],
    arguments: [TODO_ARGUMENT],
    options: {
      "--before <todo>": { help: "whose place and priority it takes; without it, it goes last" },
      "--after <todo>": { help: "the same, but just behind that todo" },
    },
    run: performing("moveTodo"),
  },
  {
    name: "todo release",
    summary: "Give up a claim or a reservation",
    examples: ['todo release T3 --note "The parser is done; the printer is not"'],
    arguments: [TODO_ARGUMENT],
    options: { "--note <text>": { help: "for whoever takes it next" } },
    run: performing("releaseTodo"),
  },
  {
    name: "todo supersede",
    summary: "Replace a todo with one or more others, which inherit its check and gates",
    examples: [
      'todo supersede T3 "Port the reads" "Port the writes" --reason "Too big for a turn"',
    ],
    arguments: [TODO_ARGUMENT, { key: "text", help: "each new todo", repeats: true }],
    options: { "--reason <text>": { help: "why" } },
    run: performing("supersedeTodo"),
  },
  {
    name: "todo cancel",
    summary: "Drop a todo",
    examples: ['todo cancel T3 --reason "No longer needed"'],
    arguments: [TODO_ARGUMENT],
    options: { "--reason <text>": { help: "why" } },
    run: performing("cancelTodo"),
  },
  {
    name: "todo reopen",
    summary: "Open a done, cancelled, set-aside or stalled todo again",
    examples: ['todo reopen T3 --note "The empty case is still wrong"'],
    arguments: [TODO_ARGUMENT],
    options: { "--note <text>": { help: "for whoever takes it next" } },
    run: performing("reopenTodo"),
  },
  {
    name: "handoff",
    summary: "Pass a todo to another agent, and reserve it for them",
    examples: ['handoff T3 --to claude --note "The parser is done" --next "Write the printer"'],
    arguments: [TODO_ARGUMENT],
    options: {
      "--to <agent>": { help: "a harness's name, or any agent id", required: true },
      "--note <text>": { help: "what was done", required: true },
      "--next <text>": { help: "what comes next" },
    },
    run: performing("handOff"),
  },
  diffCommand("todo", "what a todo's turns changed", "T3", TODO_ARGUMENT),
];

async function viewerOf(
  call: Call,
  context: Context,
  todos: readonly Todo[],
): Promise<(todo: Todo) => TodoWithStaleness> {
  const stale = await (await import("../../app/stale-evidence")).staleEvidence(call, todos);
  const { todoView } = await import("../../kernel/views/todo");
  const aheadOf = aheadInSequence(context.state);
  return (todo) => ({ ...todoView(context, todo, aheadOf), stale_files: stale.get(todo.id) ?? [] });
}
