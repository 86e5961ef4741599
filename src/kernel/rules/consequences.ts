import type { Draft } from "../draft";
import type { Gate, Goal, Streaks, Todo, Turn } from "../model";
import { getGoal, getTodo, isClosed, liveMonitors, ofGoal, todoIdOf, turnOn } from "../state";
import { count, listSome, oneLine } from "../text";
import { offerActions } from "./action-todos";
import { offerMerge, reviewCutOffActions } from "./actions";
import { openGate, outdateAcceptance } from "./effects";
import { continueExperiments } from "./metric";
import { acceptanceCommands, hasRunOut } from "./probes";
import { blindSpotsOf } from "./schedule";
import { closeIfUnchecked, settleTurn } from "./settle";
import { isReminder } from "./should-run";
import { dependenciesOf, gateOn, gateOnGoal } from "./standing";

/**
 * Runs at the end of every commit and adds whatever now follows from the state: closing what is
 * finished, and opening or withdrawing LoopX's own gates. No operation has to remember any of it.
 */
export function drawConsequences(draft: Draft): void {
  for (const goalId of draft.state.goals.keys()) {
    for (const step of STEPS) step(draft, getGoal(draft.state, goalId));
  }
}

const STEPS: ((draft: Draft, goal: Goal) => void)[] = [
  listIfActive,
  closeUncheckedTodos,
  endFinishedTurns,
  endSpentMonitors,
  reviewCutOffActions,
  withdrawMootQuestions,
  continueExperiments,
  offerActions,
  reviewPlan,
  askToAllowCommands,
  tripBreaker,
  finishGoal,
  offerMerge,
];

/** No goal may run out of sight. */
function listIfActive(draft: Draft, { id: goalId, archived, status }: Goal): void {
  if (archived && status === "active")
    draft.emit({ type: "goal_edited", goalId, changes: { archived: false } });
}

function closeUncheckedTodos(draft: Draft, goal: Goal): void {
  for (const todo of ofGoal(draft.state.todos, goal.id)) {
    if (todo.completion && !turnOn(draft.state, todo.id)?.runner)
      closeIfUnchecked(draft, todo, null);
  }
}

function endFinishedTurns(draft: Draft, goal: Goal): void {
  const { state, machine } = draft;
  for (const turn of ofGoal(state.turns, goal.id)) {
    const todoId = todoIdOf(turn);
    if (todoId === null) continue;
    const todo = getTodo(state, todoId);
    if (turn.runner) {
      if (isTakenAway(draft, turn, todo)) draft.mark(turn.id, "stop_requested");
      continue;
    }
    const asked =
      turn.marks.includes("asked") && (gateOn(state, todo) ?? gateOnGoal(state, goal.id));
    const awaitsOwner = todo.completion && !machine.isAllowed(todo.check ?? "");
    const leftIt = turn.marks.some((mark) => mark === "handed_off" || mark === "check_failed");
    const waits =
      turn.marks.includes("replanned") && !dependenciesOf(state, todo.after).every(isClosed);
    if (todo.status !== "open" || todo.toMerge || asked || awaitsOwner || leftIt || waits) {
      settleTurn(draft, turn.id, { ending: "exited" });
    }
  }
}

/** Whether this commit drops a launched turn's todo. A turn that drops its own may finish. */
function isTakenAway(draft: Draft, turn: Turn, todo: Todo): boolean {
  if (!isClosed(todo) || todo.status === "done" || draft.ownTurns().includes(turn)) return false;
  return draft.events.some((event) => event.type === "todo_status_set" && event.todoId === todo.id);
}

function endSpentMonitors(draft: Draft, goal: Goal): void {
  for (const { id, expiresAt, reactions } of liveMonitors(draft.state, goal.id)) {
    const needed = reactions.every((reaction) => {
      if (reaction.kind !== "resume") return true;
      const { deferral } = getTodo(draft.state, reaction.todoId);
      return deferral?.until === "monitor" && deferral.monitorId === id;
    });
    const reason = !needed ? "nothing waits for it" : expiresAt <= draft.now ? "it expired" : null;
    if (reason) draft.emit({ type: "monitor_ended", monitorId: id, reason });
  }
}

function withdrawMootQuestions(draft: Draft, goal: Goal): void {
  for (const { id, blocks } of gatesOf(draft, goal, "question")) {
    const todos = blocks.map((todoId) => getTodo(draft.state, todoId));
    if (todos.length > 0 && todos.every((todo) => isClosed(todo) && todo.status !== "done")) {
      draft.emit({ type: "gate_withdrawn", gateId: id });
    }
  }
}

/** An approval binds to what was shown, so a plan that changes gets a new gate. */
function reviewPlan(draft: Draft, goal: Goal): void {
  // A launched turn may still be adding to it. A self-driven one could go on to do the work.
  const planning = ofGoal(draft.state.turns, goal.id).some(({ runner }) => runner !== null);
  if (goal.plan !== "proposed" || planning) return;
  const todos = ofGoal(draft.state.todos, goal.id).filter((todo) => !isClosed(todo));
  const monitors = liveMonitors(draft.state, goal.id);
  const details = [
    ...todos.map(describeTodo),
    ...monitors.map(
      ({ id, name, command, prompt }) => `${id} watches ${name}: ${command ?? prompt}`,
    ),
    ...[...goal.criteria, ...goal.proposedCriteria].map(({ text, command }) =>
      command === null ? `Done when you sign off: ${text}` : `Done when this passes: ${command}`,
    ),
  ];
  const [shown] = gatesOf(draft, goal, "plan");
  if (shown?.details.join("\n") === details.join("\n")) return;
  if (shown) draft.emit({ type: "gate_withdrawn", gateId: shown.id });
  openGate(draft, {
    goalId: goal.id,
    kind: "plan",
    question: `Approve this plan of ${count(todos.length, "todo")} for "${oneLine(goal.objective, 120)}"?`,
    details,
    blocksGoal: true,
    commands: [...commandUses(draft, goal).keys()],
  });
}

function describeTodo({ id, priority, text, after, check }: Todo): string {
  const dependencies = after.length > 0 ? ` (after ${after.join(", ")})` : "";
  return `${id} ${priority} ${text}${dependencies}${check === null ? "" : `\nCheck: ${check}`}`;
}

/** Each command that the goal may come to run, with the first thing that needs it. */
function commandUses({ state }: Draft, goal: Goal): Map<string, string> {
  const uses = new Map<string, string>();
  const add = (command: string | null, use: string): void => {
    if (command !== null && !uses.has(command)) uses.set(command, use);
  };
  for (const todo of ofGoal(state.todos, goal.id)) {
    if (!isClosed(todo)) add(todo.check, `the check of ${todo.id}`);
  }
  for (const { command } of [...goal.criteria, ...goal.proposedCriteria])
    add(command, "acceptance");
  for (const { id, command } of liveMonitors(state, goal.id)) add(command, `monitor ${id}`);
  add(goal.agentCommand, "the shell harness's agent");
  add(goal.setupCommand, "the set-up of each worktree");
  return uses;
}

function askToAllowCommands(draft: Draft, goal: Goal): void {
  if (goal.plan === "proposed") return;
  const uses = goal.status === "done" ? new Map<string, string>() : commandUses(draft, goal);
  for (const command of uses.keys()) if (draft.machine.isAllowed(command)) uses.delete(command);
  for (const { id, commands } of gatesOf(draft, goal, "command")) {
    if (!uses.delete(commands[0] ?? "")) draft.emit({ type: "gate_withdrawn", gateId: id });
  }
  for (const [command, use] of uses) {
    const question = `May LoopX run \`${oneLine(command, 120)}\` as ${use}?`;
    // No turn has a worktree without it.
    const blocksGoal = goal.branch !== undefined && command === goal.setupCommand;
    openGate(draft, {
      goalId: goal.id,
      kind: "command",
      question,
      commands: [command],
      blocksGoal,
    });
  }
}

const BREAKER_CAUSES: Record<keyof Streaks, (streak: number) => string> = {
  harnessFailures: (streak) => `The harness failed ${streak} times in a row.`,
  withoutProgress: (streak) => `${streak} turns in a row made no progress or did not write back.`,
  withoutCompletion: (streak) => `${streak} turns in a row completed no todo.`,
  exhaustedPlans: (streak) => `${streak} plans ran out with no acceptance criterion gained.`,
};

function tripBreaker(draft: Draft, goal: Goal): void {
  const tripped = (Object.keys(BREAKER_CAUSES) as (keyof Streaks)[]).find(
    (name) => goal.streaks[name] >= goal.limits.breaker[name],
  );
  if (!tripped || goal.status === "done" || gatesOf(draft, goal, "breaker").length > 0) return;
  const attempts = [...ofGoal(draft.state.todos, goal.id), { ...goal, id: "Planning" }].flatMap(
    ({ id, lastAttempt: last }) =>
      last ? `${id}, ${last.outcome.replace("_", " ")}. ${oneLine(last.detail)}`.trim() : [],
  );
  openGate(draft, {
    goalId: goal.id,
    kind: "breaker",
    question: `${BREAKER_CAUSES[tripped](goal.streaks[tripped])} Keep going?`,
    details: attempts.slice(-3),
    blocksGoal: true,
  });
}

/** Closed todos do not finish a goal: its commands must pass, and the owner signs off the rest. */
function finishGoal(draft: Draft, goal: Goal): void {
  const { state } = draft;
  const runOut = hasRunOut(state, goal);
  if (!runOut) outdateAcceptance(draft, goal.id);
  const passes =
    acceptanceCommands(goal).length === 0 ||
    (goal.acceptance?.final && goal.acceptance.results.every(({ passed }) => passed));
  const approved = [...state.actions.values()].map(({ gate }) => gate);
  const undecided = [...state.gates.values(), ...approved].some(
    (gate) => gate.goalId === goal.id && gate.kind !== "signoff" && !isReminder(gate),
  );
  const ready = runOut && passes && !undecided && ofGoal(state.turns, goal.id).length === 0;
  const toSignOff = [
    ...goal.criteria.filter(({ command }) => command === null).map(({ text }) => text),
    ...(runOut ? [...droppedChecks(draft, goal), ...untouchedScopes(draft, goal)] : []),
  ];
  const needsSignoff = toSignOff.length > 0 || goal.criteria.length === 0;
  const asks = ready && needsSignoff && liveMonitors(state, goal.id).length === 0;
  const [signoff] = gatesOf(draft, goal, "signoff");
  const current = asks && signoff?.details.join("\n") === toSignOff.join("\n");
  if (signoff && !current) draft.emit({ type: "gate_withdrawn", gateId: signoff.id });
  if (goal.status !== "active" || current) return;
  if (asks) {
    const question = `${describeEnd(draft, goal)}. Is "${oneLine(goal.objective, 120)}" done?`;
    openGate(draft, { goalId: goal.id, kind: "signoff", question, details: toSignOff });
  } else if (ready && !needsSignoff) {
    markDone(draft, goal);
  }
}

function describeEnd(draft: Draft, goal: Goal): string {
  if (ofGoal(draft.state.todos, goal.id).length > 0) return "Every todo is closed";
  const missed = ofGoal(draft.state.monitors, goal.id).flatMap((each) => blindSpotsOf(draft, each));
  return `The watch is over${missed.length > 0 ? `, but ${listSome(missed)}` : ""}`;
}

/** A check that passed before the work began cannot tell a needless change from a skipped one. */
function untouchedScopes({ state }: Draft, goal: Goal): string[] {
  const ids = ofGoal(state.todos, goal.id)
    .filter(
      ({ status, scope, changeCount }) =>
        status === "done" && scope.length > 0 && changeCount === 0,
    )
    .map(({ id }) => id);
  if (!goal.branch || ids.length === 0) return [];
  return [`No file needed changing for ${listSome(ids, 30)}, whose turns changed none.`];
}

/** Only the owner may remove their check. An agent may retire its todo, and the owner is then asked. */
function droppedChecks({ state }: Draft, goal: Goal): string[] {
  const todos = ofGoal(state.todos, goal.id);
  const checksOf = (some: Todo[]): Set<string | null> => new Set(some.map(({ check }) => check));
  const owners = checksOf(todos.filter(({ addedBy }) => addedBy === "owner"));
  const passed = checksOf(todos.filter(({ status }) => status === "done"));
  return todos
    .filter(({ retiredBy, check }) => retiredBy && check && owners.has(check) && !passed.has(check))
    .map(
      ({ id, retiredBy, check, reason }) =>
        `${retiredBy} retired ${id} ("${oneLine(reason ?? "")}"), so your check never passed: ${check}`,
    );
}

export function markDone(draft: Draft, goal: Goal): void {
  draft.emit({ type: "goal_status_set", goalId: goal.id, status: "done" });
  for (const { id } of liveMonitors(draft.state, goal.id)) {
    draft.emit({ type: "monitor_ended", monitorId: id, reason: "the goal is done" });
  }
}

function gatesOf({ state }: Draft, goal: Goal, kind: Gate["kind"]): Gate[] {
  return ofGoal(state.gates, goal.id).filter((gate) => gate.kind === kind);
}
