import * as z from "zod/mini";
import { prefixesOf } from "../allowances";
import type { Draft } from "../draft";
import type { Gate, GateDecision } from "../model";
import { Refusal } from "../refusal";
import { openGate, oweReplan } from "../rules/effects";
import { ON_APPROVE, ON_REJECT } from "../rules/gate-effects";
import { refuseIfHeld } from "../rules/outgoing";
import { isHere, signatureOf } from "../rules/placement";
import { takesPlainNo } from "../rules/plain-no";
import { answerSlowCheck } from "../rules/slow-checks";
import { homeOf } from "../rules/working-trees";
import { getGate, getGoal, inGoal, listedGates, ofGoal } from "../state";
import { listSome, oneLine } from "../text";
import { rejectionPreview } from "../views/gate";
import * as field from "./fields";
import { goalFor, invalid, operation, refuseIfDone, unclosedTodo } from "./operation";

export const askOwner = operation({
  input: z.strictObject({
    goal_id: field.goalId,
    question: field.text,
    blocks: field.list(field.id),
    options: field.list(field.text),
    reminder: field.flag,
    action: z.optional(field.command),
  }),
  rule(draft, { goal_id, question, blocks = [], options = [], reminder = false, action }) {
    const goal = goalFor(draft, goal_id, blocks[0]);
    if (!action || draft.actor.kind !== "owner") refuseIfDone(goal);
    if (action && (reminder || options.length > 0))
      throw invalid("An action is approved or rejected, so it has no options and is no reminder.");
    const blocksGoal = !action && !reminder && blocks.length === 0;
    if (reminder && blocks.length > 0) throw invalid("A reminder cannot block a todo.");
    const gateId = openGate(draft, {
      goalId: goal.id,
      kind: action ? "action" : "question",
      question,
      options: [...new Set(options)],
      blocks: [...new Set(blocks)].map((id) => unclosedTodo(draft, goal.id, id).id),
      blocksGoal,
      action: action ? { command: action, workingTree: homeOf(goal) } : undefined,
      openedBy: draft.actorName,
    });
    if (!reminder) draft.markOwnTurns(goal.id, "asked");
    const blocked = blocksGoal ? "the whole goal" : listSome(blocks);
    const effect = blocked ? `It blocks ${blocked} until the owner answers.` : "It blocks nothing.";
    const message = `Opened ${gateId}. ${effect}`;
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
  input: z.strictObject({
    ...decision,
    choice: z.optional(field.text),
    always: field.flag,
    prefix: field.flag,
  }),
  rule(draft, input) {
    const gate = gateFor(draft, input);
    const choice = input.choice === undefined ? null : choiceAmong(gate, input.choice);
    const note = input.note ?? null;
    refuseIfHeld(gate, choice);
    refuseIfNotOurs(draft, gate);
    if (gate.options.length > 0 && choice === null && note === null) {
      const message = `${gate.id} asks you to choose, so approving alone does not answer it.`;
      throw new Refusal("answer_required", message, howToChoose(gate));
    }
    if (input.always) permitForGood(draft, gate);
    recordDecision(draft, { gateId: gate.id, status: "approved", choice, note });
    if (input.prefix) allowPrefixes(draft, gate);
    for (const command of gate.commands) draft.allowIfOwner(command);
    answerSlowCheck(draft, gate, choice);
    ON_APPROVE[gate.kind](draft, gate, getGoal(draft.state, gate.goalId));
    return {
      message: `Approved ${gate.id}${choice ? `: ${choice}` : "."}`,
      gate_id: gate.id,
      goal_id: gate.goalId,
      choice,
    };
  },
});

export const rejectGate = operation({
  ownerOnly: "decide a gate",
  input: z.strictObject({ ...decision, drop: field.flag, dry_run: field.flag }),
  rule(draft, input) {
    const gate = gateFor(draft, input);
    if (input.drop !== undefined && gate.kind !== "question")
      throw invalid(`Only a question leaves the choice to drop its work, and ${gate.id} is none.`);
    const drops = input.drop ?? !takesPlainNo(gate);
    const effect = rejectionPreview(draft.state, gate, drops);
    if (input.dry_run) return { message: `Rejecting ${gate.id} ${effect}`, gate_id: gate.id };
    const note = input.note ?? null;
    const goal = getGoal(draft.state, gate.goalId);
    recordDecision(draft, { gateId: gate.id, status: "rejected", choice: null, note });
    // A plain no frees the work as any other answer does.
    (drops ? ON_REJECT : ON_APPROVE)[gate.kind](draft, gate, goal);
    if (
      drops &&
      !gate.remarkKeys &&
      !["command", "breaker", "merge", "review"].includes(gate.kind) &&
      goal.status !== "done"
    ) {
      const text = `The owner rejected ${gate.id}: ${oneLine(gate.question)} ${note ?? ""}`;
      oweReplan(draft, goal.id, "owner", text.trim());
    }
    return { message: `Rejected ${gate.id}. That ${effect}`, gate_id: gate.id, goal_id: goal.id };
  },
});

function recordDecision(draft: Draft, decision: Omit<GateDecision, "question" | "blocks">): void {
  const { venue, signature: by = signatureOf(draft.machine) } =
    draft.actor.kind === "owner" ? draft.actor : {};
  draft.emit({ type: "gate_decided", ...decision, venue, ...(by && { by }) });
}

/** Trust stays on each machine, and another member's answer stands. */
function refuseIfNotOurs(draft: Draft, { id, kind, goalId, rejection }: Gate): void {
  if (rejection) {
    const message = `${id} has been rejected by ${rejection.by}.`;
    throw new Refusal("gate_closed", message, "It closes once its files are put back.");
  }
  const goal = getGoal(draft.state, goalId);
  if (kind !== "command" || isHere(draft, goal)) return;
  const holder = goal.placement?.holder ?? "the goal's next machine";
  throw new Refusal(
    "goal_elsewhere",
    `${id} asks whether a command may run on ${holder}, and only that machine can allow it.`,
    `Run \`loopx gate approve ${id}\` there, or move the goal here with \`loopx goal take\`.`,
  );
}

function permitForGood(draft: Draft, { id, goalId, change }: Gate): void {
  if (!change) throw invalid(`Only a change gate can be approved for always, and ${id} is none.`);
  const permitted = [...getGoal(draft.state, goalId).permitted, ...change.breaches];
  draft.emit({ type: "goal_edited", goalId, changes: { permitted } });
}

function allowPrefixes(draft: Draft, { id, commands }: Gate): void {
  const prefixes = prefixesOf(commands);
  if (prefixes.length === 0) throw invalid(`${id} offers no prefix. See \`loopx allow --prefix\`.`);
  for (const command of prefixes) draft.allow({ command, kind: "prefix" });
}

function gateFor({ state }: Draft, input: { goal_id?: string; gate_id?: string }): Gate {
  const { gate_id: id, goal_id: goalId } = input;
  const next = "Run `loopx gate list` to see what is open.";
  if (id !== undefined) {
    const issued = /^G[1-9]\d*$/.test(id) && Number(id.slice(1)) <= state.counters.G;
    if (!issued || state.gates.has(id)) return inGoal(state, goalId, getGate(state, id), "gate");
    throw new Refusal("gate_closed", `${id} has already been decided or withdrawn.`, next);
  }
  const open = goalId ? ofGoal(state.gates, getGoal(state, goalId).id) : listedGates(state);
  const [gate, another] = open;
  if (gate && !another) return gate;
  const ids = listSome(open.map((each) => each.id));
  const message = gate ? `Several gates are open: ${ids}. Name one.` : "No gate is open.";
  throw new Refusal("gate_required", message, next);
}

/** A choice is an option's text, in any case, or else its number. */
function choiceAmong(gate: Gate, choice: string): string {
  const { id, options } = gate;
  if (options.length === 0) return choice;
  const option =
    options.find((each) => each === choice) ??
    options.find((each) => each.toLowerCase() === choice.toLowerCase()) ??
    options[Number(choice) - 1];
  if (option !== undefined) return option;
  const message = `"${oneLine(choice, 60)}" is not an option of ${id}.`;
  throw new Refusal("unknown_choice", message, howToChoose(gate));
}

function howToChoose({ options }: Gate): string {
  return `Choose one of: ${options.map((each) => oneLine(each, 60)).join("; ")}. Or answer with a note.`;
}
