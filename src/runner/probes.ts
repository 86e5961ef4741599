import type { Draft } from "../kernel/draft";
import { isoTime } from "../kernel/duration";
import type { Actor, Changes, CommandVerdict } from "../kernel/model";
import { outdateAcceptance } from "../kernel/rules/effects";
import { numberIn, observe } from "../kernel/rules/monitors";
import { type DueProbe, dueProbes, treeHolder } from "../kernel/rules/probes";
import { isGone, recover } from "../kernel/rules/recovery";
import { recordPoll } from "../kernel/rules/schedule";
import {
  finishAcceptance,
  finishCheck,
  startAcceptance,
  startCheck,
} from "../kernel/rules/verification";
import { getGoal, getMonitor, getTodo, LOOPX } from "../kernel/state";
import { oneLine } from "../kernel/text";
import type { Host } from "./host";

/** Commits what time alone has changed: lost turns, with what they left behind, and expiries. */
export async function catchUp(host: Host, actor: Actor = LOOPX): Promise<void> {
  const context = host.store.context();
  const leftBehind = new Map<string, Changes | null>();
  for (const turn of context.state.turns.values()) {
    if (turn.runner && isGone(context, turn))
      leftBehind.set(turn.id, await host.changesIn(turn.id));
  }
  await host.store.commit(actor, (draft) => recover(draft, leftBehind));
}

export function probesDue(host: Host, goalId: string | undefined): DueProbe[] {
  const context = host.store.context();
  const goals = goalId ? [getGoal(context.state, goalId)] : [...context.state.goals.values()];
  return goals.flatMap((goal) => dueProbes(context, goal));
}

/** Runs each probe that is due, and those that they make due, once. */
export async function tick(
  host: Host,
  goalId: string | undefined,
  signal: AbortSignal,
  actor?: Actor,
): Promise<void> {
  await catchUp(host, actor);
  await recheckFailedAcceptance(host);
  const ran = new Set<string>();
  while (!signal.aborted) {
    const probe = probesDue(host, goalId).find(({ subject }) => !ran.has(subject));
    if (!probe) return;
    ran.add(probe.subject);
    await runProbe(host, probe, signal);
  }
}

/** The owner may have mended the tree by hand. Finding out is free, and a replan is not. */
export async function recheckFailedAcceptance(host: Host): Promise<void> {
  const { state } = host.store.context();
  const failing = [...state.goals.values()].filter(
    ({ status, acceptance }) =>
      status === "active" && acceptance?.final && acceptance.results.some(({ passed }) => !passed),
  );
  if (failing.length === 0 || treeHolder(state) !== null) return;
  const tree = await host.checkpoint();
  await host.store.commit(LOOPX, (draft) => {
    for (const { id, acceptance } of failing)
      if (acceptance?.tree !== tree) outdateAcceptance(draft, id);
  });
}

export async function runProbe(host: Host, probe: DueProbe, signal: AbortSignal): Promise<void> {
  if (probe.kind === "check") await runCheck(host, probe.todoId, signal);
  else if (probe.kind === "acceptance") await runAcceptance(host, probe.goalId, signal);
  else await poll(host, probe.monitorId, signal);
}

/** Does nothing unless the todo is reported complete, its check is allowed, and nobody else has it. */
export async function runCheck(host: Host, todoId: string, signal: AbortSignal): Promise<void> {
  const command = await host.store.commit(LOOPX, (draft) => startCheck(draft, todoId, host.runner));
  if (command === null) return;
  const { goalId } = getTodo(host.store.context().state, todoId);
  const verdict = await judge(host, `Checking ${todoId}`, command, { goalId, todoId }, signal);
  const tree = await host.checkpoint();
  await host.store.commit(LOOPX, (draft) => finishCheck(draft, todoId, verdict, tree));
}

async function runAcceptance(host: Host, goalId: string, signal: AbortSignal): Promise<void> {
  const run = await host.store.commit(LOOPX, (draft) =>
    startAcceptance(draft, goalId, host.runner),
  );
  if (run === null) return;
  const atStart = run.closedTodos === null;
  const label = atStart ? "Acceptance at the start" : "Acceptance";
  const verdicts: CommandVerdict[] = [];
  for (const command of run.commands) {
    const verdict = await judge(host, label, command, { goalId, expectsFailure: atStart }, signal);
    if (verdict) verdicts.push(verdict);
  }
  const tree = await host.checkpoint();
  await host.store.commit(LOOPX, (draft) => finishAcceptance(draft, goalId, run, verdicts, tree));
}

/** Null if it was stopped before it could give a verdict. */
async function judge(
  host: Host,
  label: string,
  command: string,
  about: { goalId: string; todoId?: string; expectsFailure?: boolean },
  signal: AbortSignal,
): Promise<CommandVerdict | null> {
  if (signal.aborted) return null;
  host.say("step", `${label}: ${oneLine(command)}`);
  const limitMs = getGoal(host.store.context().state, about.goalId).limits.checkMs;
  const env = { LOOPX_GOAL_ID: about.goalId, LOOPX_TODO_ID: about.todoId ?? "" };
  const { exitCode, output } = await host.runCommand(command, { limitMs, signal, env });
  if (signal.aborted) return null;
  const passed = exitCode === 0;
  if (passed) host.say("good", "Passed.");
  else if (about.expectsFailure) host.say("quiet", "Fails for now.");
  else
    host.say(
      "bad",
      `Failed${exitCode === null ? "" : ` with exit code ${exitCode}`}.\n${output}`.trim(),
    );
  return { command, passed, output };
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
