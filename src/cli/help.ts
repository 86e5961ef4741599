import type { Command, HelpConfiguration } from "commander";
import type { ArgumentSpec } from "./spec";

/** The first words of the commands, as the top-level help lists them. */
const SECTIONS: Readonly<Record<string, readonly string[]>> = {
  "Start and look:": ["connect", "import", "sample", "status", "digest", "history", "dashboard"],
  "Plan and write back:": ["goal", "playbook", "todo", "replan", "handoff", "evidence", "note"],
  "Decide:": ["gate", "doubt", "review", "allow", "quota", "alert", "notify"],
  "Run:": ["run", "stop", "tick", "turn", "monitor", "pr", "harness", "agent", "review-packet"],
  "Govern an agent that you start:": ["workflow-skills", "mcp", "hook"],
  "Keep and share:": ["team", "doctor", "backup-state", "restore-state", "report"],
  "For a runner written for Python LoopX:": ["register-agent", "refresh-state"],
};
const ORDER = Object.values(SECTIONS).flat();

export const GROUP_SUMMARIES: Readonly<Record<string, string>> = {
  goal: "Add, change, pause and resume goals",
  playbook: "See the jobs that goal add --playbook sets up",
  pr: "Open and watch the pull request of a goal's branch, through gh",
  todo: "Plan, claim and complete work",
  doubt: "Review passes that may prove nothing",
  review: "Pass or return a todo's work",
  gate: "Ask the owner, and decide",
  evidence: "Record what was seen",
  monitor: "Watch outside systems at no token cost",
  quota: "Ask should-run, and see or set the ceilings",
  turn: "See what each turn did and cost",
  harness: "See which harnesses can run",
  agent: "Name a harness with a model, or a command",
  alert: "Dismiss alerts",
  team: "Share this workspace among machines and people",
};

export const FIRST_STEPS = [
  'connect --objective "Move the API to v2"',
  'todo add "Port the users route" --check "npm test"',
  "run --harness claude",
  "status",
];

/** Lists a command by its arguments alone: "[options]" on every line would tell nothing. */
export const HELP_STYLE: HelpConfiguration = {
  subcommandTerm: (command) =>
    command.commands.length > 0
      ? command.name()
      : `${command.name()} ${command.usage().replace("[options]", "")}`.trim(),
};

export function placeInSection(command: Command): Command {
  const [heading] =
    Object.entries(SECTIONS).find(([, names]) => names.includes(command.name())) ?? [];
  return heading ? command.helpGroup(heading) : command;
}

/** Commands are listed in the order in which they are defined. */
export function inHelpOrder<T extends { readonly name: string }>(specs: readonly T[]): T[] {
  const rank = ({ name }: T): number => {
    const index = ORDER.indexOf(name.split(" ")[0] ?? "");
    return index === -1 ? ORDER.length : index;
  };
  return specs.toSorted((a, b) => rank(a) - rank(b));
}

export function labelOf({ key }: ArgumentSpec): string {
  return key.replace(/_id$/, "").replaceAll("_", "-");
}

/** The parser takes every argument as optional, since a flag may stand in for it. */
export function usageLine(specs: readonly ArgumentSpec[]): string {
  const terms = specs.map((spec) => {
    const term = labelOf(spec) + (spec.repeats ? "..." : "");
    return spec.optional ? `[${term}]` : `<${term}>`;
  });
  return [...terms, "[options]"].join(" ");
}

export function examplesHelp(examples: readonly string[]): string {
  return `\nExamples:\n${examples.map((example) => `  loopx ${example}`).join("\n")}`;
}
