import { upToDate } from "../../kernel/decide";
import { Refusal } from "../../kernel/refusal";
import { resolveGoal } from "../../kernel/state";
import {
  askShouldRun,
  type DecisionView,
  isUnhealthy,
  unhealthyView,
} from "../../kernel/views/decision";
import { quotaView } from "../../kernel/views/quota";
import type { Call } from "../call";
import { decisionLines, quotaReport } from "../render";
import { interruption } from "../signals";
import { type CommandSpec, EXIT, type Reply } from "../spec";

const SHOULD_RUN_OPTIONS = {
  "--harness <name>": { help: "answer for this harness, which may be backing off" },
  "--exit-code": { help: "exit with 3 when the answer is no" },
};

const NO_CEILING = { type: "number", clear: "remove that ceiling" } as const;

export const quotaCommands: CommandSpec[] = [
  {
    name: "quota should-run",
    summary: "Answer whether an agent should run now, and on what. Writes nothing",
    examples: ["quota should-run", "quota should-run --agent-id codex --exit-code --format json"],
    options: SHOULD_RUN_OPTIONS,
    run: (call) => answer(call),
  },
  {
    name: "tick",
    summary: "Run the checks, monitors and acceptance that are due, then answer should-run",
    examples: ["tick", "tick --exit-code && my-agent"],
    options: SHOULD_RUN_OPTIONS,
    run: (call) =>
      answer(call, async () => {
        const { tick } = await import("../../runner/probes");
        await tick(await call.host(), call.goalId, interruption(), call.actor);
      }),
  },
  {
    name: "quota show",
    summary: "Show what a goal has spent against its ceilings",
    examples: ["quota show"],
    run(call) {
      const context = upToDate(call.context(), call.actor);
      const goal = resolveGoal(context.state, call.actor, call.goalId);
      const quota = quotaView(context, goal);
      return { json: { goal_id: goal.id, quota }, lines: () => quotaReport(goal.id, quota) };
    },
  },
  {
    name: "quota set",
    summary: "Set a goal's ceilings over its rolling window",
    examples: ["quota set --slots 10 --turns 15", "quota set --usd 20 --window-hours 168"],
    options: {
      "--slots <n>": { help: "turns that made progress (default: 40)", type: "number" },
      "--turns <n>": { help: "all started turns (default: 60)", type: "number" },
      "--window-hours <hours>": { help: "the window (default: 24)", type: "number" },
      "--minutes <n>": { help: "minutes of agent time", ...NO_CEILING },
      "--tokens <n>": { help: "tokens, as the harness reports them", ...NO_CEILING },
      "--usd <n>": { help: "API-equivalent dollars; Codex reports none", ...NO_CEILING },
    },
    run: (call) => call.perform("setQuota"),
  },
];

/** A damaged journal is an answer here, not an error: the answer is no. */
async function answer(call: Call, first?: () => Promise<void>): Promise<Reply> {
  let view: DecisionView;
  try {
    await first?.();
    const question = { goalId: call.goalId, harness: call.text("harness") };
    view = askShouldRun(upToDate(call.context(), call.actor), call.actor, question);
  } catch (error) {
    if (!(error instanceof Refusal && isUnhealthy(error))) throw error;
    view = unhealthyView(error);
  }
  const exitCode = call.input.exit_code && !view.should_run ? EXIT.shouldNotRun : 0;
  return { json: view, lines: () => decisionLines(view), exitCode };
}
