import { CHECKOUT, type CommandVerdict, type WorkingTree } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import { finishAction, startAction } from "../kernel/rules/actions";
import { pauseForWorktree } from "../kernel/rules/effects";
import {
  type Standard,
  SUCCEEDS,
  standardAfterMerge,
  standardOfAcceptance,
  standardOfCheck,
} from "../kernel/rules/judging";
import { finishLeftovers, startLeftovers } from "../kernel/rules/leftovers";
import { finishMerge, type MergeResult, startMerge } from "../kernel/rules/merges";
import { isExperiment, recordSetAside, unfinishedTries } from "../kernel/rules/metric";
import { NOT_RUN } from "../kernel/rules/monitors";
import {
  finishAcceptance,
  finishCheck,
  startAcceptance,
  startCheck,
} from "../kernel/rules/verification";
import { holderOf, homeOf, workingTreeOf } from "../kernel/rules/working-trees";
import { getGoal, getTodo, LOOPX } from "../kernel/state";
import { listSome, oneLine } from "../kernel/text";
import type { Host } from "./host";

// The probes that give a verdict. Each does nothing unless it is due and no other process has it.

interface Place {
  readonly goalId: string;
  readonly workingTree: WorkingTree;
  readonly todoId?: string;
  /** The gate whose action runs. */
  readonly gateId?: string;
}

export async function runCheck(host: Host, todoId: string, signal: AbortSignal): Promise<void> {
  const command = await host.store.commit(LOOPX, (draft) => startCheck(draft, todoId, host.runner));
  if (command === null) return;
  const { state } = host.store.context();
  const todo = getTodo(state, todoId);
  const place = { goalId: todo.goalId, todoId, workingTree: workingTreeOf(state, todo) };
  const ready = await prepare(host, place, signal);
  const goal = getGoal(state, todo.goalId);
  const about = { ...place, standard: standardOfCheck(goal, todo) };
  let verdict = ready ? await judge(host, `Checking ${todoId}`, command, about, signal) : null;
  const tree = await host.trees.checkpoint(place.workingTree);
  // Before the verdict is recorded, so that no kill can leave the next experiment on top of this one.
  if (verdict?.passed === false && isExperiment(goal, todo)) {
    if ((await orPause(host, goal.id, host.trees.discard(todo), signal)) === null) verdict = null;
    else host.say("plain", "The experiment is reverted.");
  }
  await host.store.commit(LOOPX, (draft) => finishCheck(draft, todoId, verdict, tree));
}

export async function runAcceptance(
  host: Host,
  goalId: string,
  signal: AbortSignal,
): Promise<void> {
  await commitLeftovers(host, goalId, signal);
  const run = await host.store.commit(LOOPX, (draft) =>
    startAcceptance(draft, goalId, host.runner),
  );
  if (run === null) return;
  const goal = getGoal(host.store.context().state, goalId);
  const place = { goalId, workingTree: homeOf(goal) };
  const expectsFailure = run.closedTodos === null;
  const label = expectsFailure ? "Acceptance at the start" : "Acceptance";
  const verdicts: CommandVerdict[] = [];
  for (const command of (await prepareWithoutTries(host, place, signal)) ? run.commands : []) {
    const about = { ...place, expectsFailure, standard: standardOfAcceptance(goal, command) };
    const verdict = await judge(host, label, command, about, signal);
    if (verdict) verdicts.push(verdict);
  }
  const tree = await host.trees.checkpoint(place.workingTree);
  await host.store.commit(LOOPX, (draft) => finishAcceptance(draft, goalId, run, verdicts, tree));
}

export async function commitLeftovers(
  host: Host,
  goalId: string,
  signal: AbortSignal,
): Promise<void> {
  const { store, trees } = host;
  const goal = getGoal(store.context().state, goalId);
  if (!goal.branch) return;
  if (!(await store.commit(LOOPX, (draft) => startLeftovers(draft, goalId, host.runner)))) return;
  const workingTree = homeOf(goal);
  // What acceptance itself wrote last time is no work.
  const isWork =
    (await prepareWithoutTries(host, { goalId, workingTree }, signal)) &&
    (await trees.checkpoint(workingTree)) !== goal.acceptance?.tree;
  const message = "Keep what no finished todo committed";
  const tip = isWork
    ? await orPause(host, goalId, trees.commit(workingTree, message), signal)
    : null;
  await store.commit(LOOPX, (draft) => finishLeftovers(draft, goalId, tip));
}

export async function runMerge(host: Host, todoId: string, signal: AbortSignal): Promise<void> {
  const todo = await host.store.commit(LOOPX, (draft) => startMerge(draft, todoId, host.runner));
  if (todo === null) return;
  const { goalId, check } = todo;
  const { state, machine } = host.store.context();
  const place = { goalId, todoId, workingTree: homeOf(getGoal(state, goalId)) };
  const about = { ...place, standard: standardAfterMerge(todo) };
  const recheck = async (): Promise<CommandVerdict | null> =>
    check !== null && machine.isAllowed(check)
      ? judge(host, `Checking ${todoId} after the merge`, check, about, signal)
      : null;
  const merging = host.trees.merge(todo, recheck, signal);
  const result: MergeResult = (await orPause(host, goalId, merging, signal)) ?? { kind: "stopped" };
  await host.store.commit(LOOPX, (draft) => finishMerge(draft, todoId, result));
  if (result.kind === "merged") host.say("good", `${todoId} is on ${place.workingTree}.`);
  else if ("files" in result)
    host.say("warning", `${todoId} has a conflict in ${listSome(result.files)}.`);
}

/** Null if it did not run to its end here. */
export async function runAction(
  host: Host,
  gateId: string,
  signal: AbortSignal,
): Promise<CommandVerdict | null> {
  const gate = await host.store.commit(LOOPX, (draft) => startAction(draft, gateId, host.runner));
  if (gate === null) return null;
  const { goalId, action } = gate;
  const place = { goalId, workingTree: action.workingTree };
  const ready = await prepare(host, place, signal);
  const verdict = ready
    ? await judge(host, `Running ${gateId}`, action.command, { ...place, gateId }, signal)
    : null;
  await host.store.commit(LOOPX, (draft) => finishAction(draft, gate, verdict));
  const { state } = host.store.context();
  const goal = getGoal(state, goalId);
  const spent = gate.kind === "merge" && verdict?.passed && goal.status === "done";
  if (spent && holderOf(state, homeOf(goal)) === null) await host.trees.remove(homeOf(goal));
  return verdict;
}

/** False if the working tree cannot be used, which pauses the goal. */
export async function prepare(
  host: Host,
  { goalId, workingTree }: Place,
  signal: AbortSignal,
): Promise<boolean> {
  if (workingTree === CHECKOUT) return true;
  return (
    (await orPause(host, goalId, host.trees.prepare(goalId, workingTree, signal), signal)) !== null
  );
}

/** Also sets another todo's unfinished experiment aside, or it would be kept without being measured. */
export async function prepareWithoutTries(
  host: Host,
  place: Place,
  signal: AbortSignal,
): Promise<boolean> {
  if (!(await prepare(host, place, signal))) return false;
  const { state } = host.store.context();
  for (const todo of unfinishedTries(state, getGoal(state, place.goalId), place.workingTree)) {
    if (todo.id === place.todoId) continue;
    if ((await orPause(host, todo.goalId, host.trees.discard(todo), signal)) === null) return false;
    await host.store.commit(LOOPX, (draft) => recordSetAside(draft, todo));
    host.say("plain", `The unfinished experiment of ${todo.id} is set aside.`);
  }
  return true;
}

async function orPause<T>(
  host: Host,
  goalId: string,
  work: Promise<T>,
  signal: AbortSignal,
): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (signal.aborted) return null;
    const { message, next } = Refusal.from(error);
    host.say("bad", `${message}\n${next}`);
    await host.store.commit(LOOPX, (draft) =>
      pauseForWorktree(draft, goalId, `${message}\n${next}`),
    );
    return null;
  }
}

/** Null if it was stopped before it could give a verdict. */
async function judge(
  host: Host,
  label: string,
  command: string,
  about: Place & { readonly expectsFailure?: boolean; readonly standard?: Standard },
  signal: AbortSignal,
): Promise<CommandVerdict | null> {
  if (signal.aborted) return null;
  host.say("step", `${label}: ${oneLine(command)}`);
  const { goalId, todoId = "", gateId = "", workingTree, standard = SUCCEEDS } = about;
  const { state } = host.store.context();
  const limitMs = getGoal(state, goalId).limits.checkMs;
  const scope = state.todos.get(todoId)?.scope.join("\n") ?? "";
  const env = {
    LOOPX_GOAL_ID: goalId,
    LOOPX_TODO_ID: todoId,
    LOOPX_TODO_SCOPE: scope,
    LOOPX_GATE_ID: gateId,
  };
  const seen = await host.runCommand(command, {
    workingTree,
    limitMs,
    signal,
    env,
  });
  if (signal.aborted) return null;
  const verdict = standard(command, seen);
  const code = seen.exitCode ? ` with exit code ${seen.exitCode}` : "";
  const why = verdict.remark ? `: ${verdict.remark}` : "";
  if (verdict.passed) host.say("good", `Passed${why}.`);
  else if (about.expectsFailure && !NOT_RUN.includes(seen.exitCode ?? 0))
    host.say("quiet", `Fails for now${why}.`);
  else host.say("bad", `Failed${code}${why}.\n${verdict.output}`.trim());
  return verdict;
}
