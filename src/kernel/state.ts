import type {
  Actor,
  CommandVerdict,
  Gate,
  GateKind,
  Goal,
  Monitor,
  Proof,
  State,
  Todo,
  Turn,
} from "./model";
import { ByGoal } from "./model/by-goal";
import { isOffShelf, type TodoEntry, Todos } from "./model/todos";
import { Refusal } from "./refusal";
import { listSome } from "./text";

export const OWNER = { kind: "owner" } as const satisfies Actor;
export const LOOPX = { kind: "loopx" } as const satisfies Actor;

export function nameOf(actor: Actor): string {
  return actor.kind === "agent" ? actor.id : actor.kind;
}

/** An agent that LoopX did not launch. */
export function isSelfDriven(actor: Actor): boolean {
  return actor.kind === "agent" && actor.turnId === null;
}

export function emptyState(): State {
  return {
    seq: 0,
    counters: { T: 0, G: 0, M: 0, R: 0, E: 0, N: 0, A: 0, D: 0 },
    goals: new Map(),
    todos: new Todos(),
    gates: new ByGoal(),
    turns: new ByGoal(),
    monitors: new ByGoal(),
    actions: new Map(),
    probes: new Map(),
    backoffs: new Map(),
    autopilots: new Map(),
  };
}

export function copyState(state: State): State {
  const copies = Object.entries(state).map(([key, value]) => [
    key,
    value instanceof ByGoal ? value.copy() : value instanceof Map ? new Map(value) : value,
  ]);
  const [todos, counters] = [state.todos.copy(), { ...state.counters }];
  return { ...Object.fromEntries(copies), todos, counters };
}

type Noun = "goal" | "todo" | "gate" | "turn" | "monitor";

export function unknownId(noun: Noun, id: string): Refusal {
  const next =
    noun === "todo" && /^G\d+$/.test(id)
      ? `That is a gate's id. The owner decides it: \`loopx gate approve ${id}\`, or \`reject\`.`
      : `Run \`loopx ${noun} list\` to see the ids.`;
  return new Refusal(`unknown_${noun}`, `There is no ${noun} ${id}.`, next);
}

function found<T>(records: { get(id: string): T | undefined }, id: string, noun: Noun): T {
  const record = records.get(id);
  if (record === undefined) throw unknownId(noun, id);
  return record;
}

export const getGoal = (state: State, id: string): Goal => found(state.goals, id, "goal");
export const getTodo = (state: State, id: string): Todo => found(state.todos, id, "todo");
export const getGate = (state: State, id: string): Gate => found(state.gates, id, "gate");
export const getTurn = (state: State, id: string): Turn => found(state.turns, id, "turn");
export const getMonitor = (state: State, id: string): Monitor =>
  found(state.monitors, id, "monitor");

export function ofGoal<T>(records: { ofGoal(goalId: string): T[] }, goalId: string): T[] {
  return records.ofGoal(goalId);
}

export function listedGoals({ goals }: State): Goal[] {
  return [...goals.values()].filter(({ archived }) => !archived);
}

/** The open gates, without those of archived goals. */
export function listedGates(state: State): Gate[] {
  return [...state.gates.values()].filter(({ goalId }) => !getGoal(state, goalId).archived);
}

export function liveMonitors(state: State, goalId: string): Monitor[] {
  return ofGoal(state.monitors, goalId).filter((monitor) => monitor.live);
}

/** A goal that has monitors and no todos, and in which no agent may start. */
export function isOnlyWatched({ todos, monitors }: State, { id, quota }: Goal): boolean {
  return quota.turns === 0 && todos.entriesOf(id).length === 0 && ofGoal(monitors, id).length > 0;
}

export function isClosed({ status }: Todo): boolean {
  return status === "done" || status === "superseded" || status === "cancelled";
}

/** Whether its work is reported complete, and LoopX has yet to close it or send it back. */
export function isHandedIn({ stage }: Todo): boolean {
  return stage.kind !== "open" && stage.kind !== "done";
}

/** Whether its work has passed its check, or has none, and it has yet to be closed. */
export function isPastCheck({ stage }: Todo): boolean {
  return stage.kind === "in_review" || stage.kind === "checked";
}

/** The evidence on which it was closed, if it is done. */
export function proofOf(todo: Todo | undefined): Proof | undefined {
  return todo?.stage.kind === "done" ? todo.stage.proof : undefined;
}

export function gatesOf({ gates }: State, goalId: string, kind: GateKind): Gate[] {
  return ofGoal(gates, goalId).filter((gate) => gate.kind === kind);
}

export function blockedBy(state: State, { blocks }: Pick<Gate, "blocks">): Todo[] {
  return [...new Set(blocks)].map((id) => getTodo(state, id));
}

/** The acceptance commands that failed on the finished plan. */
export function failedAcceptance({ acceptance }: Goal): CommandVerdict[] {
  return acceptance?.final ? acceptance.results.filter(({ passed }) => !passed) : [];
}

/** Whether nothing can follow from it any more. An action may be owed again, so it never is. */
export function isPast(todo: Todo): boolean {
  return isClosed(todo) && !isHandedIn(todo) && todo.action === undefined;
}

const currentAmong = new WeakMap<readonly TodoEntry[], readonly Todo[]>();

/** The goal's todos that are not past. What runs at every commit uses these, and so opens no shelf. */
export function currentTodos({ todos }: State, goalId: string): readonly Todo[] {
  const entries = todos.entriesOf(goalId);
  const current =
    currentAmong.get(entries) ??
    entries.filter((entry): entry is Todo => isOffShelf(entry) && !isPast(entry));
  currentAmong.set(entries, current);
  return current;
}

export function unclosedTodos(state: State, goalId: string): Todo[] {
  return currentTodos(state, goalId).filter((todo) => !isClosed(todo));
}

export function todoIdOf({ subject }: Pick<Turn, "subject">): string | null {
  return subject.kind === "todo" ? subject.todoId : null;
}

/** The todo whose work the turn reviews. */
export function reviewedIdOf({ subject }: Pick<Turn, "subject">): string | null {
  return subject.kind === "review" ? subject.todoId : null;
}

export function turnOn(state: State, todoId: string): Turn | undefined {
  for (const turn of state.turns.values()) if (todoIdOf(turn) === todoId) return turn;
  return undefined;
}

/** The actor's own running turns. */
export function turnsOf(state: State, actor: Actor): Turn[] {
  if (actor.kind !== "agent") return [];
  return [...state.turns.values()].filter((turn) =>
    actor.turnId === null ? !turn.runner && turn.agentId === actor.id : turn.id === actor.turnId,
  );
}

/** The goal that a caller means: the one named, its todo's, its turn's, or the only one. */
export function resolveGoal(
  state: State,
  actor: Actor,
  goalId: string | undefined,
  todoId?: string,
): Goal {
  const implied = todoId === undefined ? undefined : getTodo(state, todoId).goalId;
  const id = goalId ?? implied ?? turnsOf(state, actor)[0]?.goalId;
  if (id === undefined) return onlyGoal(state);
  const goal = getGoal(state, id);
  if (todoId !== undefined) getTodoOf(state, goal, todoId);
  return goal;
}

export function getTodoOf(state: State, goal: Goal, todoId: string): Todo {
  return inGoal(state, goal.id, getTodo(state, todoId), "todo");
}

/** Refuses a record that belongs to another goal than the one named, if one is. */
export function inGoal<T extends { id: string; goalId: string }>(
  state: State,
  goalId: string | undefined,
  record: T,
  noun: "todo" | "gate" | "monitor" | "turn",
): T {
  if (goalId === undefined || record.goalId === getGoal(state, goalId).id) return record;
  throw new Refusal(
    "wrong_goal",
    `${record.id} belongs to goal ${record.goalId}, not ${goalId}.`,
    `Run \`loopx ${noun} list --goal-id ${goalId}\` to see that goal's ${noun}s.`,
  );
}

export function noGoal(): Refusal {
  return new Refusal("goal_required", "There is no goal yet.", 'Add one: `loopx goal add "…"`.');
}

function onlyGoal(state: State): Goal {
  const goals = listedGoals(state);
  const unfinished = goals.filter((goal) => goal.status !== "done");
  const [goal, another] = unfinished.length > 0 ? unfinished : goals;
  if (!goal) throw noGoal();
  if (!another) return goal;
  throw new Refusal(
    "goal_required",
    `There are several goals: ${listSome(goals.map(({ id }) => id))}.`,
    "Name one with --goal-id.",
  );
}
