import type { Commit, Event } from "../../src/kernel/events";
import type * as model from "../../src/kernel/model";
import { HOUR, MINUTE } from "./clock";

// The oracles' own reading of the journal. It takes only types from the kernel, so that a mistake
// there cannot hide itself here.

export interface GoalEntry {
  readonly id: string;
  settings: model.GoalSettings;
  status: model.Goal["status"];
  plan: model.Goal["plan"];
  /** The commits that owe a replan. */
  owed: number[];
  readonly unclosed: Set<TodoEntry>;
  readonly spends: { at: number; slot: boolean; minutes: number; tokens: number; usd: number }[];
}

export interface TodoEntry {
  readonly id: string;
  readonly goal: GoalEntry;
  fields: model.TodoFields;
  status: model.TodoStatus;
  deferral?: model.Deferral;
  successors?: readonly string[];
  holder?: string;
  reservation?: model.Handoff;
  reported: boolean;
  inReview?: boolean;
  fruitlessTurns: number;
}

export type TurnEntry = model.TurnStart & { readonly at: number };

const PROGRESS = ["completed", "progressed", "asked", "replanned", "reviewed"];
export const madeProgress = (outcome: string): boolean => PROGRESS.includes(outcome);
const isClosed = (status: string): boolean => ["done", "superseded", "cancelled"].includes(status);

export function entry<T>(map: ReadonlyMap<string, T>, id: string): T {
  const found = map.get(id);
  if (found === undefined) throw new Error(`The journal names ${id}, which is not there.`);
  return found;
}

export class Ledger {
  readonly goals = new Map<string, GoalEntry>();
  readonly todos = new Map<string, TodoEntry>();
  readonly gates = new Map<string, Omit<model.Gate, "openedAt">>();
  readonly turns = new Map<string, TurnEntry>();
  /** Live ones only. */
  readonly monitors = new Map<string, model.MonitorDefinition>();
  readonly heldUntil = new Map<string, number>();
  readonly treeProbes = new Set<string>();
  readonly autopilots = new Set<string>();

  record(event: Event, commit: Commit): void {
    this.recordGoal(event, commit);
    if ("todoId" in event && event.todoId !== null) this.recordTodo(event, event.todoId);
    this.recordWaiting(event);
    this.recordRunning(event, commit);
  }

  private recordGoal(event: Event, { seq }: Commit): void {
    if (!("goalId" in event)) return;
    const id = event.goalId;
    if (event.type === "goal_added") {
      const blank = { owed: [], unclosed: new Set<TodoEntry>(), spends: [] };
      this.goals.set(id, {
        id,
        settings: event.settings,
        status: "active",
        plan: "none",
        ...blank,
      });
    }
    const goal = entry(this.goals, id);
    if (event.type === "goal_edited") goal.settings = { ...goal.settings, ...event.changes };
    if (event.type === "goal_status_set") goal.status = event.status;
    if (event.type === "plan_set") goal.plan = event.plan;
    if (event.type === "replan_owed") goal.owed.push(seq);
    if (event.type === "replanned") {
      goal.owed = goal.owed.filter((owed) => !event.answeredSeqs.includes(owed));
    }
  }

  private recordTodo(event: Event, id: string): void {
    if (event.type === "todo_added") {
      const goal = entry(this.goals, event.goalId);
      const { fields } = event;
      this.todos.set(id, { id, goal, fields, status: "open", reported: false, fruitlessTurns: 0 });
    }
    const todo = entry(this.todos, id);
    if (event.type === "todo_edited") todo.fields = { ...todo.fields, ...event.changes };
    if (event.type === "todo_claimed") Object.assign(todo, { holder: event.by, reservation: null });
    if (event.type === "todo_released") todo.holder = undefined;
    if (event.type === "todo_handed_off") todo.reservation = event.handoff;
    if (event.type === "todo_stall_counted") todo.fruitlessTurns = event.turnsWithoutProgress;
    if (event.type === "completion_reported") todo.reported = true;
    if (event.type === "completion_refuted") todo.reported = false;
    if (event.type === "review_owed") Object.assign(todo, { reported: true, inReview: true });
    if (event.type === "todo_status_set") todo.inReview = false;
    if (event.type === "todo_status_set") {
      const { status, deferral, successors } = event;
      Object.assign(todo, { status, deferral, successors, reported: false, fruitlessTurns: 0 });
      if (isClosed(status)) Object.assign(todo, { holder: undefined, reservation: undefined });
    }
    if (isClosed(todo.status)) todo.goal.unclosed.delete(todo);
    else todo.goal.unclosed.add(todo);
  }

  private recordWaiting(event: Event): void {
    const { gates, monitors } = this;
    if (event.type === "gate_opened") gates.set(event.gate.id, event.gate);
    if (event.type === "gate_decided" || event.type === "gate_withdrawn")
      gates.delete(event.gateId);
    if (event.type === "gate_extended") {
      const gate = entry(gates, event.gateId);
      gates.set(gate.id, { ...gate, blocks: [...gate.blocks, ...event.blocks] });
    }
    if (event.type === "monitor_added") monitors.set(event.monitor.id, event.monitor);
    if (event.type === "monitor_ended") monitors.delete(event.monitorId);
    const monitor = "monitorId" in event && monitors.get(event.monitorId);
    if (!monitor) return;
    if (event.type === "monitor_rescheduled") {
      monitors.set(monitor.id, { ...monitor, dueAt: event.dueAt });
    }
    if (event.type === "monitor_stall_answered") {
      monitors.set(monitor.id, { ...monitor, stallsAt: null });
    }
  }

  private recordRunning(event: Event, { at }: Commit): void {
    const { turns, heldUntil } = this;
    if (event.type === "turn_started") turns.set(event.turn.id, { ...event.turn, at });
    if (event.type === "turn_renewed") {
      turns.set(event.turnId, { ...entry(turns, event.turnId), expiresAt: event.expiresAt });
    }
    if (event.type === "turn_settled") {
      const turn = entry(turns, event.turnId);
      const { outcome, activeMs, usd } = event.result;
      const heardMs = Math.max(0, activeMs - (event.result.silentMs ?? 0));
      const tokens = event.result.tokens ?? Math.floor(heardMs / MINUTE) * 10_000;
      const cost = { minutes: activeMs / MINUTE, tokens, usd: usd ?? (tokens * 30) / 1e6 };
      const { spends } = entry(this.goals, turn.goalId);
      spends.push({ at: turn.at, slot: madeProgress(outcome), ...cost });
      turns.delete(turn.id);
    }
    if (event.type === "backoff_started") heldUntil.set(event.backoff.harness, event.backoff.until);
    if (event.type === "backoff_ended") heldUntil.delete(event.harness);
    if (event.type === "probe_started" && event.probe.holds.length > 0) {
      this.treeProbes.add(event.probe.subject);
    }
    if (event.type === "probe_ended") this.treeProbes.delete(event.subject);
    if (event.type === "autopilot_started") this.autopilots.add(event.autopilot.runner.id);
    if (event.type === "autopilot_stopped") this.autopilots.delete(event.runnerId);
  }

  gatesOf({ id }: GoalEntry): Omit<model.Gate, "openedAt">[] {
    return [...this.gates.values()].filter(({ goalId }) => goalId === id);
  }

  monitorsOf({ id }: GoalEntry): model.MonitorDefinition[] {
    return [...this.monitors.values()].filter(({ goalId }) => goalId === id);
  }

  /** Why no turn may start for the goal, if none may. */
  barToGoal(goal: GoalEntry, now: number): string | null {
    if (goal.status !== "active") return `is ${goal.status}`;
    if (this.gatesOf(goal).some(({ blocksGoal }) => blocksGoal)) return "is gated";
    if (goal.plan === "proposed") return "has an unreviewed plan";
    const ceiling = this.fullCeiling(goal, now);
    return ceiling && `has used up its ${ceiling}`;
  }

  fullCeiling(goal: GoalEntry, now: number): string | null {
    const { quota } = goal.settings;
    const running = [...this.turns.values()].filter(({ goalId }) => goalId === goal.id).length;
    const used = { slots: running, turns: running, minutes: 0, tokens: 0, usd: 0 };
    for (const { at, slot, minutes, tokens, usd } of goal.spends) {
      if (at <= now - quota.windowHours * HOUR) continue;
      used.slots += Number(slot);
      used.turns += 1;
      used.minutes += minutes;
      used.tokens += tokens;
      used.usd += usd;
    }
    const ceilings = ["slots", "turns", "minutes", "tokens", "usd"] as const;
    return ceilings.find((ceiling) => used[ceiling] >= (quota[ceiling] ?? Infinity)) ?? null;
  }

  /** Why the agent may not take the todo, if it may not. */
  barToTodo(todo: TodoEntry, agentId: string, now: number): string | null {
    const { status, deferral, holder, reservation } = todo;
    const timeIsUp = deferral?.until === "time" && deferral.at <= now;
    if (status !== "open" && !timeIsUp) return `is ${status}`;
    if (holder) return `is held by ${holder}`;
    if (todo.reported) return "awaits its check";
    if (this.gatesOf(todo.goal).some(({ blocks }) => blocks.includes(todo.id))) return "is gated";
    if (this.needs(todo.fields.after).some((need) => need.status !== "done")) return "must wait";
    if (todo.fruitlessTurns >= todo.goal.settings.limits.stallTurns) return "has stalled";
    const reserved = reservation && reservation.reservedUntil > now && reservation.to !== agentId;
    return reserved ? "is reserved" : null;
  }

  needs(ids: readonly string[]): TodoEntry[] {
    return ids.flatMap((id) => {
      const todo = entry(this.todos, id);
      return todo.successors ? this.needs(todo.successors) : [todo];
    });
  }

  /** Whether only a change of plan could get the todo going. */
  isStuck(todo: TodoEntry, now: number): boolean {
    if (todo.deferral?.until === "monitor") {
      const monitor = this.monitors.get(todo.deferral.monitorId);
      return !monitor || (monitor.stallsAt ?? Infinity) <= now;
    }
    return (
      todo.fruitlessTurns >= todo.goal.settings.limits.stallTurns ||
      this.needs(todo.fields.after).some(({ status }) => status === "cancelled")
    );
  }
}
