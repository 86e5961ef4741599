import { monitorView } from "../../kernel/views/monitor";
import { performing } from "../call";
import { monitorLines } from "../render";
import { listReply } from "../reply";
import type { CommandSpec } from "../spec";

export const monitorCommands: CommandSpec[] = [
  {
    name: "monitor add",
    summary: "Have LoopX poll a command, and act only when it triggers",
    examples: [
      'monitor add reviews --every 5m --command "gh pr view --json reviews" --then resume:T4',
      "monitor add errors --every 5m --command ./error-rate.sh --when above:2 --for 48h",
      'monitor add advisories --cron "0 9 * * 1" --prompt "Does a new advisory affect us?" --then todo',
    ],
    arguments: [{ key: "name", help: "what it watches" }],
    options: {
      "--every <time>": { help: "the interval" },
      "--cron <schedule>": { help: "or a cron schedule, in local time" },
      "--command <command>": { help: "what LoopX runs, at no token cost" },
      "--prompt <text>": { help: "or what a model judges, in a read-only turn under quota" },
      "--when <trigger>": { help: "changed (default), new, fails, above:N or below:N" },
      "--then <reaction>": {
        help: "notify (default), todo, replan, gate, gate:TODO or resume:TODO",
        type: "list",
        key: "reactions",
      },
      "--for <time>": { help: "how long to watch (default: 7d)" },
      "--timeout <time>": { help: "the limit for one poll (default: 1m)" },
      "--stall-after <time>": { help: "replan if a todo has waited on it this long" },
    },
    run: performing("addMonitor"),
  },
  {
    name: "monitor list",
    summary: "List the live monitors, with their gaps",
    examples: ["monitor list", "monitor list --all"],
    options: { "--all": { help: "include those that have ended" } },
    run(call) {
      const context = call.current();
      const listed = [...context.state.monitors.values()].filter(
        ({ live }) => live || call.input.all,
      );
      const monitors = call.ofGoal(listed.map((monitor) => monitorView(context, monitor)));
      return listReply("monitors", monitors, (all) => all.flatMap(monitorLines), "No monitors.");
    },
  },
  {
    name: "monitor remove",
    summary: "End a monitor",
    examples: ["monitor remove M2"],
    arguments: [{ key: "monitor_id", help: "a monitor's id" }],
    run: performing("removeMonitor"),
  },
  {
    name: "monitor restore",
    summary: "Undo a monitor's removal",
    examples: ["monitor restore M2"],
    arguments: [{ key: "monitor_id", help: "a monitor's id" }],
    run: performing("restoreMonitor"),
  },
];
