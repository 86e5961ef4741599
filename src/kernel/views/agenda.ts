import type { Context } from "../model";
import { unclosedTodos } from "../state";
import { oneLine } from "../text";
import type { BoardView } from "./board";
import type { Chronicle } from "./chronicle";
import { type CardView, cardView } from "./columns";
import type { GateView } from "./gate";
import type { AlertView } from "./goal";

/** Something that waits for the owner. */
export type Need = { readonly id: string; readonly since: number | null } & (
  | { readonly gate: GateView }
  | { readonly alert: AlertView }
  | { readonly todo: CardView }
);

/** Something that will happen by itself, at a known time. */
export interface Appointment {
  readonly at: number;
  readonly text: string;
  /** The todo or monitor that it is about. */
  readonly id: string | null;
}

const timeOf = (iso: string | null): number | null => (iso === null ? null : Date.parse(iso));

export function needsOf({ goal, unclosed }: BoardView, chronicle: Chronicle): Need[] {
  return [
    ...goal.gates.map((gate) => ({ id: gate.gate_id, since: timeOf(gate.opened_at), gate })),
    ...goal.alerts.map((alert) => ({ id: alert.alert_id, since: timeOf(alert.at), alert })),
    ...unclosed
      .filter(({ column }) => column === "needs_you")
      .map((todo) => ({
        id: todo.todo_id,
        since: chronicle.pastOf(todo.todo_id).touchedAt,
        todo: cardView(todo, () => false),
      })),
  ];
}

export interface NeedLine {
  readonly id: string;
  readonly text: string;
}

/** The same needs, a line each. */
export function needLines({ goal, unclosed }: BoardView): NeedLine[] {
  return [
    ...goal.gates.map(({ gate_id: id, question }) => ({ id, text: oneLine(question) })),
    ...goal.alerts.map(({ alert_id: id, text }) => ({ id, text: oneLine(text) })),
    ...unclosed
      .filter(({ column }) => column === "needs_you")
      .map(({ todo_id: id, text, standing }) => ({ id, text: `${oneLine(text)} (${standing})` })),
  ];
}

export function appointmentsOf({ state, now }: Context, { goal }: BoardView): Appointment[] {
  if (goal.status !== "active") return [];
  const all = [
    { at: timeOf(goal.quota.throttled_until), text: "The quota frees up", id: null },
    ...goal.monitors
      .filter(({ prompt }) => prompt !== null)
      .map(({ monitor_id: id, name, next_at }) => ({
        at: timeOf(next_at),
        text: `An agent looks at ${oneLine(name)}`,
        id,
      })),
    ...unclosedTodos(state, goal.goal_id).flatMap(({ id, text, deferral }) =>
      deferral?.until === "time" && deferral.at > now
        ? [{ at: deferral.at, text: oneLine(text), id }]
        : [],
    ),
  ];
  return all.flatMap(({ at, ...rest }) => (at === null ? [] : [{ ...rest, at }]));
}

/** What belongs to the workspace and to no one goal. */
export function sharedAppointments({ state, now }: Context): Appointment[] {
  return [
    ...[...state.backoffs.values()].map(({ harness, until }) => ({
      at: until,
      text: `${harness} may run again`,
    })),
    ...[...state.autopilots.values()].map(({ stopBy }) => ({
      at: stopBy ?? 0,
      text: "Autopilot stops",
    })),
  ].flatMap((each) => (each.at > now ? [{ ...each, id: null }] : []));
}
