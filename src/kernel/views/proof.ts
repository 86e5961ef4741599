import type { ProofTally, State, Todo } from "../model";
import { isOffShelf, type ShelvedTodo } from "../model/todos";
import { checkBeforeOf } from "../rules/check-before";
import { proofOf } from "../state";
import type { TodoView } from "./todo";

/** Counts a goal's done todos without opening its shelf. */
export function goalTally({ todos }: State, goalId: string): ProofTally {
  const entries = todos.entriesOf(goalId);
  const tally = proofTally(entries.filter(isOffShelf));
  const shelved = entries.find((entry): entry is ShelvedTodo => !isOffShelf(entry))?.shelf.tally;
  if (!shelved) return tally;
  return {
    verified: tally.verified + shelved.verified,
    failed_before: tally.failed_before + shelved.failed_before,
    passed_before: tally.passed_before + shelved.passed_before,
    claimed: tally.claimed + shelved.claimed,
  };
}

export function proofTally(todos: readonly Todo[]): ProofTally {
  const verified = todos.filter((todo) => proofOf(todo)?.kind === "verified");
  return {
    verified: verified.length,
    failed_before: verified.filter((todo) => checkBeforeOf(todo) === "failed").length,
    passed_before: verified.filter((todo) => checkBeforeOf(todo) === "passed").length,
    claimed: todos.filter((todo) => proofOf(todo)?.kind === "claimed").length,
  };
}

const BEFORE = { failed: "failed before", passed: "passed before too" };

/** As in "3 verified (2 failed before, 1 passed before too), 1 claimed". */
export function describeTally(tally: ProofTally): string {
  const before = [
    tally.failed_before && `${tally.failed_before} ${BEFORE.failed}`,
    tally.passed_before && `${tally.passed_before} ${BEFORE.passed}`,
  ].filter(Boolean);
  const detail = before.length > 0 ? ` (${before.join(", ")})` : "";
  return `${tally.verified} verified${detail}, ${tally.claimed} claimed`;
}

/** What qualifies a done todo's evidence, a phrase each: its doubts, or its check's result before. */
export function remarksOn({ evidence, doubts, check_before }: TodoView): string[] {
  if (evidence?.kind === "verified") return check_before ? [BEFORE[check_before]] : [];
  return doubts.map(
    ({ doubt_id, label, status }) =>
      `${doubt_id} ${label}${status === "open" ? "" : " (accepted)"}`,
  );
}

export type TodoWithStaleness = TodoView & { readonly stale_files: readonly string[] };

/** As in "verified, failed before, stale". Null for a todo that is not done. */
export function describeProof(todo: TodoView & Partial<TodoWithStaleness>): string | null {
  const stale = todo.stale_files?.length ? ["stale"] : [];
  return todo.evidence && [todo.evidence.kind, ...remarksOn(todo), ...stale].join(", ");
}
