import type { Context, Goal, State, Todo } from "../model";
import { wordDoubt } from "../reasons/doubt";
import { checkBeforeOf } from "../rules/check-before";
import { runsHooks } from "../rules/commit-hooks";
import { PULL_COMMANDS } from "../rules/pull-request";
import { withoutSecrets } from "../secrets";
import { getGoal, ofGoal, proofOf } from "../state";
import { oneLine } from "../text";

/** Well within the 65,536 characters that GitHub takes. */
const MOST_LINES = 40;

export function textOfPull(context: Context, goalId: string): { title: string; body: string } {
  // Before any text is cut or escaped, after which a secret could not be recognised.
  const state = withoutSecrets(context.state, context.machine);
  const goal = getGoal(state, goalId);
  return { title: goal.objective, body: describeForPull(state, goal) };
}

/** What a goal did and how that was proven, in Markdown. */
function describeForPull(state: State, goal: Goal): string {
  const done = ofGoal(state.todos, goal.id).filter(
    (todo) => todo.status === "done" && !todo.action && !runsHooks(todo),
  );
  // A run that covers no todo is the one at the start.
  const passed = (goal.acceptance?.todoCount ? goal.acceptance.results : []).filter(
    ({ passed, command }) => passed && command !== PULL_COMMANDS.isMerged,
  );
  return [
    asText(goal.objective),
    section(
      "What was done",
      done.map(
        (todo) =>
          `${asText(todo.commitMessage?.split("\n")[0] ?? todo.text)}  \n  ${proofLine(todo)}`,
      ),
    ),
    section(
      "Acceptance commands that passed",
      passed.map(({ command }) => asCode(command)),
    ),
    section(
      "Doubts",
      goal.doubts.map((doubt) => `${asText(wordDoubt(doubt))} (${doubt.status})`),
    ),
    section(
      "Assumptions",
      (goal.assumptions ?? []).map(({ text }) => asText(text)),
    ),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function proofLine(todo: Todo): string {
  const { check, mustFail, reviews = [] } = todo;
  const review = reviews.at(-1);
  const reviewed = review?.result === "passed" ? ` Reviewed by ${asText(review.by)}.` : "";
  if (check === null) return `It has no check.${reviewed}`;
  if (proofOf(todo)?.kind !== "verified") return `${asCode(check)} does not prove it.${reviewed}`;
  if (mustFail) return `${asCode(check)} then failed, as it should.${reviewed}`;
  const before = { failed: "failed before, and passes", passed: "still passes", unknown: "passes" };
  return `${asCode(check)} ${before[checkBeforeOf(todo) ?? "unknown"]}.${reviewed}`;
}

function section(title: string, lines: readonly string[]): string {
  const more = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more`] : [];
  const items = [...lines.slice(0, MOST_LINES), ...more].map((line) => `- ${line}`);
  return lines.length > 0 ? [`## ${title}`, ...items].join("\n") : "";
}

/** The word joiner keeps GitHub from notifying a person or closing an issue. */
function asText(text: string): string {
  return oneLine(text, 200)
    .replace(/[\\`*_[\]<>&~|]/g, "\\$&")
    .replace(/[@#]/g, "$&\u2060");
}

function asCode(command: string): string {
  const shown = oneLine(command, 120);
  const fence = "`".repeat(Math.max(0, ...(shown.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${shown} ${fence}` : `${fence}${shown}${fence}`;
}
