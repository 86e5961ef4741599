import type { Draft } from "../kernel/draft";
import { isoTime } from "../kernel/duration";
import type { Actor, Goal, State } from "../kernel/model";
import { numberIn } from "../kernel/number";
import type { SeenChanges } from "../kernel/rules/changes";
import { outdateAcceptance } from "../kernel/rules/effects";
import { observe } from "../kernel/rules/monitors";
import { type DueProbe, dueProbes } from "../kernel/rules/probes";
import { isGone, recover } from "../kernel/rules/recovery";
import { recordPoll } from "../kernel/rules/schedule";
import { shouldRun } from "../kernel/rules/should-run";
import { homeOf, isFree } from "../kernel/rules/working-trees";
import { getGoal, getMonitor, LOOPX } from "../kernel/state";
import { runAcceptance, runAction, runCheck, runMerge } from "./checks";
import type { Host } from "./host";

/** Commits what time alone has changed: lost turns, with what they left behind, and expiries. */
export async function catchUp(host: Host, actor: Actor = LOOPX): Promise<void> {
  const context = host.store.context();
  const leftBehind = new Map<string, SeenChanges | null>();
  for (const turn of context.state.turns.values()) {
    if (turn.runner && isGone(context, turn))
      leftBehind.set(turn.id, await host.trees.changesIn(turn));
  }
  await host.store.commit(actor, (draft) => recover(draft, leftBehind));
}

export function probesDue(host: Host, goalId: string | undefined): DueProbe[] {
  const context = host.store.context();
  return goalsIn(context.state, goalId).flatMap((goal) => dueProbes(context, goal));
}

function goalsIn(state: State, goalId: string | undefined): Goal[] {
  return goalId ? [getGoal(state, goalId)] : [...state.goals.values()];
}

/** Runs each probe that is due, and those that they make due, once. */
export async function tick(
  host: Host,
  goalId: string | undefined,
  signal: AbortSignal,
  actor?: Actor,
): Promise<void> {
  await catchUp(host, actor);
  await recheckFailedAcceptance(host, goalId);
  const ran = new Set<string>();
  while (!signal.aborted) {
    const probe = probesDue(host, goalId).find(({ kind, subject }) => !ran.has(kind + subject));
    if (!probe) return;
    ran.add(probe.kind + probe.subject);
    await runProbe(host, probe, signal);
  }
}

/** The owner may have mended the tree, or a service may be back. Finding out is free; a replan is not. */
export async function recheckFailedAcceptance(
  host: Host,
  goalId: string | undefined,
): Promise<void> {
  const context = host.store.context();
  for (const goal of goalsIn(context.state, goalId)) {
    const { id, status, acceptance } = goal;
    const failed = acceptance?.final && acceptance.results.some(({ passed }) => !passed);
    if (status !== "active" || !failed || !isFree(context, goal, homeOf(goal))) continue;
    const wouldReplan = shouldRun(context, { goalId: id }).code === "acceptance_failed";
    if (wouldReplan || (await host.trees.checkpoint(homeOf(goal))) !== acceptance.tree)
      await host.store.commit(LOOPX, (draft) => outdateAcceptance(draft, id));
  }
}

export async function runProbe(host: Host, probe: DueProbe, signal: AbortSignal): Promise<void> {
  if (probe.kind === "acceptance") await runAcceptance(host, probe.goalId, signal);
  else if (probe.kind === "action") await runAction(host, probe.subject, signal);
  else if (probe.kind === "poll") await poll(host, probe.monitorId, signal);
  else await (probe.kind === "check" ? runCheck : runMerge)(host, probe.todoId, signal);
}

async function poll(host: Host, monitorId: string, signal: AbortSignal): Promise<void> {
  const { state, machine, now: startedAt } = host.store.context();
  const monitor = getMonitor(state, monitorId);
  const previous = machine.polls(monitorId);
  const env = {
    LOOPX_GOAL_ID: monitor.goalId,
    LOOPX_MONITOR_ID: monitorId,
    LOOPX_LAST_SUCCESS_AT: isoTime(previous?.lastSuccessAt) ?? "",
  };
  const seen = await host.runCommand(monitor.command ?? "", {
    workingTree: homeOf(getGoal(state, monitor.goalId)),
    limitMs: monitor.timeoutMs,
    signal,
    env,
  });
  if (signal.aborted) return;
  // Another runner may have polled meanwhile. An older reading after its newer one would fire again.
  const isOvertaken = (draft: Draft): boolean =>
    getMonitor(draft.state, monitorId).reading !== monitor.reading;
  const { result, endedAt, news } = await host.store.commit(LOOPX, (draft) => ({
    result: isOvertaken(draft) ? null : observe(draft, monitorId, seen),
    endedAt: draft.now,
    news: draft.events.flatMap((event) => {
      if (event.type === "monitor_broke")
        return `Monitor ${monitorId} cannot poll: ${event.problem}`;
      return event.type === "monitor_triggered" ? event.text : [];
    }),
  }));
  if (result === null) return;
  for (const text of news) host.say("warning", text);
  const polled = { startedAt, endedAt, result, value: numberIn(seen.stdout) };
  host.store.savePolls(monitorId, recordPoll(monitor, previous, polled));
}
