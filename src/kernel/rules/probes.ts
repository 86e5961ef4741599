import { earliest } from "../duration";
import type { Context, Goal, Monitor, State } from "../model";
import { isClosed, liveMonitors, ofGoal, turnOn } from "../state";

/** Work that LoopX does itself, with no model. */
export type DueProbe =
  | { readonly kind: "check"; readonly subject: string; readonly todoId: string }
  | { readonly kind: "acceptance"; readonly subject: string; readonly goalId: string }
  | { readonly kind: "poll"; readonly subject: string; readonly monitorId: string };

export const acceptanceSubject = (goalId: string): string => `acceptance:${goalId}`;

export function dueProbes(context: Context, goal: Goal): DueProbe[] {
  if (goal.status !== "active") return [];
  const { state, machine, now } = context;
  const due: DueProbe[] = [];
  for (const { id, completion, check } of ofGoal(state.todos, goal.id)) {
    // A launched turn's own runner checks its todo, once the harness has exited.
    if (!completion || check === null || turnOn(state, id)?.runner) continue;
    if (machine.isAllowed(check)) due.push({ kind: "check", subject: id, todoId: id });
  }
  for (const monitor of liveMonitors(state, goal.id)) {
    const at = nextPollAt(context, monitor);
    if (at === null || at > now) continue;
    due.push({ kind: "poll", subject: monitor.id, monitorId: monitor.id });
  }
  if (isAcceptanceDue(context, goal) && treeHolder(state) === null) {
    due.push({ kind: "acceptance", subject: acceptanceSubject(goal.id), goalId: goal.id });
  }
  return due.filter(({ subject }) => !state.probes.has(subject));
}

/** Null for a monitor that LoopX does not poll: a prompt, or a command that is not yet allowed. */
export function nextPollAt({ machine, now }: Context, monitor: Monitor): number | null {
  if (monitor.command === null || !machine.isAllowed(monitor.command)) return null;
  const polls = machine.polls(monitor.id);
  // A poll that lies in the future means that the clock was set back, which must not blind a watch.
  const setBack = "everyMs" in monitor.schedule && (polls?.lastSuccessAt ?? now) > now;
  return setBack ? now : (polls?.nextAt ?? monitor.dueAt);
}

/** The first moment after `after` at which one of the goal's monitors needs attention. */
export function nextMonitorWake(context: Context, goal: Goal, after = -Infinity): number | null {
  return earliest(
    liveMonitors(context.state, goal.id)
      .flatMap((monitor) => [
        monitor.prompt !== null && monitor.dueAt > context.now ? monitor.dueAt : null,
        nextPollAt(context, monitor),
        monitor.expiresAt,
      ])
      .filter((at) => at !== null && at > after),
  );
}

export function acceptanceCommands(goal: Goal): string[] {
  return goal.criteria.flatMap(({ command }) => command ?? []);
}

/** Acceptance runs at the start, to show what already fails, and whenever the plan runs out. */
export function isAcceptanceDue({ state, machine }: Context, goal: Goal): boolean {
  const commands = acceptanceCommands(goal);
  if (commands.length === 0 || !commands.every((command) => machine.isAllowed(command))) {
    return false;
  }
  return goal.acceptance === null || (!goal.acceptance.final && hasRunOut(state, goal));
}

/** Whether the goal had a plan, and none of it is left to do or to rethink. */
export function hasRunOut(state: State, goal: Goal): boolean {
  if (goal.plan !== "approved" || goal.replanCauses.length > 0) return false;
  const todos = ofGoal(state.todos, goal.id);
  return todos.length > 0 ? todos.every(isClosed) : liveMonitors(state, goal.id).length === 0;
}

/** Names what has the working tree to itself, if anything has. */
export function treeHolder(state: State): string | null {
  const turn = [...state.turns.values()].find(({ runner }) => runner !== null);
  if (turn) return `${turn.agentId} (turn ${turn.id})`;
  return [...state.probes.values()].some(({ holdsTree }) => holdsTree) ? "acceptance" : null;
}
