import * as z from "zod/mini";
import type { Draft } from "../draft";
import { NO_STREAKS } from "../limits";
import type { Gate, GateKind, Goal } from "../model";
import { Refusal } from "../refusal";
import { markDone } from "../rules/consequences";
import { clearStall, openGate, outdateAcceptance, oweReplan } from "../rules/effects";
import { getGate, getGoal, getTodo, inGoal, isClosed, liveMonitors, ofGoal } from "../state";
import { listSome, oneLine } from "../text";
import { rejectionPreview } from "../views/gate";
import * as field from "./fields";
import { refuseIfDone } from "./goals";
import { goalFor, invalid, operation, unclosedTodo } from "./operation";

export const askOwner = operation({
  input: z.strictObject({
    goal_id: field.goalId,
    question: field.text,
    blocks: field.list(field.id),
    options: field.list(field.text),
    reminder: field.flag,
  }),
  rule(draft, { goal_id, question, blocks = [], options = [], reminder = false }) {
    const goal = goalFor(draft, goal_id, blocks[0]);
    refuseIfDone(goal);
    if (reminder && blocks.length > 0) throw invalid("A reminder cannot block a todo.");
    const gateId = openGate(draft, {
      goalId: goal.id,
      kind: "question",
      question,
      options: [...new Set(options)],
      blocks: [...new Set(blocks)].map((id) => unclosedTodo(draft, goal.id, id).id),
      blocksGoal: !reminder && blocks.length === 0,
      openedBy: draft.actorName,
    });
    if (!reminder) draft.markOwnTurns(goal.id, "asked");
    const blocked = reminder ? "nothing" : blocks.length > 0 ? listSome(blocks) : "the whole goal";
    const message = `Opened ${gateId}. It blocks ${blocked} until the owner answers.`;
    return { message, gate_id: gateId, goal_id: goal.id };
  },
});

const decision = {
  goal_id: field.goalId,
  gate_id: z.optional(field.id),
  note: z.optional(field.text),
};

export const approveGate = operation({
  ownerOnly: "decide a gate",
  input: z.strictObject({ ...decision, choice: z.optional(field.text) }),
  rule(draft, input) {
    const gate = gateFor(draft, input);
    const choice = input.choice === undefined ? null : choiceAmong(gate, input.choice);
    const note = input.note ?? null;
    draft.emit({ type: "gate_decided", gateId: gate.id, status: "approved", choice, note });
    for (const command of gate.commands) draft.allowIfOwner(command);
    ON_APPROVE[gate.kind](draft, gate, getGoal(draft.state, gate.goalId));
    return {
      message: `Approved ${gate.id}${choice ? `: ${choice}` : "."}`,
      gate_id: gate.id,
      choice,
    };
  },
});

export const rejectGate = operation({
  ownerOnly: "decide a gate",
  input: z.strictObject({ ...decision, dry_run: field.flag }),
  rule(draft, input) {
    const gate = gateFor(draft, input);
    const effect = rejectionPreview(draft.state, gate);
    if (input.dry_run) return { message: `Rejecting ${gate.id} ${effect}`, gate_id: gate.id };
    const note = input.note ?? null;
    const goal = getGoal(draft.state, gate.goalId);
    draft.emit({ type: "gate_decided", gateId: gate.id, status: "rejected", choice: null, note });
    ON_REJECT[gate.kind](draft, gate, goal);
    if (gate.kind !== "command" && gate.kind !== "breaker" && goal.status !== "done") {
      const text = `The owner rejected ${gate.id}: ${oneLine(gate.question)} ${note ?? ""}`;
      oweReplan(draft, goal.id, "owner", text.trim());
    }
    return { message: `Rejected ${gate.id}. That ${effect}`, gate_id: gate.id };
  },
});

type Effect = (draft: Draft, gate: Gate, goal: Goal) => void;

const ON_APPROVE: Record<GateKind, Effect> = {
  question(draft, { blocks }) {
    for (const todoId of blocks) clearStall(draft, todoId);
  },
  plan(draft, _gate, { id: goalId, criteria, proposedCriteria }) {
    if (proposedCriteria.length > 0) {
      const changes = { criteria: [...criteria, ...proposedCriteria] };
      draft.emit({ type: "goal_edited", goalId, changes });
    }
    const todos = ofGoal(draft.state.todos, goalId).filter((todo) => !isClosed(todo));
    const plan = todos.length + liveMonitors(draft.state, goalId).length > 0 ? "approved" : "none";
    draft.emit({ type: "plan_set", goalId, plan, proposedCriteria: [] });
  },
  command() {},
  signoff: (draft, _gate, goal) => markDone(draft, goal),
  breaker(draft, _gate, goal) {
    draft.emit({ type: "streaks_counted", goalId: goal.id, streaks: NO_STREAKS });
    for (const { id } of ofGoal(draft.state.todos, goal.id)) clearStall(draft, id);
  },
};

const ON_REJECT: Record<GateKind, Effect> = {
  question: (draft, gate) => cancel(draft, gate, gate.blocks),
  plan(draft, gate, { id: goalId, unreviewed }) {
    const proposed = ofGoal(draft.state.todos, goalId).filter(({ addedBy }) => addedBy !== "owner");
    cancel(
      draft,
      gate,
      proposed.map(({ id }) => id),
    );
    for (const { id, addedBy } of liveMonitors(draft.state, goalId)) {
      if (addedBy !== "owner") endMonitor(draft, gate, id);
    }
    draft.emit({ type: "plan_set", goalId, plan: "none", proposedCriteria: [] });
    // Saying no to an agent's own goal must not set it planning, on a quota of its own.
    if (unreviewed) draft.emit({ type: "goal_status_set", goalId, status: "paused" });
  },
  command: dropCommand,
  signoff() {},
  breaker(draft, _gate, { id: goalId }) {
    draft.emit({ type: "streaks_counted", goalId, streaks: NO_STREAKS });
    draft.emit({ type: "goal_status_set", goalId, status: "paused" });
  },
};

function cancel(draft: Draft, gate: Gate, todoIds: readonly string[]): void {
  const reason = `The owner rejected ${gate.id}.`;
  for (const todoId of todoIds) {
    if (isClosed(getTodo(draft.state, todoId))) continue;
    draft.emit({ type: "todo_status_set", todoId, status: "cancelled", reason });
  }
}

function endMonitor(draft: Draft, gate: Gate, monitorId: string): void {
  draft.emit({ type: "monitor_ended", monitorId, reason: `the owner rejected ${gate.id}` });
}

function dropCommand(draft: Draft, gate: Gate, goal: Goal): void {
  const dropped = (command: string | null): boolean => gate.commands.includes(command ?? "");
  for (const todo of ofGoal(draft.state.todos, goal.id)) {
    if (isClosed(todo) || !dropped(todo.check)) continue;
    draft.emit({ type: "todo_edited", todoId: todo.id, changes: { check: null } });
  }
  for (const { id, command } of liveMonitors(draft.state, goal.id)) {
    if (dropped(command)) endMonitor(draft, gate, id);
  }
  const criteria = goal.criteria.filter(({ command }) => !dropped(command));
  if (criteria.length === goal.criteria.length && !dropped(goal.agentCommand)) return;
  const agentCommand = dropped(goal.agentCommand) ? null : goal.agentCommand;
  draft.emit({ type: "goal_edited", goalId: goal.id, changes: { criteria, agentCommand } });
  if (criteria.length < goal.criteria.length) outdateAcceptance(draft, goal.id);
}

function gateFor({ state }: Draft, input: { goal_id?: string; gate_id?: string }): Gate {
  const { gate_id: id, goal_id: goalId } = input;
  const next = "Run `loopx gate list` to see what is open.";
  if (id !== undefined) {
    const issued = /^G[1-9]\d*$/.test(id) && Number(id.slice(1)) <= state.counters.G;
    if (!issued || state.gates.has(id)) return inGoal(state, goalId, getGate(state, id), "gate");
    throw new Refusal("gate_closed", `${id} has already been decided or withdrawn.`, next);
  }
  const open = goalId ? ofGoal(state.gates, getGoal(state, goalId).id) : [...state.gates.values()];
  const [gate, another] = open;
  if (gate && !another) return gate;
  const ids = listSome(open.map((each) => each.id));
  const message = gate ? `Several gates are open: ${ids}. Name one.` : "No gate is open.";
  throw new Refusal("gate_required", message, next);
}

/** A choice is an option's text, in any case, or else its number. */
function choiceAmong({ id, options }: Gate, choice: string): string {
  if (options.length === 0) return choice;
  const option =
    options.find((each) => each === choice) ??
    options.find((each) => each.toLowerCase() === choice.toLowerCase()) ??
    options[Number(choice) - 1];
  if (option !== undefined) return option;
  throw new Refusal(
    "unknown_choice",
    `"${oneLine(choice, 60)}" is not an option of ${id}.`,
    `Choose one of: ${options.map((each) => oneLine(each, 60)).join("; ")}. Or answer with a note.`,
  );
}
