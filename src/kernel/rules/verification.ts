import type { Draft } from "../draft";
import { UNSEEN_RUNNER_GRACE_MS } from "../limits";
import type { CommandVerdict, Goal, Runner } from "../model";
import { getGoal, getTodo, ofGoal, turnOn } from "../state";
import { oneLine } from "../text";
import { addEvidence, finishTodo } from "./effects";
import {
  acceptanceCommands,
  acceptanceSubject,
  hasRunOut,
  isAcceptanceDue,
  treeHolder,
} from "./probes";

/** Takes a todo's pending check, unless another process has it. Gives the command to run. */
export function startCheck(draft: Draft, todoId: string, runner: Runner): string | null {
  const { completion, check, goalId } = getTodo(draft.state, todoId);
  const holder = turnOn(draft.state, todoId)?.runner ?? runner;
  if (!completion || check === null || !draft.machine.isAllowed(check)) return null;
  if (holder.id !== runner.id || draft.state.probes.has(todoId)) return null;
  startProbe(draft, todoId, runner, getGoal(draft.state, goalId).limits.checkMs, false);
  return check;
}

/** With no verdict, as after a Stop, the check stays due. */
export function finishCheck(
  draft: Draft,
  todoId: string,
  verdict: CommandVerdict | null,
  tree: string | null,
): void {
  draft.emit({ type: "probe_ended", subject: todoId });
  const todo = getTodo(draft.state, todoId);
  if (!verdict || !todo.completion || todo.check !== verdict.command) return;
  const about = { goalId: todo.goalId, todoId, tree };
  addEvidence(draft, { ...about, ...todo.completion, kind: "claimed" });
  const evidence = addEvidence(draft, { ...about, ...evidenceOf("Check", verdict) });
  if (verdict.passed) {
    finishTodo(draft, todo, evidence);
    return;
  }
  const detail = `${evidence.text}\n${verdict.output}`;
  const attempt = { by: todo.completion.by, outcome: "check_failed", detail } as const;
  draft.emit({ type: "completion_refuted", todoId });
  draft.emit({ type: "todo_attempted", todoId, attempt });
  const turn = turnOn(draft.state, todoId);
  if (turn) draft.mark(turn.id, "check_failed");
}

export interface AcceptanceRun {
  readonly commands: readonly string[];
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
  if (treeHolder(draft.state) !== null) return null;
  const commands = acceptanceCommands(goal);
  startProbe(draft, acceptanceSubject(goalId), runner, goal.limits.checkMs * commands.length, true);
  return { commands, closedTodos: closedTodosOf(draft, goal) };
}

function closedTodosOf({ state }: Draft, goal: Goal): number | null {
  return hasRunOut(state, goal) ? ofGoal(state.todos, goal.id).length : null;
}

/** `tree` is the one that the commands left, since they may build or format as they go. */
export function finishAcceptance(
  draft: Draft,
  goalId: string,
  run: AcceptanceRun,
  results: readonly CommandVerdict[],
  tree: string | null,
): void {
  draft.emit({ type: "probe_ended", subject: acceptanceSubject(goalId) });
  const goal = getGoal(draft.state, goalId);
  const commands = results.map(({ command }) => command);
  // Stopped part-way, or the owner changed the criteria meanwhile.
  if (commands.join("\0") !== acceptanceCommands(goal).join("\0")) return;
  const final = run.closedTodos !== null && run.closedTodos === closedTodosOf(draft, goal);
  const label = final ? "Acceptance" : "At the start, acceptance";
  for (const result of results) addEvidence(draft, { goalId, tree, ...evidenceOf(label, result) });

  const passed = results.filter((result) => result.passed).length;
  const todoCount = goal.acceptance?.todoCount ?? 0;
  const mostPassed = bestSoFar(goal, commands);
  const judged = final ? (run.closedTodos ?? 0) : todoCount;
  const acceptance = {
    final,
    results,
    tree,
    todoCount: judged,
    mostPassed: Math.max(mostPassed, passed),
  };
  draft.emit({ type: "acceptance_checked", goalId, acceptance });
  if (judged === todoCount) return;
  const gained = passed > mostPassed || passed === results.length;
  const exhaustedPlans = gained ? 0 : goal.streaks.exhaustedPlans + 1;
  draft.emit({ type: "streaks_counted", goalId, streaks: { exhaustedPlans } });
}

/** A record set under other criteria might be out of reach, so only what was kept counts. */
function bestSoFar({ acceptance }: Goal, commands: readonly string[]): number {
  if (!acceptance) return 0;
  const kept = acceptance.results.filter(({ command }) => commands.includes(command));
  if (kept.length === acceptance.results.length) return acceptance.mostPassed;
  return kept.filter(({ passed }) => passed).length;
}

function startProbe(
  draft: Draft,
  subject: string,
  runner: Runner,
  limitMs: number,
  holdsTree: boolean,
): void {
  const expiresAt = draft.now + limitMs + UNSEEN_RUNNER_GRACE_MS;
  draft.emit({ type: "probe_started", probe: { subject, holdsTree, runner, expiresAt } });
}

function evidenceOf(
  label: string,
  { command, passed, output }: CommandVerdict,
): { kind: "verified"; by: string; text: string; output: string } {
  const text = `${label} ${passed ? "passed" : "failed"}: ${oneLine(command, 300)}`;
  return { kind: "verified", by: "loopx", text, output };
}
