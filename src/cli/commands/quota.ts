import { resolveGoal } from "../../kernel/state";
import { quotaView } from "../../kernel/views/quota";
import { reserveView, subscriptionLines, subscriptionViews } from "../../kernel/views/subscription";
import { performing } from "../call";
import type { Line } from "../print";
import { quotaReport } from "../render";
import type { CommandSpec } from "../spec";
import { decisionReply, shouldRunCommand } from "./should-run";

const NO_CEILING = { type: "number", clear: "remove that ceiling" } as const;

export const quotaCommands: CommandSpec[] = [
  shouldRunCommand,
  {
    name: "tick",
    summary: "Run the checks, monitors and acceptance that are due, then answer should-run",
    examples: ["tick", "tick --exit-code && my-agent"],
    options: shouldRunCommand.options,
    run: async (call) =>
      decisionReply(call, await call.perform("tick", { harness: call.input.harness })),
  },
  {
    name: "quota show",
    summary: "Show what a goal has spent against its ceilings, and your subscriptions' windows",
    examples: ["quota show"],
    run(call) {
      const context = call.current();
      const goal = resolveGoal(context.state, call.actor, call.goalId);
      const quota = quotaView(context, goal);
      const subscriptions = subscriptionViews(context);
      const reserve = reserveView(context.machine.reserve());
      const lines = (): Line[] => [
        ...quotaReport(goal.id, quota),
        ...subscriptions.flatMap((view): Line[] => {
          const [heading, ...windows] = subscriptionLines(view, context.now);
          return ["", ["heading", heading], ...windows];
        }),
      ];
      return { json: { goal_id: goal.id, quota, subscriptions, reserve }, lines };
    },
  },
  {
    name: "quota set",
    summary: "Set a goal's ceilings over its rolling window",
    examples: ["quota set --slots 10 --turns 15", "quota set --usd 20 --window-hours 168"],
    options: {
      "--slots <n>": { help: "turns that made progress (default: 40)", type: "number" },
      "--turns <n>": { help: "all started turns (default: 60)", type: "number" },
      "--window-hours <hours>": { help: "the window (default: 24)", type: "number", unit: "hours" },
      "--minutes <n>": {
        help: "minutes of agent time, such as 90 or 2h",
        unit: "minutes",
        ...NO_CEILING,
      },
      "--tokens <n>": { help: "tokens, such as 500k or 2M", unit: "tokens", ...NO_CEILING },
      "--usd <n>": {
        unit: "dollars",
        help: "API-equivalent dollars, estimated where a harness reports none",
        ...NO_CEILING,
      },
    },
    run: performing("setQuota"),
  },
  {
    name: "quota reserve",
    summary: "Show or set how much of your subscriptions LoopX leaves you, in every project",
    examples: ["quota reserve --week 30%", "quota reserve --week 0 --session 0 --extra-usage on"],
    options: {
      "--week <percent>": { help: "of the weekly window (default: 20)", type: "number" },
      "--session <percent>": { help: "of the five-hour window (default: 10)", type: "number" },
      "--extra-usage <on|off>": {
        help: "go on past a limit, and be billed for it",
        type: "on-off",
      },
    },
    run: performing("setReserve"),
  },
];
