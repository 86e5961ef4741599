import type { GoalScreen } from "../../src/extension/protocol";
import { DIRECT_HARNESS_NAMES, HARNESSES } from "../../src/kernel/harnesses";
import { SETTINGS, type Setting, type SettingKey } from "../../src/kernel/model/settings";
import { nearestCeiling, usedOf } from "../../src/kernel/views/quota";
import type { Field, FormSpec, Texts } from "./fields";

const OBJECTIVE: Field = {
  key: "objective",
  label: "Objective",
  kind: "paragraph",
  example: "Move the API to v2",
  hint: "What should be true when it is done? An agent can plan the rest.",
};

const KINDS: Partial<Record<Setting["kind"], Field["kind"]>> = {
  harness: "ranking",
  switch: "switch",
  count: "count",
};

/** The settings that people change most. The others are folded away. */
const COMMON: readonly SettingKey[] = [
  "accept_commands",
  "constraints",
  "harnesses",
  "agent_command",
  "reviewer",
  "review",
  "turn_timeout",
  "check_timeout",
];

function fieldsOf(...groups: Setting["group"][]): Field[] {
  return SETTINGS.filter(([, { group }]) => groups.includes(group)).map(
    ([key, { kind, shape, stored, label, hint, example, choices }]) => {
      const control = KINDS[kind] ?? (shape === "list" ? "lines" : undefined);
      const half = ["glob", "duration", "count"].includes(kind) || stored?.[0] === "thinking";
      const layout =
        kind === "command" ? "One a line; indent a line to continue one." : "One a line.";
      const advice = control === "lines" && !half ? `${hint ?? ""} ${layout}` : hint;
      return {
        key,
        label,
        example,
        half,
        kind: control,
        hint: kind === "harness" ? "At a usage limit, the next one takes over." : advice,
        options:
          kind === "harness"
            ? DIRECT_HARNESS_NAMES.map((name) => [name, HARNESSES[name].title])
            : choices?.map((choice) => [choice, choice]),
        rare: !COMMON.includes(key),
        removable: shape === "removable",
      };
    },
  );
}

export const NEW_GOAL: FormSpec = {
  title: "New goal",
  useCase: "addGoal",
  button: "Create Goal",
  fields: [
    OBJECTIVE,
    ...fieldsOf("aims"),
    {
      key: "branch",
      label: "Where agents work",
      options: [
        ["", "In this folder, beside you"],
        ["head", "On its own branch, from HEAD"],
        ["uncommitted", "On its own branch, with your uncommitted changes"],
      ],
    },
    ...fieldsOf("files")
      .filter(({ key }) => key === "setup_command")
      .map((field): Field => ({ ...field, rare: false, when: ({ branch }) => branch !== "" })),
    { key: "goal_id", label: "Id", example: "Made from the objective", rare: true },
  ],
};

export function goalForm(goal: GoalScreen): FormSpec {
  const fields = [OBJECTIVE, ...fieldsOf("aims", "files")];
  return {
    title: "Goal",
    useCase: "editGoal",
    button: "Save Goal",
    fields,
    current: { ...goal },
    isShared: true,
  };
}

export function quotaForm({ quota }: GoalScreen): FormSpec {
  const nearest = nearestCeiling(quota);
  const ceiling = (key: string, label: string, spent: number | null, removable = false): Field => {
    const used =
      spent === null ? "Its use is unknown" : `${Number(spent.toFixed(2)).toLocaleString()} used`;
    return {
      ...{ key, label, removable, half: true },
      kind: key === "minutes" || key === "usd" ? "number" : "count",
      example: removable ? "No ceiling" : undefined,
      hint:
        key === nearest.ceiling && nearest.share >= 1
          ? `${used}, which holds the goal up.`
          : `${used}.`,
    };
  };
  return {
    title: "Quota",
    useCase: "setQuota",
    button: "Save Quota",
    isShared: true,
    startsIn: nearest.ceiling,
    fields: [
      ceiling("turns", "Turns", quota.spent_turns),
      ceiling("slots", "Turns with progress (slots)", quota.spent_slots),
      { ...ceiling("minutes", "Minutes", quota.spent_minutes, true), unit: "minutes" },
      { ...ceiling("tokens", "Tokens", usedOf(quota, "tokens"), true), unit: "tokens" },
      {
        ...ceiling("usd", "Dollars (API-equivalent)", usedOf(quota, "usd"), true),
        unit: "dollars",
      },
      {
        key: "window_hours",
        label: "Rolling window, in hours",
        kind: "number",
        unit: "hours",
        half: true,
      },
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

export function agentsForm(goal: GoalScreen): FormSpec {
  return { ...goalForm(goal), title: "Agents", button: "Save Agents", fields: fieldsOf("agents") };
}

const isPrompt = ({ watch }: Texts): boolean => watch === "prompt";
const hasThreshold = (texts: Texts): boolean =>
  !isPrompt(texts) && /^(above|below)$/.test(texts.trigger ?? "");

export const NEW_MONITOR: FormSpec = {
  title: "New monitor",
  purpose: "A monitor watches something outside, such as CI, and reacts when it changes.",
  useCase: "addMonitor",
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
