import { isoTime } from "../duration";
import type { Gate, GateKind, State } from "../model";
import { getGoal, getTodo, isClosed } from "../state";
import { listSome } from "../text";

export interface GateView {
  readonly gate_id: string;
  readonly goal_id: string;
  readonly kind: GateKind;
  readonly status: "open" | "approved" | "rejected" | "withdrawn";
  readonly question: string;
  readonly details: readonly string[];
  readonly options: readonly string[];
  readonly blocks: readonly string[];
  readonly blocks_goal: boolean;
  readonly commands: readonly string[];
  readonly on_reject: string | null;
  readonly choice: string | null;
  readonly note: string | null;
  readonly opened_by: string;
  readonly opened_at: string | null;
}

export function gateView(state: State, gate: Gate): GateView {
  return {
    gate_id: gate.id,
    goal_id: gate.goalId,
    kind: gate.kind,
    status: "open",
    question: gate.question,
    details: gate.details,
    options: gate.options,
    blocks: gate.blocks,
    blocks_goal: gate.blocksGoal,
    commands: gate.commands,
    on_reject: `Rejecting ${rejectionPreview(state, gate)}`,
    choice: null,
    note: null,
    opened_by: gate.openedBy,
    opened_at: isoTime(gate.openedAt),
  };
}

const REJECTIONS: Record<Exclude<GateKind, "question">, string> = {
  plan: "cancels the proposed todos and monitors, and asks for a new plan.",
  command: "drops the command. A todo that loses its check can then close only as claimed.",
  signoff: "keeps the goal open and asks for a replan.",
  breaker: "pauses the goal.",
};

/** Completes "Rejecting …". */
export function rejectionPreview(state: State, { kind, goalId, blocks }: Gate): string {
  if (kind === "plan" && getGoal(state, goalId).unreviewed) {
    return "cancels the proposed todos and monitors, and pauses the goal.";
  }
  if (kind !== "question") return REJECTIONS[kind];
  const open = blocks.filter((id) => !isClosed(getTodo(state, id)));
  return `cancels ${open.length > 0 ? listSome(open, 20) : "no todo"} and asks for a replan.`;
}
