import type { Draft } from "../draft";
import { UNSEEN_RUNNER_GRACE_MS } from "../limits";
import type {
  Alert,
  Attempt,
  CommandVerdict,
  Evidence,
  Gain,
  Gate,
  Proof,
  ReplanCause,
  Runner,
  Todo,
  WorkingTree,
} from "../model";
import { wordVerdictReason } from "../reasons/verdict";
import { getGoal, getTodo } from "../state";
import { clipStart, oneLine } from "../text";
import { tellOfStop } from "./stops";

// Small steps that several rules share.

type GateFields = Pick<Gate, "goalId" | "kind" | "question"> & Partial<Omit<Gate, "id">>;

export function openGate(draft: Draft, fields: GateFields): string {
  const id = draft.nextId("G");
  const blank = { details: [], options: [], blocksGoal: false, blocks: [], commands: [] };
  draft.emit({ type: "gate_opened", gate: { id, ...blank, openedBy: "loopx", ...fields } });
  return id;
}

type EvidenceFields = Pick<Evidence, "goalId" | "kind" | "text" | "by"> & Partial<Evidence>;

export function addEvidence(draft: Draft, fields: EvidenceFields, { news = false } = {}): Evidence {
  const evidence = { id: draft.nextId("E"), todoId: null, output: null, tree: null, ...fields };
  draft.emit({ type: "evidence_added", goalId: evidence.goalId, evidence, news });
  return evidence;
}

/** Adds nothing if the same alert is still showing. */
export function raiseAlert(draft: Draft, goalId: string, kind: Alert["kind"], text: string): void {
  if (getGoal(draft.state, goalId).alerts.some((alert) => alert.text === text)) return;
  draft.emit({ type: "alert_raised", goalId, alert: { id: draft.nextId("A"), kind, text } });
}

export function oweReplan(
  draft: Draft,
  goalId: string,
  trigger: ReplanCause["trigger"],
  text: string,
  firedBy?: string,
): void {
  const turnId = draft.ownTurns(goalId)[0]?.id ?? null;
  draft.emit({ type: "replan_owed", goalId, cause: { trigger, text, turnId, firedBy } });
}

/** On a goal's own branch a todo is done only once its work is there, for others to build on. */
export function acceptTodo(draft: Draft, todo: Todo, evidence: Proof, gain?: Gain): void {
  if (!getGoal(draft.state, todo.goalId).branch) finishTodo(draft, todo, evidence);
  else draft.emit({ type: "merge_owed", todoId: todo.id, proof: asProof(evidence), gain });
}

export const asProof = ({ id, kind, text, by, tree }: Proof): Proof => ({
  id,
  kind,
  text,
  by,
  tree,
});

export function refute(
  draft: Draft,
  todoId: string,
  by: string,
  detail: string,
  failedOn?: Attempt["failedOn"],
): void {
  draft.emit({ type: "completion_refuted", todoId });
  draft.emit({
    type: "todo_attempted",
    todoId,
    attempt: { by, outcome: "check_failed", detail, failedOn },
  });
}

export function finishTodo(draft: Draft, todo: Todo, proof: Proof): void {
  const evidence = asProof(proof);
  draft.emit({ type: "todo_status_set", todoId: todo.id, status: "done", evidence });
  const streaks = { withoutProgress: 0, withoutCompletion: 0 };
  draft.emit({ type: "streaks_counted", goalId: todo.goalId, streaks });
}

/** Gives a stalled todo a fresh start, after something has changed that could help. */
export function clearStall(draft: Draft, todoId: string): void {
  if (!getTodo(draft.state, todoId).turnsWithoutProgress) return;
  draft.emit({ type: "todo_stall_counted", todoId, turnsWithoutProgress: 0 });
}

export function outdateAcceptance(draft: Draft, goalId: string): void {
  if (!getGoal(draft.state, goalId).acceptance?.final) return;
  draft.emit({ type: "acceptance_outdated", goalId });
}

/** A launched turn's replan answers only the causes that were in its packet or that it raised. */
export function recordReplan(draft: Draft, goalId: string, reason: string, turnId?: string): void {
  const turn = draft.state.turns.get(turnId ?? "");
  const answeredSeqs = getGoal(draft.state, goalId)
    .replanCauses.filter(
      (cause) => !turn?.runner || cause.seq <= turn.startedSeq || cause.turnId === turn.id,
    )
    .map(({ seq }) => seq);
  draft.emit({ type: "replanned", goalId, reason, answeredSeqs });
  for (const { id, goalId: owner, stallsAt } of draft.state.monitors.values()) {
    if (owner !== goalId || stallsAt === null || stallsAt > draft.now) continue;
    draft.emit({ type: "monitor_stall_answered", monitorId: id });
  }
}

export function startProbe(
  draft: Draft,
  subject: string,
  runner: Runner,
  limitMs: number,
  holds: readonly WorkingTree[],
): void {
  const expiresAt = draft.now + limitMs + UNSEEN_RUNNER_GRACE_MS;
  draft.emit({ type: "probe_started", probe: { subject, holds, runner, expiresAt } });
}

export function evidenceOf(
  label: string,
  { command, passed, output, reason }: CommandVerdict,
): Pick<Evidence, "kind" | "by" | "text" | "output" | "failed"> {
  const text = `${label} ${passed ? "passed" : "failed"}: ${oneLine(command, 300)}${reason ? ` (${wordVerdictReason(reason)})` : ""}`;
  return { kind: "verified", by: "loopx", text, output, failed: !passed };
}

export function moveBranch(draft: Draft, goalId: string, tip: string): void {
  const { branch } = getGoal(draft.state, goalId);
  if (branch && branch.tip !== tip)
    draft.emit({ type: "branch_set", goalId, branch: { ...branch, tip } });
}

/** Trying again would fail again, so the goal waits for the owner and nothing is spent. */
export function pauseForWorktree(draft: Draft, goalId: string, problem: string): void {
  if (getGoal(draft.state, goalId).status !== "active")
    raiseAlert(draft, goalId, "worktree", problem);
  else pauseGoal(draft, goalId, `${problem} The goal is paused; resume it once that is mended.`);
}

/** The only way in which LoopX pauses a goal by itself, so that the owner always hears of it. */
function pauseGoal(draft: Draft, goalId: string, text: string): void {
  draft.emit({ type: "goal_status_set", goalId, status: "paused" });
  tellOfStop(draft, { goalId, kind: "paused", text });
}

/** Pauses a goal because one of its commands shows, before any turn, that no turn could succeed. */
export function pauseForCommand(
  draft: Draft,
  goalId: string,
  problem: string,
  { command, output, reason }: CommandVerdict,
  next: string,
): void {
  if (getGoal(draft.state, goalId).status !== "active") return;
  const why = reason ? wordVerdictReason(reason) : "it passes";
  const first = `${problem}, so the goal is paused. \`${oneLine(command)}\`: ${why}.`;
  pauseGoal(draft, goalId, [first, clipStart(output, 600), next].filter(Boolean).join("\n"));
}
