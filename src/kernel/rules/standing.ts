import { formatDuration } from "../duration";
import type { Context, Gate, State, Todo } from "../model";
import { getGoal, getMonitor, getTodo, isClosed, turnOn } from "../state";
import { listSome, oneLine } from "../text";

/** Whether a todo can run now and, if not, whose move it is. */
export type Standing =
  | { readonly kind: "closed" | "runnable" }
  | {
      readonly kind:
        | "running"
        | "verifying"
        | "gated"
        | "with_owner"
        | "dependent"
        | "timed"
        | "stalled";
      /** Completes "T3 …". */
      readonly why: string;
      readonly wakeAt?: number | null;
      readonly gate?: Gate;
    };

const CLOSED: Standing = { kind: "closed" };
const RUNNABLE: Standing = { kind: "runnable" };
/** Of an action that nothing else holds back, until its gate opens. */
export const AWAITS_ACTION: Standing = { kind: "dependent", why: "waits for the rest of the plan" };

/** With no agent named, a reserved todo counts as runnable: its receiver can run it. */
export function standingOf(context: Context, todo: Todo, agentId: string | null): Standing {
  if (isClosed(todo)) return CLOSED;
  return (
    inHand(context, todo) ??
    gated(context.state, todo) ??
    setAside(context, todo) ??
    dependent(context.state, todo) ??
    (todo.action === undefined ? undefined : AWAITS_ACTION) ??
    unmeasured(context, todo) ??
    stalled(context.state, todo) ??
    reserved(context, todo, agentId) ??
    RUNNABLE
  );
}

function inHand({ state, machine }: Context, todo: Todo): Standing | undefined {
  const turn = turnOn(state, todo.id);
  if (turn) {
    const wakeAt = turn.runner ? null : turn.expiresAt;
    return { kind: "running", why: `is held by ${turn.agentId}`, wakeAt };
  }
  if (todo.toMerge) return { kind: "verifying", why: "waits to be merged" };
  if (todo.completion && gateOn(state, todo)?.change) return gated(state, todo);
  if (todo.completion && todo.check === null)
    return { kind: "verifying", why: "waits for its working tree" };
  if (todo.completion && todo.check !== null) {
    return machine.isAllowed(todo.check)
      ? { kind: "verifying", why: "waits for its check to run" }
      : { kind: "with_owner", why: "waits for the owner to allow its check" };
  }
  if (todo.claimedBy) return { kind: "with_owner", why: "is claimed by the owner" };
  return undefined;
}

export function gateOn(state: State, todo: Todo): Gate | undefined {
  for (const gate of state.gates.values()) if (gate.blocks.includes(todo.id)) return gate;
  return undefined;
}

export function gateOnGoal(state: State, goalId: string): Gate | undefined {
  return [...state.gates.values()].find((gate) => gate.goalId === goalId && gate.blocksGoal);
}

function gated(state: State, todo: Todo): Standing | undefined {
  const gate = gateOn(state, todo);
  if (gate) return { kind: "gated", why: `waits for gate ${gate.id}`, gate };
  for (const { gate: approved } of state.actions.values()) {
    if (approved.blocks.includes(todo.id)) {
      return { kind: "verifying", why: `waits for the action of ${approved.id} to run` };
    }
  }
  return undefined;
}

function setAside({ state, now, machine }: Context, todo: Todo): Standing | undefined {
  if (todo.status === "open") return undefined;
  const { deferral } = todo;
  if (deferral?.until === "time") {
    if (deferral.at <= now) return undefined;
    const why = `is deferred for ${formatDuration(deferral.at - now)}`;
    return { kind: "timed", why, wakeAt: deferral.at };
  }
  if (deferral?.until !== "monitor") {
    const reason = todo.reason ? `: ${oneLine(todo.reason, 120)}` : "";
    return { kind: "with_owner", why: `is ${todo.status}${reason}` };
  }
  const { id, live, command, stallsAt } = getMonitor(state, deferral.monitorId);
  if (!live) return { kind: "stalled", why: `waits for monitor ${id}, which has ended` };
  if (command !== null && !machine.isAllowed(command)) {
    return { kind: "with_owner", why: `waits for the owner to allow monitor ${id}` };
  }
  if (stallsAt !== null && stallsAt <= now) {
    return { kind: "stalled", why: `has waited too long for monitor ${id}` };
  }
  return { kind: "timed", why: `waits for monitor ${id}`, wakeAt: stallsAt };
}

/** A dependency on a superseded todo is one on whatever replaced it. */
export function dependenciesOf(state: State, after: readonly string[]): Todo[] {
  return after.flatMap((id) => {
    const todo = getTodo(state, id);
    return todo.successors ? dependenciesOf(state, todo.successors) : [todo];
  });
}

function dependent(state: State, todo: Todo): Standing | undefined {
  if (todo.after.length === 0) return undefined;
  const unmet = dependenciesOf(state, todo.after).filter(({ status }) => status !== "done");
  if (unmet.length === 0) return undefined;
  const cancelled = unmet.find(isClosed);
  return cancelled
    ? { kind: "stalled", why: `depends on ${cancelled.id}, which was cancelled` }
    : { kind: "dependent", why: `waits for ${listSome(unmet.map(({ id }) => id))}` };
}

/** An experiment has to have a number to beat. */
function unmeasured({ state, machine }: Context, todo: Todo): Standing | undefined {
  if (todo.check === null) return undefined;
  const { metric, criteria, setupCommand } = getGoal(state, todo.goalId);
  if (metric?.best !== null || metric.command !== todo.check) return undefined;
  const commands = [setupCommand, ...criteria.map(({ command }) => command)];
  return commands.every((command) => command === null || machine.isAllowed(command))
    ? { kind: "verifying", why: "waits for the baseline to be measured" }
    : { kind: "with_owner", why: "waits for the owner to allow the goal's commands" };
}

function stalled(state: State, todo: Todo): Standing | undefined {
  const turns = todo.turnsWithoutProgress;
  if (!turns || turns < getGoal(state, todo.goalId).limits.stallTurns) return undefined;
  return { kind: "stalled", why: `has stalled after ${turns} turns without progress` };
}

export function reservedFor({ handoff }: Todo, now: number): string | null {
  return handoff && handoff.reservedUntil > now ? handoff.to : null;
}

function reserved({ now }: Context, todo: Todo, agentId: string | null): Standing | undefined {
  const receiver = reservedFor(todo, now);
  if (receiver === null || agentId === null || receiver === agentId) return undefined;
  return { kind: "timed", why: `is reserved for ${receiver}`, wakeAt: todo.handoff?.reservedUntil };
}
