import type * as z from "zod/mini";
import { withoutAliases } from "../aliases";
import type { Rule } from "../decide";
import type { Draft } from "../draft";
import { MAX_TEXT_CHARS } from "../limits";
import type { Actor, Goal, Todo } from "../model";
import { Refusal } from "../refusal";
import { ownersNewNotes } from "../rules/notes";
import { maskSecrets } from "../secrets";
import { getGoal, getTodo, isClosed, resolveGoal } from "../state";
import { oneLine } from "../text";

/** Every result says in a sentence what happened; its other keys are part of the JSON contract. */
export interface Receipt {
  readonly message: string;
}

/** One thing a caller can do, defined once for the CLI, MCP, the palette and the board. */
export interface Operation<Schema extends z.ZodMiniType = z.ZodMiniType, Result = Receipt> {
  readonly input: Schema;
  /** Validates the input, and gives the rule to commit. */
  ruleFor(input: unknown): Rule<Result>;
}

interface Definition<Schema extends z.ZodMiniType, Result> {
  /** Completes "Only the owner may …". Without it, agents may call the operation too. */
  readonly ownerOnly?: string;
  /** Whether a prompt monitor's read-only turn may call it. */
  readonly observes?: boolean;
  /** Whether a reviewer's read-only turn may call it. */
  readonly reviews?: boolean;
  readonly input: Schema;
  rule(draft: Draft, input: z.output<Schema>): Result;
}

export function operation<Schema extends z.ZodMiniType, Result extends Receipt>(
  definition: Definition<Schema, Result>,
): Operation<Schema, Result> {
  return {
    input: definition.input,
    ruleFor(raw) {
      const input = validate(definition.input, raw);
      return (draft) => {
        if (definition.ownerOnly) requireOwner(draft.actor, definition.ownerOnly);
        admit(draft, definition);
        const [turn] = draft.ownTurns();
        const result = definition.rule(draft, withoutAliases(draft.state, input, turn?.goalId));
        const news = turn ? ownersNewNotes(draft.state, turn) : [];
        if (news.length === 0) return result;
        const message = `${result.message}\nHeed what the owner wrote after your turn began:\n${news.join("\n")}`;
        return { ...result, message };
      };
    },
  };
}

/** Stands in for zod's own wording, which changes once the MCP SDK has loaded a locale. */
const NO_MESSAGE = "has the wrong shape";
const WRONG_SHAPE = `The input ${NO_MESSAGE}.`;

/** Only here is the schema at hand, which knows the fields that would have been valid. */
function messageOf({ code, inst }: z.core.$ZodRawIssue): string {
  const definition = inst?._zod.def;
  if (code !== "unrecognized_keys" || !definition || !("shape" in definition)) return NO_MESSAGE;
  const fields = Object.keys(definition.shape ?? {});
  return fields.length > 0 ? `The fields are ${fields.join(", ")}.` : "It takes none.";
}

export function validate<Schema extends z.ZodMiniType>(
  schema: Schema,
  raw: unknown,
  refuse?: (message: string, path: readonly PropertyKey[]) => Refusal,
): z.output<Schema> {
  const result = schema.safeParse(raw, { reportInput: true, error: messageOf });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  if (!issue) throw refuse?.(WRONG_SHAPE, []) ?? invalid(WRONG_SHAPE);
  const { message, ...facts } = describeIssue(issue);
  const unknown = issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [];
  throw refuse?.(message, [...issue.path, ...unknown]) ?? invalid(message, facts);
}

/** With the field and its problem apart too, so that a form can put its own label before that. */
function describeIssue(issue: z.core.$ZodIssue): {
  message: string;
  field?: string;
  problem?: string;
} {
  const { path, input } = issue;
  if (issue.code === "unrecognized_keys") {
    const where = path.length > 0 ? ` in ${placeOf(path)}` : "";
    return {
      message: `There is no field "${oneLine(issue.keys.join('", "'), 80)}"${where}. ${issue.message}`,
    };
  }
  const lacksMessage = issue.message === NO_MESSAGE;
  const kind = issue.code === "invalid_type" ? KINDS[issue.expected] : undefined;
  const shapeProblem = input === undefined ? "is missing" : (kind ?? NO_MESSAGE);
  // A list of flags needs no index: the value shows which one is meant.
  const isNested = path.length > 2 || (path.length === 2 && lacksMessage);
  const field = String(path[0] ?? "input");
  const name = isNested ? placeOf(path) : field.replaceAll("_", " ");
  const isShown = typeof input === "string" || typeof input === "number";
  const value = isShown ? oneLine(maskSecrets(String(input).slice(0, MAX_TEXT_CHARS)), 60) : "";
  const problem = `${lacksMessage ? shapeProblem : issue.message}${value && ` (got "${value}")`}`;
  return { message: `The ${name} ${problem}.`, field, problem };
}

const KINDS: Readonly<Record<string, string>> = {
  object: "must be an object with named fields",
  array: "must be a list",
};

/** As in "add[2].check". */
function placeOf(path: readonly PropertyKey[]): string {
  return path
    .map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`))
    .join("")
    .slice(1);
}

/** Models and scripts write null for a field that they mean to leave out. */
export function withoutNulls(input: object): Record<string, unknown> {
  return JSON.parse(JSON.stringify(input), function (this: unknown, _key, value: unknown) {
    return value === null && !Array.isArray(this) ? undefined : value;
  });
}

export function invalid(message: string, facts?: object): Refusal {
  const next = "Correct it and try again. Nothing was changed.";
  return new Refusal("invalid_input", message, next, facts);
}

export function requireOwner(actor: Actor, deed: string): void {
  if (actor.kind !== "agent") return;
  throw new Refusal(
    "owner_only",
    `Only the owner may ${deed}. You count as agent ${actor.id} because ${actor.because}.`,
    "An agent can ask with `loopx gate open`. The owner can do it in the editor or a plain shell.",
  );
}

/** Fences a settled turn, and notes that a live one has written back. */
function admit(
  draft: Draft,
  { observes, reviews }: { observes?: boolean; reviews?: boolean },
): void {
  const { actor, state } = draft;
  const turns = draft.ownTurns();
  if (actor.kind === "agent" && actor.turnId !== null && turns.length === 0) {
    throw new Refusal("turn_ended", `Turn ${actor.turnId} has ended.`, "Stop working and exit.");
  }
  for (const turn of turns) {
    if (turn.subject.kind === "monitor" && !observes) {
      throw new Refusal("not_your_turn", "This turn only observes.", "Add evidence, or exit.");
    }
    if (turn.subject.kind === "review" && !reviews) {
      throw new Refusal("not_your_turn", "This turn only reviews.", "Pass the work, or return it.");
    }
    draft.mark(turn.id, "wrote_back");
    if (turn.runner) continue;
    const expiresAt = draft.now + getGoal(state, turn.goalId).limits.turnMs;
    draft.emit({ type: "turn_renewed", turnId: turn.id, expiresAt });
  }
}

/** The goal that a change is meant for. A launched turn may change only its own. */
export function goalFor(draft: Draft, goalId: string | undefined, todoId?: string): Goal {
  const goal = resolveGoal(draft.state, draft.actor, goalId, todoId);
  const [turn] = draft.ownTurns();
  if (!turn?.runner || turn.goalId === goal.id) return goal;
  const message = `This turn is for goal ${turn.goalId}, not ${goal.id}.`;
  throw new Refusal("not_your_turn", message, "Keep to this turn's goal.");
}

export function refuseIfDone(goal: Goal): void {
  if (goal.status !== "done") return;
  const next = "The owner can reopen it by adding a todo.";
  throw new Refusal("goal_done", `Goal ${goal.id} is done.`, next);
}

export function unclosedTodo(draft: Draft, goalId: string | undefined, todoId: string): Todo {
  goalFor(draft, goalId, todoId);
  const todo = getTodo(draft.state, todoId);
  if (!isClosed(todo)) return todo;
  const next = todo.successors
    ? `Use ${todo.successors.join(" or ")}, which replaced it.`
    : `The owner can reopen it: \`loopx todo reopen ${todo.id}\`.`;
  throw new Refusal("todo_closed", `${todo.id} is already ${todo.status}.`, next);
}

/** Drops the keys that were not given, so that they overwrite nothing. */
export function given<T extends object>(fields: T): { [K in keyof T]?: Exclude<T[K], undefined> } {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries) as { [K in keyof T]?: Exclude<T[K], undefined> };
}
