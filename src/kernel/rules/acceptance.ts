import type { Draft } from "../draft";
import type { CommandVerdict, Finding, Goal, Runner } from "../model";
import { getGoal, ofGoal } from "../state";
import { recordFinalDoubts } from "./doubts";
import {
  acceptanceCommands,
  acceptanceSubject,
  hasRunOut,
  isAcceptanceDue,
  lacksRunAtStart,
} from "./due-probes";
import { addEvidence, evidenceOf, startProbe } from "./effects";
import { type RepeatedCheck, reopenFailed, repeatedChecks } from "./final-checks";
import { recordBaseline } from "./metric";
import { closeIfReproduced, pauseIfNotReproduced } from "./reproduction";
import { RUNS_PER_COMMAND } from "./verification";
import { homeOf, isFree } from "./working-trees";

export interface AcceptanceRun {
  readonly commands: readonly string[];
  /** The done todos' checks, which the final run repeats. */
  readonly checks: readonly RepeatedCheck[];
  /** How many todos the goal had, if its plan had run out; null for the run at the start. */
  readonly closedTodos: number | null;
}

export function startAcceptance(
  draft: Draft,
  goalId: string,
  runner: Runner,
): AcceptanceRun | null {
  const goal = getGoal(draft.state, goalId);
  if (goal.status !== "active" || !isAcceptanceDue(draft, goal)) return null;
  if (!isFree(draft, goal, homeOf(goal))) return null;
  const commands = acceptanceCommands(goal);
  const closedTodos = closedTodosOf(draft, goal);
  const checks = closedTodos === null ? [] : repeatedChecks(draft, goal);
  const limitMs = goal.limits.checkMs * (commands.length + checks.length) * RUNS_PER_COMMAND;
  startProbe(draft, acceptanceSubject(goalId), runner, limitMs, [homeOf(goal)]);
  return { commands, checks, closedTodos };
}

function closedTodosOf({ state }: Draft, goal: Goal): number | null {
  return hasRunOut(state, goal) ? ofGoal(state.todos, goal.id).length : null;
}

/** What the final run gives beside acceptance: a verdict for each repeated check, and its doubts. */
export interface FinalRun {
  readonly checks?: readonly CommandVerdict[];
  readonly findings?: readonly Finding[];
}

/** `tree` is the one that the commands left, since they may build or format as they go. */
export function finishAcceptance(
  draft: Draft,
  goalId: string,
  run: AcceptanceRun,
  results: readonly CommandVerdict[],
  tree: string | null,
  { checks = [], findings = [] }: FinalRun = {},
): void {
  draft.emit({ type: "probe_ended", subject: acceptanceSubject(goalId) });
  const goal = getGoal(draft.state, goalId);
  const commands = results.map(({ command }) => command);
  // Stopped part-way, or the owner changed the criteria meanwhile.
  if (commands.join("\0") !== acceptanceCommands(goal).join("\0")) return;
  if (checks.length < run.checks.length) return;
  const final = run.closedTodos !== null && run.closedTodos === closedTodosOf(draft, goal);
  const label = final ? "Acceptance" : "At the start, acceptance";
  for (const result of results) addEvidence(draft, { goalId, tree, ...evidenceOf(label, result) });
  recordBaseline(draft, goalId, results);
  if (goal.acceptance === null) {
    pauseIfNotReproduced(draft, goalId, results);
    closeIfReproduced(draft, goalId, results, tree);
  }

  const passed = passing(results).length;
  const todoCount = goal.acceptance?.todoCount ?? 0;
  const mostPassed = bestSoFar(goal, commands);
  const covered = final ? (run.closedTodos ?? 0) : todoCount;
  const counts = { todoCount: covered, mostPassed: Math.max(mostPassed, passed) };
  const isStart = !final && lacksRunAtStart(draft.state, goal);
  const passedAtStart = isStart ? passing(results) : goal.acceptance?.passedAtStart;
  const acceptance = { final, results, tree, ...counts, passedAtStart };
  draft.emit({ type: "acceptance_checked", goalId, acceptance });
  if (final && reopenFailed(draft, goalId, run.checks, checks, tree)) return;
  if (final && passed === results.length) recordFinalDoubts(draft, goalId, findings);
  if (covered === todoCount) return;
  const gained = passed > mostPassed || passed === results.length;
  const exhaustedPlans = gained ? 0 : goal.streaks.exhaustedPlans + 1;
  draft.emit({ type: "streaks_counted", goalId, streaks: { exhaustedPlans } });
}

/** The most commands that have passed at once. Commands that the owner has since removed do not count. */
function bestSoFar({ acceptance }: Goal, commands: readonly string[]): number {
  if (!acceptance) return 0;
  const kept = acceptance.results.filter(({ command }) => commands.includes(command));
  if (kept.length === acceptance.results.length) return acceptance.mostPassed;
  return kept.filter(({ passed }) => passed).length;
}

function passing(results: readonly CommandVerdict[]): string[] {
  return results.flatMap(({ command, passed }) => (passed ? command : []));
}
