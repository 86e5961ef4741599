import type { GoalScreen, Settings } from "../../src/extension/protocol";
import { HARNESS_NAMES } from "../../src/kernel/names";
import type { Field, FormSpec, Texts } from "./fields";

const AIMS: readonly Field[] = [
  {
    key: "objective",
    label: "Objective",
    kind: "paragraph",
    example: "Move the API to v2",
    hint: "What should be true when it is done? An agent can plan the rest.",
  },
  {
    key: "accept_commands",
    label: "Commands that must pass",
    kind: "lines",
    example: "npm test",
    hint: "One a line. LoopX runs them before the goal counts as done.",
  },
  {
    key: "accept",
    label: "What you sign off",
    kind: "lines",
    hint: "One a line, for what no command can judge.",
  },
  {
    key: "constraints",
    label: "Constraints",
    kind: "lines",
    hint: "One a line. Every agent is told them.",
  },
  {
    key: "scope",
    label: "Files that agents may change",
    kind: "lines",
    example: "src/**",
    half: true,
  },
  { key: "protect", label: "Protected files", kind: "lines", example: "migrations/**", half: true },
];

const SETUP: Field = {
  key: "setup_command",
  label: "Set-up command",
  example: "npm ci",
  removable: true,
  hint: "Runs once in each new worktree.",
};

const PERMITTED: Field = {
  key: "permitted",
  label: "Paths that you no longer want to be asked about",
  kind: "lines",
};

export const NEW_GOAL: FormSpec = {
  title: "New goal",
  operation: "addGoal",
  button: "Create Goal",
  fields: [
    ...AIMS,
    {
      key: "branch",
      label: "Where agents work",
      options: [
        ["", "In this folder, beside you"],
        ["head", "On its own branch, from HEAD"],
        ["uncommitted", "On its own branch, with your uncommitted changes"],
      ],
    },
    { ...SETUP, when: ({ branch }) => branch !== "" },
    { key: "goal_id", label: "Id", example: "Made from the objective" },
  ],
};

export function goalForm(goal: GoalScreen): FormSpec {
  const criteria = (withCommand: boolean): string[] =>
    goal.acceptance
      .filter(({ command }) => (command !== null) === withCommand)
      .map(({ text }) => text);
  const current = { ...goal, accept_commands: criteria(true), accept: criteria(false) };
  return {
    title: "Goal",
    operation: "editGoal",
    button: "Save Goal",
    fields: [...AIMS, PERMITTED, SETUP],
    current,
  };
}

export function quotaForm({ quota }: GoalScreen): FormSpec {
  const ceiling = (key: string, label: string, spent: number | null, removable = false): Field => ({
    ...{ key, label, removable, kind: "number", half: true },
    example: removable ? "No ceiling" : undefined,
    hint:
      spent === null ? "Its use is unknown." : `${Number(spent.toFixed(2)).toLocaleString()} used.`,
  });
  return {
    title: "Quota",
    operation: "setQuota",
    button: "Save Quota",
    fields: [
      ceiling("turns", "Turns", quota.spent_turns),
      ceiling("slots", "Turns with progress (slots)", quota.spent_slots),
      ceiling("minutes", "Minutes", quota.spent_minutes, true),
      ceiling("tokens", "Tokens", quota.spent_tokens, true),
      ceiling("usd", "Dollars (API-equivalent)", quota.spent_usd, true),
      { key: "window_hours", label: "Rolling window, in hours", kind: "number", half: true },
    ],
    current: {
      turns: quota.allowed_turns,
      slots: quota.allowed_slots,
      minutes: quota.allowed_minutes,
      tokens: quota.allowed_tokens,
      usd: quota.allowed_usd,
      window_hours: quota.window_hours,
    },
  };
}

export function agentsForm(
  goal: GoalScreen,
  { limits: { stallTurns, breaker } }: Settings,
): FormSpec {
  const limit = (key: string, label: string): Field => ({ key, label, kind: "number", half: true });
  return {
    title: "Agents",
    operation: "editGoal",
    button: "Save Agents",
    fields: [
      {
        key: "harnesses",
        label: "Harnesses",
        kind: "ids",
        example: "Asked at the first Run",
        hint: `Any of ${HARNESS_NAMES.join(", ")}. At a usage limit, the next one takes over.`,
      },
      { key: "agent_command", label: "Command of the shell harness", example: "./agent.sh" },
      { key: "web_tools", label: "Let agents search and fetch the web", kind: "switch" },
      { key: "user_mcp", label: "Let agents use your own MCP servers", kind: "switch" },
      { key: "turn_timeout", label: "Time limit of a turn", half: true },
      { key: "check_timeout", label: "Time limit of a check", half: true },
      limit("max_without_progress", "Ask after turns with no progress"),
      limit("max_without_completion", "Ask after turns with no todo done"),
      limit("max_harness_failures", "Ask after harness failures"),
      limit("max_exhausted_plans", "Ask after plans that ran out"),
      limit("stall_turns", "Set a todo aside after idle turns"),
    ],
    current: {
      ...goal,
      stall_turns: stallTurns,
      max_without_progress: breaker.withoutProgress,
      max_without_completion: breaker.withoutCompletion,
      max_harness_failures: breaker.harnessFailures,
      max_exhausted_plans: breaker.exhaustedPlans,
    },
  };
}

const isPrompt = ({ watch }: Texts): boolean => watch === "prompt";
const hasThreshold = (texts: Texts): boolean =>
  !isPrompt(texts) && /^(above|below)$/.test(texts.trigger ?? "");

export const NEW_MONITOR: FormSpec = {
  title: "New monitor",
  operation: "addMonitor",
  button: "Add Monitor",
  current: { watch: "command", trigger: "changed", reaction: "notify", schedule: "5m" },
  fields: [
    { key: "name", label: "Name", example: "Pull request checks" },
    {
      key: "watch",
      label: "Watch with",
      options: [
        ["command", "A command, at no cost"],
        ["prompt", "An agent, under the quota"],
      ],
    },
    {
      key: "command",
      label: "Command",
      example: "gh pr checks 412",
      when: (texts) => !isPrompt(texts),
    },
    { key: "prompt", label: "Prompt", kind: "paragraph", when: isPrompt },
    {
      key: "schedule",
      label: "How often",
      hint: "A length of time such as 5m, or a cron schedule.",
    },
    {
      key: "trigger",
      label: "Fire when",
      when: (texts) => !isPrompt(texts),
      options: [
        ["changed", "Its output changes"],
        ["new", "It prints a new line"],
        ["fails", "It fails"],
        ["above", "Its number is above…"],
        ["below", "Its number is below…"],
      ],
    },
    { key: "threshold", label: "Threshold", when: hasThreshold },
    {
      key: "reaction",
      label: "Then",
      options: [
        ["notify", "Notify me"],
        ["todo", "Add a todo"],
        ["gate", "Hold the work and ask me"],
        ["replan", "Rethink the plan"],
        ["resume", "Resume a todo"],
      ],
    },
    {
      key: "todos",
      label: "Which todos",
      example: "T3",
      when: ({ reaction }) => reaction === "gate" || reaction === "resume",
    },
    { key: "for", label: "Expires after", example: "7d", half: true },
    { key: "timeout", label: "Time limit of a poll", example: "1m", half: true },
    {
      key: "stall_after",
      label: "Replan if it has not fired in",
      example: "4h",
      when: ({ reaction }) => reaction === "resume",
    },
  ],
  shape({ name, command, prompt, for: life, timeout, stall_after, todos }, texts) {
    const { schedule = "", trigger, threshold, reaction } = texts;
    const isCron = /[*@]/.test(schedule) || schedule.trim().split(/\s+/).length >= 5;
    return {
      ...{ name, command, prompt, for: life, timeout, stall_after },
      [isCron ? "cron" : "every"]: schedule,
      when: isPrompt(texts) ? undefined : hasThreshold(texts) ? `${trigger}:${threshold}` : trigger,
      reactions: [todos ? `${reaction}:${todos}` : reaction],
    };
  },
};
