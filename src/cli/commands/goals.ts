import { usage } from "../../kernel/refusal";
import { listedGoals, resolveGoal } from "../../kernel/state";
import { oneLine } from "../../kernel/text";
import { goalView } from "../../kernel/views/goal";
import { type Call, performing } from "../call";
import { confirm } from "../confirm";
import { EXIT } from "../exit-codes";
import { table } from "../print";
import { goalLines } from "../render";
import { patchLines } from "../render-changes";
import { listReply, replyOf } from "../reply";
import { settingOptions } from "../setting-options";
import type { ArgumentSpec, CommandSpec } from "../spec";
import { diffCommand } from "./diff";
import { addGoalFromPlan, isPlanOption, PLAN_OPTIONS } from "./interop";
import { addGoalFromPlaybook, PLAYBOOK_OPTIONS } from "./playbooks";

const GOAL_ARGUMENT: ArgumentSpec = { key: "goal", help: "a goal's id", optional: true };

/** The input of a command whose argument is a goal. */
function aboutGoal(call: Call): object {
  const { goal: _, ...input } = call.input;
  return { ...input, goal_id: namedGoal(call) };
}

function namedGoal(call: Call): string | undefined {
  const named = call.text("goal");
  if (named !== undefined && named !== (call.globals.goalId ?? named)) {
    throw usage("Two goals are named, one of them with --goal-id.");
  }
  return named ?? call.goalId;
}

export const goalCommands: CommandSpec[] = [
  {
    name: "goal add",
    summary: "Add a goal. With no todos, its first turn plans them",
    examples: [
      'goal add "Move the API to v2"',
      'goal add "Fix the flaky suite" --accept-command "npm test" --protect "test/**"',
      'goal add "Upgrade React" --branch head --setup "npm ci"',
      "goal add --playbook fix-issue --answer issue=42",
      "goal add --from PLAN.md --dry-run",
    ],
    arguments: [{ key: "objective", help: "what should be true when it is done", optional: true }],
    options: {
      "--branch <from>": { help: "work on its own branch, started from: head or uncommitted" },
      ...PLAYBOOK_OPTIONS,
      ...PLAN_OPTIONS,
      ...settingOptions({ clearsLists: false }),
    },
    async run(call) {
      if ("playbook" in call.input || "answers" in call.input) return addGoalFromPlaybook(call);
      if (Object.keys(call.input).some(isPlanOption)) return addGoalFromPlan(call);
      if (!("objective" in call.input)) throw usage("The objective is missing.");
      if (/^\S+\.(md|markdown)$/i.test(String(call.input.objective)))
        throw usage("That objective is a file name. To read a plan from it, put --from before it.");
      return replyOf(
        await call.perform("addGoal", { ...call.input, goal_id: call.globals.goalId }),
      );
    },
  },
  {
    name: "goal list",
    summary: "List the goals",
    examples: ["goal list", "goal list --all"],
    options: { "--all": { help: "include archived goals" } },
    run(call) {
      const context = call.current();
      const listed = call.input.all
        ? [...context.state.goals.values()]
        : listedGoals(context.state);
      const goals = listed.map((goal) => goalView(context, goal, call.actor));
      const rows = goals.map((goal) => [
        goal.goal_id,
        goal.archived ? "archived" : goal.status,
        `${goal.done_todos}/${goal.done_todos + goal.open_todos} done`,
        oneLine(goal.objective),
      ]);
      return listReply("goals", goals, () => table(rows), "There is no goal yet.");
    },
  },
  {
    name: "goal show",
    summary: "Show a goal with its acceptance, notes and settings",
    examples: ["goal show", "goal show api-v2"],
    arguments: [GOAL_ARGUMENT],
    run(call) {
      const context = call.current();
      const goal = goalView(
        context,
        resolveGoal(context.state, call.actor, namedGoal(call)),
        call.actor,
      );
      return { json: { goal_id: goal.goal_id, goal }, lines: () => goalLines(goal) };
    },
  },
  {
    name: "goal edit",
    summary: "Change a goal. A list that you give replaces the old one",
    examples: [
      'goal edit --objective "Move the API to v3"',
      "goal edit --harness claude,codex --web-tools on",
    ],
    arguments: [GOAL_ARGUMENT],
    options: {
      "--objective <text>": { help: "the new objective" },
      ...settingOptions({ clearsLists: true }),
    },
    run: performing("editGoal", aboutGoal),
  },
  {
    name: "goal branch",
    summary: "Move a goal out of your checkout, onto its own branch and worktree",
    examples: ["goal branch", "goal branch --from uncommitted"],
    arguments: [GOAL_ARGUMENT],
    options: {
      "--from <start>": {
        help: "head, or uncommitted (the default once turns have changed files)",
      },
    },
    run: performing("putOnBranch", aboutGoal),
  },
  {
    name: "goal metric",
    summary: "Set the number that a goal improves. A todo with that check is an experiment",
    examples: [
      'goal metric --command "node bench.js" --better lower --target 50',
      "goal metric --target 40",
    ],
    arguments: [GOAL_ARGUMENT],
    options: {
      "--command <command>": { help: "prints the number as its last line" },
      "--better <direction>": { help: "lower or higher" },
      "--target <n>": { help: "the number at which the goal is done", type: "number" },
    },
    run: performing("setMetric", aboutGoal),
  },
  {
    name: "goal include",
    summary: "Commit files that LoopX has held back from a goal's branch",
    examples: ["goal include src/lib/util.js"],
    arguments: [{ key: "paths", help: "as `loopx status` lists them", repeats: true }],
    run: performing("includeFiles"),
  },
  {
    name: "goal merge",
    summary: "Open the gate that merges a goal's branch into yours, before the goal is done",
    examples: ["goal merge"],
    arguments: [GOAL_ARGUMENT],
    options: { "--message <text>": { help: "the message of a squash" } },
    run: performing("askToMerge", aboutGoal),
  },
  {
    name: "goal commit",
    summary:
      "Commit the finished todos of a goal that works in your checkout, without your own edits",
    examples: ["goal commit", "goal commit --yes --without notes.md"],
    arguments: [GOAL_ARGUMENT],
    options: {
      "--yes": { help: "you have seen the diff; do it" },
      "--dry-run": { help: "only show the diff" },
      "--without <path>": { help: "a file or folder to leave uncommitted", type: "list" },
      "--message <text>": { help: "make one commit, with this message" },
    },
    async run(call) {
      const { yes, goal: _, ...given } = call.input;
      const input = { ...given, goal_id: namedGoal(call) };
      if (!yes || given.dry_run) {
        const preview = await call.perform("commitWork", { ...input, dry_run: true });
        const lines = [...patchLines(preview.patch ?? ""), preview.message];
        if (given.dry_run) return { json: preview, lines: () => lines };
        await confirm(call, preview, lines, {
          question: "Commit?",
          ifNot: "Nothing was committed.",
        });
      }
      return replyOf(await call.perform("commitWork", input));
    },
  },
  {
    name: "goal check-hooks",
    summary: "Run your pre-commit hook on all that a goal's branch changes",
    examples: ["goal check-hooks"],
    arguments: [GOAL_ARGUMENT],
    async run(call) {
      const { checkHooks } = await import("../../app/commit-work");
      const { passed, output } = await checkHooks(call, namedGoal(call));
      return {
        json: { passed, output },
        lines: () => output.trimEnd().split("\n"),
        exitCode: passed ? 0 : EXIT.failure,
      };
    },
  },
  {
    name: "goal pause",
    summary: "Start no more turns or probes for a goal",
    examples: ["goal pause"],
    arguments: [GOAL_ARGUMENT],
    run: performing("pauseGoal", aboutGoal),
  },
  {
    name: "goal resume",
    summary: "Let a paused goal run again, or go on with the branch that you have switched to",
    examples: ["goal resume"],
    arguments: [GOAL_ARGUMENT],
    run: performing("resumeGoal", aboutGoal),
  },
  {
    name: "goal archive",
    summary: "Pause a goal and leave it out of every list. Nothing is deleted",
    examples: ["goal archive api-v2"],
    arguments: [GOAL_ARGUMENT],
    run: performing("archiveGoal", aboutGoal),
  },
  {
    name: "goal unarchive",
    summary: "List an archived goal again",
    examples: ["goal unarchive api-v2"],
    arguments: [GOAL_ARGUMENT],
    run: performing("unarchiveGoal", aboutGoal),
  },
  diffCommand(
    "goal",
    "all that a goal has changed",
    "",
    GOAL_ARGUMENT,
    (call) => resolveGoal(call.context().state, call.actor, namedGoal(call)).id,
  ),
];
