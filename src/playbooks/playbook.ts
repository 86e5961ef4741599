import * as z from "zod/mini";
import * as field from "../kernel/operations/fields";
import { Refusal } from "../kernel/refusal";
import type { Path } from "./yaml";

// The shape of a playbook's file. Its values are templates, so the kernel's operations validate
// them once the answers are filled in.

const text = z
  .string({
    error: ({ input }) =>
      input === undefined ? "is missing" : "must be text, in quotes if it has brackets",
  })
  .check(z.trim());
const optionalText = z.optional(text);
const NAME_RULE = "must be lower-case letters, digits and _";
const name = text.check(z.regex(/^[a-z][a-z0-9_]*$/, NAME_RULE));

const flag = z.optional(
  field.parsed((value) => {
    if (/^(true|yes|on)$/i.test(value)) return true;
    return /^(false|no|off)$/i.test(value) ? false : null;
  }, "must be true or false"),
);

/** A list of one may be written as its item. */
const texts = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" ? [value] : (value ?? []))),
  z.array(text),
);

function listOf<T extends z.ZodMiniType>(item: T): z.ZodMiniDefault<z.ZodMiniArray<T>> {
  return z._default(z.array(item), []);
}

const KINDS = [
  "text",
  "command",
  "number",
  "duration",
  "file",
  "globs",
  "files",
  "attachment",
  "issue",
] as const;
export type Kind = (typeof KINDS)[number];

const question = z.strictObject({
  name,
  ask: text,
  kind: z._default(field.oneOf(KINDS), "text"),
  choices: texts,
  example: optionalText,
  default: optionalText,
  optional: flag,
});

const todo = z.strictObject({
  name: z.optional(name),
  text,
  priority: optionalText,
  after: texts,
  check: optionalText,
  must_fail: flag,
  must_change: flag,
  protects: texts,
  scope: texts,
  action: optionalText,
  repeats: flag,
  for_each: z.optional(name),
});

const monitor = z.strictObject({
  name: text,
  command: optionalText,
  prompt: optionalText,
  every: optionalText,
  cron: optionalText,
  when: optionalText,
  reactions: texts,
  for: optionalText,
  timeout: optionalText,
});

export const definition = z.strictObject({
  title: text,
  summary: optionalText,
  questions: listOf(question),
  needs_one_of: texts,
  goal_name: optionalText,
  objective: text,
  branch: flag,
  pushes: flag,
  agents: flag,
  web_tools: flag,
  document: optionalText,
  constraints: texts,
  accept: texts,
  accept_commands: texts,
  scope: texts,
  protect: texts,
  evidence: texts,
  metric: z.optional(z.strictObject({ command: text, better: text, target: text })),
  limits: z.optional(
    z.strictObject({
      turn_timeout: optionalText,
      check_timeout: optionalText,
      stall_turns: optionalText,
      max_without_progress: optionalText,
      max_without_completion: optionalText,
      max_exhausted_plans: optionalText,
    }),
  ),
  todos: listOf(todo),
  gates: listOf(z.strictObject({ question: text, blocks: texts, options: texts })),
  monitors: listOf(monitor),
});

type Definition = z.output<typeof definition>;
export type Question = Definition["questions"][number];

export interface Playbook extends Definition {
  readonly name: string;
  /** Null for one that comes with LoopX. */
  readonly file: string | null;
  readonly source: string;
  lineOf(path: Path): number;
}

/** The names in a reaction such as "gate:build, ship". */
export function todosNamedBy(reaction: string): string[] {
  return /^(?:gate|resume):(.*)/.exec(reaction)?.[1]?.match(/[^\s,]+/g) ?? [];
}

export function mistakeIn(
  { name, file }: Pick<Playbook, "name" | "file">,
  line: number,
  problem: string,
): Refusal {
  const message = `${file ?? `Playbook ${name}`}, line ${line}: ${problem}`;
  const next = "Correct it and try again. Nothing was added.";
  return new Refusal("invalid_playbook", message, next, { line });
}
