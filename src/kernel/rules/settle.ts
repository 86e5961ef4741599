import type { Draft } from "../draft";
import { RESERVATION_MS } from "../limits";
import { type Outcome, PROGRESS, type Todo, type Turn, type TurnResult } from "../model";
import { getGoal, getMonitor, getTodo, getTurn, isClosed, isPastCheck, todoIdOf } from "../state";
import { listSome, oneLine, withCommas } from "../text";
import { updateBackoff } from "./backoff";
import { addEvidence, outdateAcceptance, raiseAlert, recordReplan } from "./effects";
import { isExperiment } from "./metric";
import { nextOccurrence } from "./poll-schedule";
import { tokensOf, UNPRICED_USD_PER_MILLION, UNREPORTED_TOKENS_PER_MINUTE } from "./quota";
import { protectReproduction } from "./reproduction";
import { noteSilence, submitTodo } from "./review";
import { isOnHold, workingTreeOf } from "./working-trees";

/** How the harness ended, which together with what the agent wrote back gives the outcome. */
export type Ending =
  | "exited"
  | "error"
  | "logged_out"
  /** The harness rejected what LoopX started it with. */
  | "incompatible"
  | "usage_limit"
  | "offline"
  | "overloaded"
  /** LoopX cut it short, since the subscription is in its reserve or past its limit. */
  | "held"
  /** LoopX cut it short, since the goal's quota is used up. */
  | "ceiling"
  | "timed_out"
  | "stopped"
  | "lost"
  | "unprepared";

export interface TurnReport extends Partial<Omit<TurnResult, "outcome">> {
  readonly ending: Ending;
  readonly resetsAt?: number | null;
  /** The agent to hand the todo to if this harness cannot go on. */
  readonly failoverTo?: string | null;
}

const OUTCOME_OF_ENDING: Record<Exclude<Ending, "exited">, Outcome> = {
  error: "failed",
  logged_out: "failed",
  incompatible: "failed",
  offline: "failed",
  overloaded: "failed",
  held: "rate_limited",
  ceiling: "stopped",
  unprepared: "failed",
  usage_limit: "rate_limited",
  timed_out: "timed_out",
  stopped: "stopped",
  lost: "lost",
};

/** Endings that are the vendor's doing, after which another harness may take over. */
export const TURNED_AWAY: readonly Ending[] = ["usage_limit", "held", "offline", "overloaded"];

/** Endings that only the owner can mend. Another harness may take over from these too. */
export const UNUSABLE: readonly Ending[] = ["logged_out", "incompatible"];

export function isProgress(outcome: Outcome | null): boolean {
  return PROGRESS.some((progress) => progress === outcome);
}

export function settleTurn(draft: Draft, turnId: string, given: TurnReport): TurnResult {
  const turn = getTurn(draft.state, turnId);
  const report = { ...given, changes: given.changes ?? turn.changes };
  const todoId = todoIdOf(turn);
  if (todoId) closeIfUnchecked(draft, getTodo(draft.state, todoId), report.changes?.after ?? null);
  const todo = todoId ? getTodo(draft.state, todoId) : null;
  const result: TurnResult = {
    outcome: outcomeOf(turn, todo, report),
    detail: report.detail ?? "",
    activeMs: report.activeMs ?? Math.max(0, Math.min(draft.now, turn.expiresAt) - turn.startedAt),
    ...(report.silentMs && { silentMs: report.silentMs }),
    tokens: report.tokens ?? null,
    usd: report.usd ?? null,
    ...(report.estimated && { estimated: true }),
    changes: report.changes ?? null,
    denied: report.denied ?? [],
  };
  if (turn.subject.kind === "replan") settleReplan(draft, turn, result);
  if (turn.subject.kind === "monitor") reschedule(draft, turn.subject.monitorId);
  const neverRan =
    [...UNUSABLE, "unprepared", "overloaded"].includes(report.ending) && !result.tokens;
  const spent = isProgress(result.outcome) ? "slot" : neverRan ? "nothing" : "turn";
  draft.emit({ type: "turn_settled", turnId, result, spent });
  protectReproduction(draft, turn, result);
  const { goalId, agentId } = turn;
  if (todo && result.outcome === "check_failed" && isExperiment(getGoal(draft.state, goalId), todo))
    draft.emit({ type: "turn_reverted", goalId, turnId });
  if (todo && isPastCheck(todo)) draft.emit({ type: "todo_released", todoId: todo.id });
  else if (todo && !isClosed(todo)) leaveUnfinished(draft, turn, todo, result, report);
  if (isCounted(turn, report) && turn.subject.kind === "review") noteSilence(draft, turn);
  else if (isCounted(turn, report)) countStreaks(draft, turn, result);
  updateBackoff(draft, turn, report);
  if (tokensOf(result) > 0 || report.ending === "exited") alertToAssumedCost(draft, turn, result);
  for (const { call, remedy } of result.denied.slice(0, 3))
    raiseAlert(draft, goalId, "denied", `${agentId} was denied ${oneLine(call)}. ${remedy}`);
  return result;
}

/** Tells the owner when a ceiling of theirs counts a turn by an assumed rate. */
function alertToAssumedCost(draft: Draft, { goalId, agentId }: Turn, result: TurnResult): void {
  const { quota } = getGoal(draft.state, goalId);
  const lacksDollars = quota.usd !== null && result.usd === null;
  const rate = `$${UNPRICED_USD_PER_MILLION} for a million tokens`;
  if (result.tokens === null && (lacksDollars || quota.tokens !== null)) {
    const text = `${agentId} reported no tokens, so each full minute of such a turn counts as ${withCommas(UNREPORTED_TOKENS_PER_MINUTE)} tokens against the quota${lacksDollars ? `, at ${rate}` : ""}. For an exact bound, use \`loopx quota set --minutes N\` instead.`;
    raiseAlert(draft, goalId, "harness", text);
  } else if (lacksDollars && result.tokens) {
    const text = `The price of ${agentId}'s model is unknown, so its turns count as ${rate} against the quota of dollars. For an exact bound, use \`loopx quota set --tokens N\` instead.`;
    raiseAlert(draft, goalId, "harness", text);
  }
}

/** A todo with no check is accepted as reported, and its evidence is marked as claimed. */
export function closeIfUnchecked(draft: Draft, todo: Todo, tree: string | null): void {
  if (todo.stage.kind !== "reported" || todo.check !== null) return;
  if (isOnHold(draft, getGoal(draft.state, todo.goalId), workingTreeOf(draft.state, todo))) return;
  const { by, text } = todo.stage;
  const claim = { goalId: todo.goalId, todoId: todo.id, by, text, tree };
  submitTodo(draft, todo, addEvidence(draft, { ...claim, kind: "claimed" }));
}

function outcomeOf(
  { subject, marks, runner, harness }: Turn,
  todo: Todo | null,
  report: TurnReport,
): Outcome {
  if (todo && (todo.stage.kind === "done" || isPastCheck(todo))) return "completed";
  if (marks.includes("reviewed")) return "reviewed";
  if (marks.includes("check_failed")) return "check_failed";
  // A script exits with its last command's status, and a call that LoopX refused exits with 1.
  const passesOnRefusal =
    report.ending === "error" && harness === "shell" && marks.includes("refused");
  if (report.ending !== "exited" && !passesOnRefusal) return OUTCOME_OF_ENDING[report.ending];
  if (subject.kind === "monitor") return "observed";
  if (subject.kind === "review") return "no_progress";
  // A completion that is still unchecked waits for the owner.
  if (marks.includes("asked") || todo?.stage.kind === "reported") return "asked";
  if (marks.includes("replanned")) return "replanned";
  if (subject.kind === "replan") return "replan_noop";
  // A self-driven agent may be in a sandbox that allows no checkpoint. Its handoff then counts.
  const progressed = report.changes
    ? report.changes.count > 0
    : !runner && marks.includes("handed_off");
  return progressed ? "progressed" : "no_progress";
}

function settleReplan(draft: Draft, turn: Turn, { outcome, detail, changes }: TurnResult): void {
  const { goalId } = turn;
  if (turn.marks.includes("replanned") || turn.marks.includes("asked")) {
    recordReplan(draft, goalId, `Turn ${turn.id} changed the plan.`, turn.id);
  }
  const attempt = isProgress(outcome) ? null : { by: turn.agentId, outcome, detail };
  draft.emit({ type: "replan_attempted", goalId, attempt });
  if (changes?.count) outdateAcceptance(draft, goalId);
}

/** Counts from the turn's end, so that a slow prompt monitor cannot starve the todos. */
function reschedule(draft: Draft, monitorId: string): void {
  const { schedule, expiresAt } = getMonitor(draft.state, monitorId);
  const dueAt = nextOccurrence(schedule, draft.now) ?? expiresAt;
  draft.emit({ type: "monitor_rescheduled", monitorId, dueAt });
}

function leaveUnfinished(
  draft: Draft,
  turn: Turn,
  { id: todoId, turnsWithoutProgress = 0, lastAttempt, handoff: earlier }: Todo,
  result: TurnResult,
  report: TurnReport,
): void {
  draft.emit({ type: "todo_released", todoId });
  // A failed check has recorded its own output, which a turn that did nothing must not displace.
  const files = result.changes?.files ?? [];
  const keepsCheckOutput = lastAttempt?.outcome === "check_failed" && files.length === 0;
  if (result.outcome !== "check_failed" && !keepsCheckOutput) {
    const changed = files.length > 0 ? `\nIt left changes in: ${listSome(files, 20)}.` : "";
    const attempt = { by: turn.agentId, outcome: result.outcome, detail: result.detail + changed };
    draft.emit({ type: "todo_attempted", todoId, attempt });
  }
  if (isCounted(turn, report)) {
    const turns = isProgress(result.outcome) ? 0 : turnsWithoutProgress + 1;
    draft.emit({ type: "todo_stall_counted", todoId, turnsWithoutProgress: turns });
  }
  if (report.failoverTo) {
    const note = `${turn.agentId} could not go on: ${oneLine(result.detail)}`;
    const next = earlier ? (earlier.next ?? earlier.note) : null;
    const handoff = { from: turn.agentId, to: report.failoverTo, note, next };
    const reservedUntil = draft.now + RESERVATION_MS;
    draft.emit({ type: "todo_handed_off", todoId, handoff: { ...handoff, reservedUntil } });
  }
}

/** Stalls and the breaker count the agent's failures, not the vendor's limits, a login or a Stop. */
function isCounted({ subject }: Turn, { ending }: TurnReport): boolean {
  return (
    subject.kind !== "monitor" &&
    ![...TURNED_AWAY, ...UNUSABLE, "ceiling", "stopped", "unprepared"].includes(ending)
  );
}

function countStreaks(draft: Draft, turn: Turn, { outcome }: TurnResult): void {
  const { streaks } = getGoal(draft.state, turn.goalId);
  // Changed files count as progress here only if the agent also wrote back.
  const silent = outcome === "progressed" && !turn.marks.includes("wrote_back");
  // Only a merged todo resets the count, or merges could fail for ever without tripping the breaker.
  const done = draft.state.todos.get(todoIdOf(turn) ?? "")?.status === "done";
  draft.emit({
    type: "streaks_counted",
    goalId: turn.goalId,
    streaks: {
      withoutProgress: isProgress(outcome) && !silent ? 0 : streaks.withoutProgress + 1,
      withoutCompletion: done ? 0 : streaks.withoutCompletion + 1,
      harnessFailures: outcome === "failed" ? streaks.harnessFailures + 1 : 0,
    },
  });
}
