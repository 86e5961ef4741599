import { earliest } from "../duration";
import type { Context, Gate, Goal, ReplanTrigger, State, Todo, Turn } from "../model";
import {
  getGoal,
  getMonitor,
  getTodo,
  getTodoOf,
  listedGoals,
  liveMonitors,
  noGoal,
  ofGoal,
  todoIdOf,
} from "../state";
import { count, oneLine } from "../text";
import { backingOff, obstaclesIn, throttled } from "./obstacles";
import { acceptanceCommands, isAcceptanceDue, nextMonitorWake } from "./probes";
import { gateOnGoal, reservedFor, type Standing, standingOf } from "./standing";
import { askAbout, type Decision, type Verdict, wait } from "./verdict";
import { branchSwitch, changeGateOn, homeOf } from "./working-trees";

export type { Decision };

export interface Question {
  readonly goalId?: string;
  /** Asks about this todo alone. */
  readonly todoId?: string;
  readonly agentId?: string;
  readonly harness?: string;
  /** Turns that the caller is inside. */
  readonly ownTurns?: readonly Turn[];
  /** Whether a todo would get a worktree of its own. */
  readonly parallel?: boolean;
}

type Waiting = Extract<Standing, { why: string }> & { readonly todo: Todo };

const RANK = { run: 0, replan: 0, ask: 1, throttled: 2, wait: 3, paused: 4, done: 5 };

export function shouldRun(context: Context, question: Question): Decision {
  return bestOf(goalsToAsk(context.state, question).map((goal) => decide(context, goal, question)));
}

/** The goal that the question implies, or else all of them, least recently served first. */
export function goalsToAsk(state: State, { goalId, todoId, ownTurns }: Question): Goal[] {
  const id = goalId ?? (todoId ? getTodo(state, todoId).goalId : ownTurns?.[0]?.goalId);
  if (id !== undefined) return [getGoal(state, id)];
  if (state.goals.size === 0) throw noGoal();
  const listed = listedGoals(state);
  // With all of them archived, the answer is still a plain no.
  return (listed.length > 0 ? listed : [...state.goals.values()]).sort(
    (a, b) => a.lastServedSeq - b.lastServedSeq,
  );
}

/** The first that says yes, or else the most pressing no, with the earliest wake of all. */
export function bestOf(decisions: readonly Decision[]): Decision {
  const best = decisions.reduce((a, b) => (RANK[b.decision] < RANK[a.decision] ? b : a));
  return best.subject ? best : { ...best, wakeAt: earliest(decisions.map(({ wakeAt }) => wakeAt)) };
}

function decide(context: Context, goal: Goal, question: Question): Decision {
  const verdict =
    halted(context, goal) ?? inOwnTurn(goal, question) ?? work(context, goal, question);
  const sleeps = goal.status === "active" && !verdict.subject && verdict.decision !== "throttled";
  const wakeAt = earliest([verdict.wakeAt ?? null, sleeps ? nextMonitorWake(context, goal) : null]);
  return { ...verdict, goalId: goal.id, wakeAt };
}

function halted(context: Context, goal: Goal): Verdict | undefined {
  if (goal.status === "paused") {
    const alerts = goal.alerts.length > 0 ? "See its alerts in `loopx status`. " : "";
    const action = `${alerts}The owner can resume it: \`loopx goal resume\`.`;
    return { decision: "paused", code: "goal_paused", reason: "The goal is paused.", action };
  }
  if (goal.status === "done") {
    const merge = ofGoal(context.state.gates, goal.id).find(({ kind }) => kind === "merge");
    const asked = merge && askAbout(merge);
    const reason = `The goal is done. ${asked?.reason ?? ""}`.trim();
    const action = asked?.action ?? "The owner can reopen it by adding a todo.";
    return { decision: "done", code: "goal_done", reason, action, gate: merge };
  }
  const gate = gateOnGoal(context.state, goal.id);
  if (gate) return askAbout(gate);
  const reason = branchSwitch(context, goal);
  if (reason === null) return undefined;
  const action = goal.branch
    ? "Switch to another branch."
    : "Switch back, or go on here with `loopx goal resume`.";
  return { decision: "ask", code: "branch_switched", reason, action };
}

function inOwnTurn(goal: Goal, { ownTurns }: Question): Verdict | undefined {
  const turn = ownTurns?.find(({ goalId }) => goalId === goal.id);
  if (!turn) return undefined;
  return {
    decision: turn.subject.kind === "replan" ? "replan" : "run",
    code: "own_turn",
    reason: `You are inside turn ${turn.id}.`,
    action: `Go on with ${todoIdOf(turn) ?? "it"}, then write back.`,
    subject: turn.subject,
  };
}

function work(context: Context, goal: Goal, question: Question): Verdict {
  const { state, now } = context;
  const todos = question.todoId
    ? [getTodoOf(state, goal, question.todoId)]
    : ofGoal(state.todos, goal.id);
  const standing = (todo: Todo): Standing => standingOf(context, todo, question.agentId ?? null);
  const isRunnable = (todo: Todo): boolean => standing(todo).kind === "runnable";
  const obstacleTo = obstaclesIn(context, goal, question.parallel ?? false);
  // Only on a branch of its own can one todo be free to start while another is not.
  const free = goal.branch && firstOf(todos, now, (todo) => isRunnable(todo) && !obstacleTo(todo));
  const next = free ?? firstOf(todos, now, isRunnable);
  const waiting = next ? [] : whatWaits(todos, standing);
  const eligible = question.todoId
    ? next && (invalidated(goal) ?? runTodo(next, now))
    : (invalidated(goal) ??
      promptOr(context, goal, next ? runTodo(next, now) : outOfWork(context, goal, waiting)));
  if (eligible) {
    const todo = eligible.subject?.kind === "todo" ? (next ?? null) : null;
    return (
      throttled(context, goal) ??
      obstacleTo(todo) ??
      backingOff(context, question.harness) ??
      eligible
    );
  }
  const wakeAt = earliest(waiting.map((entry) => entry.wakeAt ?? null));
  return { ...(idle(context, goal, waiting) ?? watching(context, goal, question)), wakeAt };
}

/** Asks `suits` only about a todo that would come first, which among thousands is few. */
function firstOf(
  todos: readonly Todo[],
  now: number,
  suits: (todo: Todo) => boolean,
): Todo | undefined {
  return todos.reduce<Todo | undefined>(
    (first, todo) => ((!first || comesBefore(todo, first, now)) && suits(todo) ? todo : first),
    undefined,
  );
}

function whatWaits(todos: readonly Todo[], standingOf: (todo: Todo) => Standing): Waiting[] {
  const waiting: Waiting[] = [];
  for (const todo of todos) {
    const standing = standingOf(todo);
    if ("why" in standing) waiting.push({ todo, ...standing });
  }
  return waiting;
}

/** Reservation, then priority; among equals the earlier todo stays. */
export function comesBefore(todo: Todo, other: Todo, now: number): boolean {
  const reserved = reservedFor(todo, now) !== null;
  if (reserved !== (reservedFor(other, now) !== null)) return reserved;
  return todo.priority < other.priority;
}

function runTodo(todo: Todo, now: number): Verdict {
  const { id } = todo;
  const receiver = reservedFor(todo, now);
  return {
    decision: "run",
    code: "todo_runnable",
    reason: `${id} is ready to run${receiver ? `, and reserved for ${receiver}` : ""}.`,
    action: `Start a turn with \`loopx run\`, or take it with \`loopx todo claim ${id}\`.`,
    subject: { kind: "todo", todoId: id },
  };
}

function replan(trigger: ReplanTrigger, reason: string): Verdict {
  const action = "Start a planning turn with `loopx run`, or change the plan with `loopx replan`.";
  return {
    decision: "replan",
    code: trigger,
    reason,
    action,
    subject: { kind: "replan", trigger },
  };
}

function invalidated({ replanCauses: [cause] }: Goal): Verdict | undefined {
  return cause && replan("plan_invalidated", `The plan needs rethinking. ${oneLine(cause.text)}`);
}

/** The two take turns: a prompt that is always due would otherwise spend the whole quota. */
function promptOr(context: Context, goal: Goal, other: Verdict | undefined): Verdict | undefined {
  return other && goal.lastObserved ? other : (duePrompt(context, goal) ?? other);
}

function duePrompt({ state, now }: Context, goal: Goal): Verdict | undefined {
  const running = [...state.turns.values()].some(({ subject }) => subject.kind === "monitor");
  const [monitor] = liveMonitors(state, goal.id)
    .filter(({ prompt, dueAt, expiresAt }) => prompt !== null && dueAt <= now && now < expiresAt)
    .sort((a, b) => a.dueAt - b.dueAt);
  if (!monitor || running) return undefined;
  return {
    decision: "run",
    code: "monitor_due",
    reason: `Prompt monitor ${monitor.id} is due.`,
    action: "Start a turn with `loopx run`.",
    subject: { kind: "monitor", monitorId: monitor.id },
  };
}

function outOfWork({ state }: Context, goal: Goal, waiting: Waiting[]): Verdict | undefined {
  const stalled = waiting.find(({ kind }) => kind === "stalled");
  if (stalled) return replan("work_stalled", `${stalled.todo.id} ${stalled.why}.`);
  if (waiting.length > 0 || liveMonitors(state, goal.id).length > 0) return undefined;
  if (goal.plan === "none") return replan("no_plan", "The goal has no plan yet.");
  const failed = goal.acceptance?.final && goal.acceptance.results.find(({ passed }) => !passed);
  if (!failed) return undefined;
  const reason = `Every todo is closed, but acceptance fails: ${oneLine(failed.command, 120)}`;
  return replan("acceptance_failed", reason);
}

/** Nothing can run: says whose move it is, starting with work that is already under way. */
function idle(context: Context, goal: Goal, waiting: Waiting[]): Verdict | undefined {
  const first = (kind: Waiting["kind"]): Waiting | undefined =>
    waiting.find((entry) => entry.kind === kind);
  const sentence = ({ todo, why }: Waiting): string => `${todo.id} ${why}.`;
  const tick = "Run `loopx tick`.";

  const running = first("running");
  if (running) return wait("todo_held", sentence(running));
  // No check, merge or acceptance can run there either until it is decided.
  const held = changeGateOn(context.state, homeOf(goal));
  if (held) return askAbout(held);
  const verifying = first("verifying");
  if (verifying) return wait("check_due", sentence(verifying), tick);
  const [turn] = ofGoal(context.state.turns, goal.id);
  if (turn && waiting.length === 0) return wait("turn_running", `Turn ${turn.id} is running.`);
  const action = [...context.state.actions.values()].find(({ gate }) => gate.goalId === goal.id);
  if (action) return wait("check_due", `The action of ${action.gate.id} is next.`, tick);
  if (waiting.length === 0 && isAcceptanceDue(context, goal)) {
    return wait("acceptance_due", "No todo is left; acceptance is next.", tick);
  }

  const withOwner = first("with_owner");
  const gates = ofGoal(context.state.gates, goal.id);
  const gate =
    first("gated")?.gate ??
    gates.find(
      ({ commands }) =>
        withOwner && commands.includes(commandAwaited(context.state, withOwner.todo)),
    ) ??
    (waiting.length === 0 ? gates.find((open) => !isReminder(open)) : undefined);
  if (gate) return askAbout(gate);
  if (withOwner) {
    const action = `The owner moves it on: see \`loopx todo show ${withOwner.todo.id}\`.`;
    return { decision: "ask", code: "todo_with_owner", reason: sentence(withOwner), action };
  }
  const other = first("timed") ?? waiting[0];
  if (!other) return undefined;
  const release = `Wait for that agent, or free it: \`loopx todo release ${other.todo.id}\`.`;
  const isReserved = reservedFor(other.todo, context.now) !== null;
  return wait("todo_waiting", sentence(other), isReserved ? release : undefined);
}

function commandAwaited(state: State, { deferral, check }: Todo): string {
  const isWatched = deferral?.until === "monitor";
  return (isWatched ? getMonitor(state, deferral.monitorId).command : check) ?? "";
}

export function isReminder({ kind, blocksGoal, blocks }: Gate): boolean {
  return kind === "question" && !blocksGoal && blocks.length === 0;
}

function watching({ state }: Context, goal: Goal, { todoId }: Question): Verdict {
  if (todoId) return wait("todo_closed", `${todoId} is closed.`, "Pick another todo.");
  const monitors = liveMonitors(state, goal.id);
  if (monitors.length > 0) {
    return wait("watching", `Watching with ${count(monitors.length, "monitor")}, at no cost.`);
  }
  const due = acceptanceCommands(goal).length > 0 ? "acceptance" : "the sign-off";
  return wait("acceptance_due", `No todo is left; ${due} is next.`, "Run `loopx tick`.");
}
