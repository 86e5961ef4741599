import { formatDuration, MINUTE_MS } from "../duration";
import { isAboutTeam } from "../reasons/team";
import { count, oneLine } from "../text";
import type { BoardView } from "./board";
import type { AutopilotStatus, RunningTurnView } from "./goal";
import type { TurnView } from "./turn";

export type Remedy =
  | "runTurn"
  | "stop"
  | "startAutopilot"
  | "resume"
  | "pause"
  | "addTodo"
  | "runChecks"
  | "review"
  | "mergeGoal"
  | "importPython"
  | "takeGoal"
  | "raiseQuota";

/** Why a goal is or is not running, in one sentence for its owner, and what would change that. */
export interface Headline {
  readonly status:
    | "running"
    | "ready"
    | "needs_you"
    | "waiting"
    | "throttled"
    | "paused"
    | "unmerged"
    | "done"
    | "cut_off"
    | "read_only";
  readonly sentence: string;
  readonly remedy: Remedy | null;
  /** The gate or todo to review. */
  readonly about?: string;
}

export function headlineOf(board: BoardView, autopilot: AutopilotStatus): Headline {
  const { running_turns, running_probes, next } = board.goal;
  if (board.readOnly) return { status: "read_only", sentence: next.reason, remedy: "importPython" };
  const shared = sharedHeadline(board);
  if (shared) return shared;
  const [turn, ...others] = running_turns.filter(({ harness }) => harness !== null);
  if (turn) {
    const more = others.length > 0 ? `, beside ${count(others.length, "other turn")}` : "";
    const sentence = `${turn.agent_id} is working on ${subjectOf(turn)}${more}.`;
    return { status: "running", sentence, remedy: "stop" };
  }
  if (running_probes[0])
    return {
      status: "running",
      sentence: `LoopX is working on ${running_probes[0]}, at no cost.`,
      remedy: "stop",
    };
  switch (next.decision) {
    case "run":
    case "replan":
      return ready(board, autopilot);
    case "ask":
      return asking(board);
    case "throttled":
      return { status: "throttled", sentence: next.reason, remedy: "raiseQuota" };
    case "paused":
      return { status: "paused", sentence: "Nothing runs until you resume it.", remedy: "resume" };
    case "done":
      return finished(board);
    default:
      return waiting(board, autopilot);
  }
}

/** Null for a goal of this machine's, and for one that is paused, done or held at a gate. */
function sharedHeadline(board: BoardView): Headline | null {
  const { next, placement, running_turns, gates } = board.goal;
  if (isAboutTeam({ code: next.reason_code }))
    return { status: "cut_off", sentence: next.reason, remedy: null };
  if (!["goal_elsewhere", "goal_offered"].includes(next.reason_code)) return null;
  const [turn] = placement?.is_online ? running_turns : [];
  if (turn && placement?.is_here) return null;
  if (turn) {
    const sentence = `${turn.agent_id} is working on ${subjectOf(turn)}, on ${placement?.machine}.`;
    return { status: "running", sentence, remedy: "takeGoal" };
  }
  const gate = gates.find(({ kind }) => kind !== "command");
  if (!gate) return { status: "waiting", sentence: next.reason, remedy: "takeGoal" };
  const sentence = `It waits for your answer: ${oneLine(gate.question, 160)}`;
  return { status: "needs_you", sentence, remedy: "review", about: gate.gate_id };
}

export function subjectOf({ todo_id, monitor_id }: TurnView): string {
  return todo_id ?? monitor_id ?? "the plan";
}

/** Null unless a self-driven agent has been silent for a minute or more. */
export function quietText({ quiet_minutes: minutes }: RunningTurnView): string | null {
  return minutes ? `No word from it for ${formatDuration(minutes * MINUTE_MS)}.` : null;
}

function ready({ goal: { next } }: BoardView, autopilot: AutopilotStatus): Headline {
  const what = next.selected_todo ? `${next.selected_todo.todo_id} is ready` : null;
  if (autopilot === "on") {
    const sentence = what ? `${what}, and autopilot will get to it.` : next.reason;
    return { status: "ready", sentence, remedy: "pause" };
  }
  const sentence = what ? `${what}, and starts when you press Run.` : next.reason;
  return { status: "ready", sentence, remedy: "runTurn" };
}

function asking({ goal: { next, gates }, unclosed }: BoardView): Headline {
  if (next.reason_code === "branch_switched")
    return { status: "needs_you", sentence: next.reason, remedy: "resume" };
  const gate = gates.find(({ gate_id }) => gate_id === next.gate_id);
  const todo =
    unclosed.find(({ column }) => column === "needs_you") ??
    unclosed.find(({ why_code }) => why_code === "set_aside");
  const sentence = gate
    ? `It waits for your answer: ${oneLine(gate.question, 160)}`
    : todo
      ? `${todo.todo_id}: ${todo.standing}.`
      : next.reason;
  const about = gate?.gate_id ?? todo?.todo_id;
  return { status: "needs_you", sentence, remedy: "review", about };
}

/** A done goal can still ask, above all whether to merge its branch. */
function finished({ goal: { gates, branch }, isUnmerged }: BoardView): Headline {
  const [gate] = gates;
  if (!gate && isUnmerged) {
    const sentence = `It is finished, but you chose not to merge ${branch?.name}.`;
    return { status: "unmerged", sentence, remedy: "mergeGoal" };
  }
  if (!gate)
    return {
      status: "done",
      sentence: "It is finished. A new todo reopens it.",
      remedy: "addTodo",
    };
  const sentence = `It is finished, and asks: ${oneLine(gate.question, 160)}`;
  return { status: "needs_you", sentence, remedy: "review", about: gate.gate_id };
}

function waiting({ goal }: BoardView, autopilot: AutopilotStatus): Headline {
  const { reason, reason_code: code } = goal.next;
  const status = "waiting";
  const [turn] = goal.running_turns;
  if (turn) {
    const sentence =
      `${turn.agent_id} is working on ${subjectOf(turn)} by itself. ${quietText(turn) ?? ""}`.trim();
    return { status: "running", sentence, remedy: "stop" };
  }
  if (autopilot === "on") return { status, sentence: reason, remedy: "pause" };
  if (code === "check_due" || code === "acceptance_due")
    return { status, sentence: reason, remedy: "runChecks" };
  const sentence = code === "watching" ? "Its monitors poll only while autopilot is on." : reason;
  return { status, sentence, remedy: "startAutopilot" };
}
