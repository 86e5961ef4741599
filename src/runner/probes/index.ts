import type { Actor, Context, Goal, State } from "../../kernel/model";
import { Refusal } from "../../kernel/refusal";
import type { SeenChanges } from "../../kernel/rules/changes";
import { type DueProbe, dueProbes } from "../../kernel/rules/due-probes";
import { outdateAcceptance } from "../../kernel/rules/effects";
import { isHere } from "../../kernel/rules/placement";
import { isGone, recover } from "../../kernel/rules/recovery";
import { shouldRun } from "../../kernel/rules/should-run";
import { homeOf, isFree } from "../../kernel/rules/working-trees";
import { getGoal, LOOPX } from "../../kernel/state";
import type { Host } from "../host";
import { runAcceptance } from "./acceptance";
import { runAction } from "./action";
import { runCheck } from "./check";
import { runInspection } from "./inspect";
import { runMerge } from "./merge";
import { runPoll } from "./poll";
import { stoppably } from "./stoppable";

// A probe is work that LoopX does itself, with no model. Each one does nothing unless it is due and
// no other process has it.

/** Commits what time alone has changed: lost turns, with what they left behind, and expiries. */
export async function catchUp(host: Host, actor: Actor = LOOPX): Promise<void> {
  const context = host.store.context();
  const leftBehind = new Map<string, SeenChanges | null>();
  for (const turn of context.state.turns.values()) {
    if (!isGone(context, turn)) continue;
    const seen = await host.trees.changesIn(turn);
    // A self-driven agent's sandbox may have allowed no checkpoint, which says nothing of its files.
    if (seen || turn.runner) leftBehind.set(turn.id, seen);
  }
  await host.store.commit(actor, (draft) => recover(draft, leftBehind));
  await host.trees.tidy();
}

export function probesDue(context: Context, goalId: string | undefined): DueProbe[] {
  return goalsIn(context.state, goalId).flatMap((goal) => dueProbes(context, goal));
}

function goalsIn(state: State, goalId: string | undefined): Goal[] {
  return goalId ? [getGoal(state, goalId)] : [...state.goals.values()];
}

/**
 * Runs each probe that is due, and those that they make due, once. If the owner stops one, it
 * refuses, so that no turn follows.
 */
export async function runDueProbes(
  host: Host,
  goalId: string | undefined,
  signal: AbortSignal,
  actor?: Actor,
): Promise<void> {
  await catchUp(host, actor);
  await recheckFailedAcceptance(host, goalId);
  const ran = new Set<string>();
  while (!signal.aborted) {
    const due = probesDue(host.store.context(), goalId);
    const probe = due.find(({ kind, subject }) => !ran.has(kind + subject));
    if (!probe) return;
    ran.add(probe.kind + probe.subject);
    const { wasStopped } = await runProbe(host, probe, signal);
    if (wasStopped)
      throw new Refusal("should_not_run", "Stopped by the owner.", "No turn follows.");
  }
}

/** Runs a failed acceptance again before paying for a replan: its cause may have gone meanwhile. */
export async function recheckFailedAcceptance(
  host: Host,
  goalId: string | undefined,
): Promise<void> {
  const context = host.store.context();
  for (const goal of goalsIn(context.state, goalId)) {
    const { id, status, acceptance } = goal;
    const failed = acceptance?.final && acceptance.results.some(({ passed }) => !passed);
    if (!isHere(context, goal)) continue;
    if (status !== "active" || !failed || !isFree(context, goal, homeOf(goal))) continue;
    const wouldReplan = shouldRun(context, { goalId: id }).code === "acceptance_failed";
    if (wouldReplan || (await host.trees.checkpoint(homeOf(goal))) !== acceptance.tree)
      await host.store.commit(LOOPX, (draft) => outdateAcceptance(draft, id));
  }
}

export function runProbe(
  host: Host,
  probe: DueProbe,
  signal: AbortSignal,
): Promise<{ wasStopped: boolean }> {
  return stoppably(host, probe.subject, signal, (stoppable) => runByKind(host, probe, stoppable));
}

async function runByKind(host: Host, probe: DueProbe, signal: AbortSignal): Promise<void> {
  if (probe.kind === "acceptance") await runAcceptance(host, probe.goalId, signal);
  else if (probe.kind === "action") await runAction(host, probe.subject, signal);
  else if (probe.kind === "inspection") await runInspection(host, probe.gateId);
  else if (probe.kind === "poll") await runPoll(host, probe.monitorId, signal);
  else await (probe.kind === "check" ? runCheck : runMerge)(host, probe.todoId, signal);
}
