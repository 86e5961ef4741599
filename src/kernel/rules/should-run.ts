import { earliest } from "../duration";
import type { Context, Gate, Goal, State, Todo, Turn } from "../model";
import { type Decision, decisionFor, type RunReason } from "../reasons/should-run";
import type { TodoReason } from "../reasons/todo";
import {
  currentTodos,
  failedAcceptance,
  gatesOf,
  getGoal,
  getMonitor,
  getTodo,
  getTodoOf,
  listedGoals,
  liveMonitors,
  noGoal,
  ofGoal,
} from "../state";
import { acceptanceCommands, isAcceptanceDue, nextMonitorWake } from "./due-probes";
import { backingOff, obstaclesIn, throttled } from "./obstacles";
import { asHolder, awayReason, cutOffReason } from "./placement";
import { reviewerOf } from "./reviewers";
import { dueInSequence } from "./sequence";
import { gateOnGoal, reservedFor, type Standing, standingOf } from "./standing";
import { branchSwitch, changeGateOn, homeOf } from "./working-trees";

export type { Decision };

export interface Question {
  readonly goalId?: string;
  /** Asks about this todo alone. */
  readonly todoId?: string;
  readonly agentId?: string;
  readonly harness?: string;
  /** Whether that agent would be launched to review. Otherwise it is offered no review. */
  readonly reviews?: boolean;
  /** Turns that the caller is inside. */
  readonly ownTurns?: readonly Turn[];
  /** Whether a todo would get a worktree of its own. */
  readonly parallel?: boolean;
}

type Waiting = Extract<Standing, { why: TodoReason }> & {
  readonly todo: Todo;
  readonly id: string;
};

const RANK = { run: 0, replan: 0, ask: 1, throttled: 2, wait: 3, paused: 4, done: 5 };

export function shouldRun(context: Context, question: Question): Decision {
  return bestOf(
    goalsToAsk(context.state, question).map((goal) => decideFor(context, goal, question)),
  );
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

/** The first decision that allows a turn. Failing that, the most pressing, with the earliest wake time. */
export function bestOf(decisions: readonly Decision[]): Decision {
  const best = decisions.reduce((a, b) => (RANK[b.decision] < RANK[a.decision] ? b : a));
  return best.subject ? best : { ...best, wakeAt: earliest(decisions.map(({ wakeAt }) => wakeAt)) };
}

function decideFor(context: Context, goal: Goal, question: Question): Decision {
  const turn = question.ownTurns?.find(({ goalId }) => goalId === goal.id);
  const reason = turn
    ? (halted(context, goal) ?? { code: "own_turn" as const, ...turn })
    : (cutOffReason(context) ?? halted(context, goal) ?? awayOrAsking(context, goal, question));
  const answer = reason ? decisionFor(goal.id, reason) : decideWork(context, goal, question);
  const sleeps = goal.status === "active" && !answer.subject && answer.decision !== "throttled";
  const wakeAt = earliest([answer.wakeAt, sleeps ? nextMonitorWake(context, goal) : null]);
  return { ...answer, wakeAt };
}

/** Any member may answer the gate that another machine's goal waits at, unless it is about a command. */
function awayOrAsking(context: Context, goal: Goal, question: Question): RunReason | null {
  const away = awayReason(context, goal);
  if (away?.code !== "goal_elsewhere") return away;
  const { gate } = decideWork(asHolder(context, goal), goal, question);
  return gate && gate.kind !== "command" ? { code: "gate", gate } : away;
}

function halted(context: Context, goal: Goal): RunReason | null {
  if (goal.status === "paused") return { code: "goal_paused", hasAlerts: goal.alerts.length > 0 };
  if (goal.status === "done")
    return { code: "goal_done", gate: gatesOf(context.state, goal.id, "merge")[0] };
  const gate = gateOnGoal(context.state, goal.id);
  return gate ? { code: "gate", gate } : branchSwitch(context, goal);
}

function decideWork(context: Context, goal: Goal, question: Question): Decision {
  const { state, now } = context;
  const todos = question.todoId
    ? [getTodoOf(state, goal, question.todoId)]
    : currentTodos(state, goal.id);
  const standing = (todo: Todo): Standing => standingOf(context, todo, question.agentId ?? null);
  const isDue = dueInSequence(state, todos);
  const isRunnable = (todo: Todo): boolean => isDue(todo) && standing(todo).kind === "runnable";
  const obstacleTo = obstaclesIn(context, goal, question.parallel ?? false);
  const review = reviewIn(context, goal, todos, question);
  if (review && (review.subject || question.reviews)) return review;
  if (question.reviews) return decisionFor(goal.id, { code: "no_review" });
  // Only on a branch of its own can one todo be free to start while another is not.
  const free = goal.branch && firstOf(todos, now, (todo) => isRunnable(todo) && !obstacleTo(todo));
  const next = free ?? firstOf(todos, now, isRunnable);
  const waiting = next ? [] : todos.flatMap((todo) => waitingOf(todo, standing(todo)));
  const run =
    next && ({ code: "todo_runnable", id: next.id, receiver: reservedFor(next, now) } as const);
  const eligible = question.todoId
    ? run && (invalidated(goal) ?? run)
    : (invalidated(goal) ?? promptOr(context, goal, run ?? outOfWork(context, goal, waiting)));
  if (eligible) {
    const todo = eligible.code === "todo_runnable" ? (next ?? null) : null;
    const obstacle =
      throttled(context, goal) ?? obstacleTo(todo) ?? backingOff(context, question.harness);
    return decisionFor(goal.id, obstacle ?? eligible);
  }
  if (review) return review;
  const reason = idle(context, goal, waiting) ?? watching(context, goal, question);
  const wakeAt = earliest(waiting.map((entry) => entry.wakeAt ?? null));
  return { ...decisionFor(goal.id, reason), wakeAt };
}

/** Reviews go before other work, which would otherwise build on what may be returned. */
function reviewIn(
  context: Context,
  goal: Goal,
  todos: readonly Todo[],
  { agentId: asker, reviews, harness }: Question,
): Decision | undefined {
  if (asker !== undefined && !reviews) return undefined;
  const decisions = todos.flatMap((todo) => {
    const agentId = reviewerOf(context.state, todo);
    if (agentId === null || agentId !== (asker ?? agentId)) return [];
    if (standingOf(context, todo, null).why?.code !== "review_due") return [];
    const obstacle =
      throttled(context, goal) ??
      obstaclesIn(context, goal, false)(todo) ??
      backingOff(context, harness);
    return decisionFor(goal.id, obstacle ?? { code: "review_ready", id: todo.id, agentId });
  });
  return decisions.find(({ subject }) => subject) ?? decisions[0];
}

/** For speed, `suits` is called only for a todo that would beat the best one so far. */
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

function waitingOf(todo: Todo, standing: Standing): Waiting | [] {
  return standing.why ? { todo, id: todo.id, ...standing } : [];
}

/** A reserved todo goes first, then the earlier in a sequence, then the higher priority. */
export function comesBefore(todo: Todo, other: Todo, now: number): boolean {
  const reserved = reservedFor(todo, now) !== null;
  if (reserved !== (reservedFor(other, now) !== null)) return reserved;
  if (todo.order && other.order && todo.order !== other.order) return todo.order < other.order;
  return todo.priority < other.priority;
}

function invalidated({ replanCauses: [cause] }: Goal): RunReason | undefined {
  return cause && { code: "plan_invalidated", cause: cause.text };
}

/** Prompt monitors and other work alternate, or a prompt that is always due would spend the quota. */
function promptOr(
  context: Context,
  goal: Goal,
  other: RunReason | undefined,
): RunReason | undefined {
  return other && goal.lastObserved ? other : (duePrompt(context, goal) ?? other);
}

function duePrompt({ state, now }: Context, goal: Goal): RunReason | undefined {
  const running = [...state.turns.values()].some(({ subject }) => subject.kind === "monitor");
  const [monitor] = liveMonitors(state, goal.id)
    .filter(({ prompt, dueAt, expiresAt }) => prompt !== null && dueAt <= now && now < expiresAt)
    .sort((a, b) => a.dueAt - b.dueAt);
  return monitor && !running ? { code: "monitor_due", id: monitor.id } : undefined;
}

function outOfWork({ state }: Context, goal: Goal, waiting: Waiting[]): RunReason | undefined {
  const stalled = waiting.find(({ kind }) => kind === "stalled");
  if (stalled) return { code: "work_stalled", ...stalled };
  if (waiting.length > 0 || liveMonitors(state, goal.id).length > 0) return undefined;
  if (goal.plan === "none") return { code: "no_plan" };
  const [failed] = failedAcceptance(goal);
  return failed ? { code: "acceptance_failed", command: failed.command } : undefined;
}

/** Nothing can run: says who has to act next, starting with work that is already under way. */
function idle(context: Context, goal: Goal, waiting: Waiting[]): RunReason | undefined {
  const { state } = context;
  const first = (kind: Waiting["kind"]): Waiting | undefined =>
    waiting.find((entry) => entry.kind === kind);

  const running = first("running");
  if (running) return { code: "todo_held", ...running };
  // No check, merge or acceptance can run in that working tree until its change gate is decided.
  const held = changeGateOn(state, homeOf(goal));
  if (held) return { code: "gate", gate: held };
  const verifying = first("verifying");
  if (verifying?.why.code === "review_due") return { code: "review_due", ...verifying };
  if (verifying) return { code: "check_due", ...verifying };
  const [turn] = ofGoal(state.turns, goal.id);
  if (turn && waiting.length === 0) return { code: "turn_running", id: turn.id, canStop: false };
  const action = [...state.actions.values()].find(({ gate }) => gate.goalId === goal.id);
  if (action) return { code: "action_due", id: action.gate.id };
  if (waiting.length === 0 && isAcceptanceDue(context, goal))
    return { code: "acceptance_due", hasCommands: true };

  const withOwner = first("with_owner");
  const gates = ofGoal(state.gates, goal.id);
  const gate =
    first("gated")?.gate ??
    gates.find(
      ({ commands }) => withOwner && commands.includes(commandAwaited(state, withOwner.todo)),
    ) ??
    (waiting.length === 0 ? gates.find((open) => !isReminder(open)) : undefined);
  if (gate) return { code: "gate", gate };
  if (withOwner) return { code: "todo_with_owner", ...withOwner };
  const other = first("timed") ?? waiting[0];
  return other && { code: "todo_waiting", ...other };
}

function commandAwaited(state: State, { deferral, check }: Todo): string {
  const isWatched = deferral?.until === "monitor";
  return (isWatched ? getMonitor(state, deferral.monitorId).command : check) ?? "";
}

export function isReminder({ kind, blocksGoal, blocks }: Gate): boolean {
  return kind === "question" && !blocksGoal && blocks.length === 0;
}

function watching({ state }: Context, goal: Goal, { todoId }: Question): RunReason {
  if (todoId) return { code: "todo_closed", id: todoId };
  const live = liveMonitors(state, goal.id);
  const prompts = live.filter(({ prompt }) => prompt !== null).map(({ id }) => id);
  if (live.length > 0) return { code: "watching", monitors: live.length, prompts };
  return { code: "acceptance_due", hasCommands: acceptanceCommands(goal).length > 0 };
}
