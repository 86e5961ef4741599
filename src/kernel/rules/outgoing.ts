import type { Draft } from "../draft";
import type { Context, Gate, Outgoing } from "../model";
import { Refusal } from "../refusal";
import { getGoal } from "../state";
import { listSome } from "../text";
import { openGate } from "./effects";
import { followBranch } from "./leftovers";
import { openMergeGate } from "./merge-gate";

// A gate that pushes or merges shows all that would leave, and an approval is for exactly that.

/** The choice without which a gate that has a secret cannot be approved. */
const DESPITE_SECRETS = "Go ahead all the same";

const MAX_NAMED_FILES = 50;

/** What git says that a gate would send. */
export interface Inspection {
  /** Null if it sends nothing of the project's, or if git could not tell. */
  readonly contents:
    | (Pick<Outgoing, "stamp" | "commitCount" | "files" | "alsoInHistory" | "secrets"> & {
        readonly heads: readonly string[];
        readonly diff: NonNullable<Gate["diff"]>;
      })
    | null;
  readonly problem?: string;
  /** Of a merge: where the goal's branch is now, and the owner's branch that it goes into. */
  readonly branch?: { readonly tip: string; readonly base: string };
}

/**
 * Shows an inspection on its gate. If the gate has shown something else, a new one takes its place.
 * Gives the gate that then stands, or null if this one has been closed meanwhile.
 */
export function recordInspection(
  draft: Draft,
  gateId: string,
  inspection: Inspection,
): string | null {
  const gate = draft.state.gates.get(gateId);
  if (!gate) return null;
  draft.visited.add(gate.goalId);
  const id = isOutdated(draft, gate, inspection) ? replace(draft, gate, inspection) : gateId;
  const { contents, problem } = inspection;
  const outgoing: Outgoing = {
    stamp: contents?.stamp ?? "",
    tip: getGoal(draft.state, gate.goalId).branch?.tip,
    commitCount: contents?.commitCount ?? 0,
    fileCount: contents?.files.length ?? 0,
    files: contents?.files.slice(0, MAX_NAMED_FILES) ?? [],
    alsoInHistory: contents?.alsoInHistory.slice(0, MAX_NAMED_FILES) ?? [],
    secrets: contents?.secrets.slice(0, MAX_NAMED_FILES) ?? [],
    problem,
  };
  if (id !== gateId || JSON.stringify(outgoing) !== JSON.stringify(gate.outgoing)) {
    const options = isHeld(outgoing) ? [DESPITE_SECRETS] : [];
    draft.emit({ type: "gate_inspected", gateId: id, outgoing, diff: contents?.diff, options });
  }
  return id;
}

/** Whether approving the gate as it was shown would now do something else. */
export function isOutdated(
  { state }: Context,
  gate: Gate,
  { contents, branch }: Inspection,
): boolean {
  const base = getGoal(state, gate.goalId).branch?.base;
  if (branch && (branch.tip !== gate.diff?.after || branch.base !== base)) return true;
  return gate.outgoing !== undefined && gate.outgoing.stamp !== (contents?.stamp ?? "");
}

function replace(draft: Draft, gate: Gate, { branch: now }: Inspection): string {
  draft.emit({ type: "gate_withdrawn", gateId: gate.id });
  const { goalId } = gate;
  if (now) followBranch(draft, goalId, now.tip);
  const goal = getGoal(draft.state, goalId);
  if (gate.kind === "merge" && goal.branch && now) {
    const branch = { ...goal.branch, base: now.base };
    if (now.base !== goal.branch.base) draft.emit({ type: "branch_set", goalId, branch });
    return openMergeGate(draft, goal, branch, { early: gate.early, askedAgain: "outdated" });
  }
  const { id: _id, openedAt: _openedAt, outgoing: _outgoing, ...same } = gate;
  return openGate(draft, { ...same, askedAgain: "outdated" });
}

const isHeld = ({ secrets, problem }: Outgoing): boolean => secrets.length > 0 || !!problem;

export function refuseIfHeld({ id, outgoing }: Gate, choice: string | null): void {
  if (!outgoing || !isHeld(outgoing) || choice === DESPITE_SECRETS) return;
  const cause = outgoing.problem
    ? `LoopX could not see what it would send. ${outgoing.problem}`
    : `what it would send has a secret, in ${listSome(outgoing.secrets, 20)}.`;
  throw new Refusal(
    "secret_found",
    `${id} is held: ${cause}`,
    `Take it out of the branch's history, or run \`loopx gate approve ${id} --choice 1\` to go ahead all the same.`,
  );
}
