import { earliest } from "../duration";
import {
  CHECKOUT,
  type Context,
  type Goal,
  type Monitor,
  type Runner,
  type State,
  type Todo,
} from "../model";
import { currentTodos, isClosed, liveMonitors, ofGoal, turnOn } from "../state";
import { isActionDue } from "./actions";
import { repeatedChecks } from "./final-checks";
import { awayReason, isHere } from "./placement";
import { isInspectionDue } from "./sending-gates";
import { isCheckHeld } from "./standing";
import { holderOf, homeOf, isFree, isOnHold, workingTreeOf } from "./working-trees";

/** Work that LoopX does itself, with no model. */
export type DueProbe =
  | { readonly kind: "check" | "merge"; readonly subject: string; readonly todoId: string }
  | { readonly kind: "acceptance"; readonly subject: string; readonly goalId: string }
  | { readonly kind: "action"; readonly subject: string }
  | { readonly kind: "inspection"; readonly subject: string; readonly gateId: string }
  | { readonly kind: "poll"; readonly subject: string; readonly monitorId: string };

export const acceptanceSubject = (goalId: string): string => `acceptance of ${goalId}`;

export function dueProbes(context: Context, goal: Goal): DueProbe[] {
  const { state, now } = context;
  // The owner has asked for these, so they run whatever the goal's status.
  const due: DueProbe[] = [...state.actions.values()]
    .filter((action) => action.gate.goalId === goal.id && isActionDue(context, action))
    .map(({ gate }) => ({ kind: "action", subject: gate.id }));
  if (!isHere(context, goal)) return due;
  for (const gate of ofGoal(state.gates, goal.id)) {
    if (isInspectionDue(context, goal, gate))
      due.push({ kind: "inspection", subject: `inspection of ${gate.id}`, gateId: gate.id });
  }
  if (goal.status !== "active" || awayReason(context, goal)) return due;
  for (const todo of currentTodos(state, goal.id)) {
    const about = { subject: todo.id, todoId: todo.id };
    if (isCheckDue(context, goal, todo)) due.push({ kind: "check", ...about });
    if (isMergeDue(context, goal, todo)) due.push({ kind: "merge", ...about });
  }
  for (const monitor of liveMonitors(state, goal.id)) {
    const at = nextPollAt(context, monitor);
    if (at === null || at > now) continue;
    due.push({ kind: "poll", subject: monitor.id, monitorId: monitor.id });
  }
  if (isAcceptanceDue(context, goal) && isFree(context, goal, homeOf(goal))) {
    due.push({ kind: "acceptance", subject: acceptanceSubject(goal.id), goalId: goal.id });
  }
  return due.filter(({ subject }) => !state.probes.has(subject));
}

/** A launched turn's todo is checked only by its own runner, once the harness has exited. */
export function isCheckDue(context: Context, goal: Goal, todo: Todo, runner?: Runner): boolean {
  const { state, machine } = context;
  if (todo.stage.kind !== "reported" || todo.check === null || state.probes.has(todo.id))
    return false;
  const workingTree = workingTreeOf(state, todo);
  if (!isHere(context, goal)) return false;
  if (!machine.isAllowed(todo.check) || isOnHold(context, goal, workingTree)) return false;
  if (isCheckHeld(state, todo)) return false;
  const turn = turnOn(state, todo.id);
  if (turn) return turn.runner === null || turn.runner.id === runner?.id;
  return workingTree === CHECKOUT || holderOf(state, workingTree) === null;
}

export function isMergeDue(context: Context, goal: Goal, todo: Todo): boolean {
  if (todo.stage.kind !== "checked" || !isHere(context, goal)) return false;
  const needed = [homeOf(goal), workingTreeOf(context.state, todo)];
  return needed.every((workingTree) => isFree(context, goal, workingTree));
}

/** Null for a monitor that LoopX does not poll: a prompt, or a command that is not yet allowed. */
export function nextPollAt({ machine, now }: Context, monitor: Monitor): number | null {
  if (monitor.command === null || !machine.isAllowed(monitor.command)) return null;
  const polls = machine.polls(monitor.id);
  // A last poll in the future means that the clock was set back, so the monitor polls at once.
  const setBack = (polls?.endedAt ?? polls?.lastSuccessAt ?? now) > now;
  return setBack ? now : (polls?.nextAt ?? monitor.dueAt);
}

/** The first moment after `after` at which one of the goal's monitors needs attention. */
export function nextMonitorWake(context: Context, goal: Goal, after = -Infinity): number | null {
  if (awayReason(context, goal)) return null;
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
export function isAcceptanceDue(context: Context, goal: Goal): boolean {
  const { state, machine } = context;
  const commands = acceptanceCommands(goal);
  const needed = goal.branch && goal.setupCommand ? [goal.setupCommand, ...commands] : commands;
  if (!needed.every((command) => machine.isAllowed(command))) return false;
  if (commands.length === 0)
    return !goal.acceptance?.final && hasRunOut(state, goal) && hasFinalRun(context, goal);
  if (goal.metric?.best === null) return true;
  return lacksRunAtStart(state, goal) || (!goal.acceptance?.final && hasRunOut(state, goal));
}

/** A command that is added or corrected before any work also gets its run at the start. */
export function lacksRunAtStart(state: State, goal: Goal): boolean {
  if (goal.acceptance === null) return true;
  const ran = goal.acceptance.results.map(({ command }) => command);
  return (
    acceptanceCommands(goal).some((command) => !ran.includes(command)) &&
    ofGoal(state.todos, goal.id).every(
      ({ status, changeCount }) => status !== "done" && !changeCount,
    )
  );
}

/** Whether there is anything to run on the goal's final files. */
export function hasFinalRun(context: Context, goal: Goal): boolean {
  return acceptanceCommands(goal).length > 0 || repeatedChecks(context, goal).length > 0;
}

/** Whether the goal had a plan, and none of it is left to do or to rethink. */
export function hasRunOut(state: State, goal: Goal): boolean {
  if (goal.plan !== "approved" || goal.replanCauses.length > 0) return false;
  const hasTodos = state.todos.entriesOf(goal.id).length > 0;
  return hasTodos
    ? currentTodos(state, goal.id).every(isClosed)
    : liveMonitors(state, goal.id).length === 0;
}
