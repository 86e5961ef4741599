import type { Context, Gate, Goal } from "../model";
import { currentTodos, isHandedIn } from "../state";
import { holderOf } from "./working-trees";

const PUSHES = /\bgit\b[^;&|\n]*\bpush\b|\b(?:gh pr|gh repo|glab mr) create\b/;

const RUNS_SCRIPT =
  /(?:^|[;&|(]\s*)(?:\w+=\S*\s+)*(?:[\w.-]*\/|(?:make|npm run|pnpm|yarn|bun|bash|zsh|sh)\b)/;

export const pushes = (script: string): boolean => PUSHES.test(script);

/** Whether it has to be looked into. A push that this misses is still stopped as it is made. */
export function maySendWork({ kind, action, stoppedPush }: Gate): boolean {
  if (kind === "merge" || stoppedPush !== undefined) return true;
  return action !== undefined && (pushes(action.command) || RUNS_SCRIPT.test(action.command));
}

/** A push waits until the work that is under way in its working tree has been committed. */
export function isInspectionDue({ state }: Context, goal: Goal, gate: Gate): boolean {
  const { action, outgoing } = gate;
  if (!action || !maySendWork(gate) || (outgoing && outgoing.tip === goal.branch?.tip))
    return false;
  if (gate.kind === "merge") return true;
  return (
    holderOf(state, action.workingTree) === null && !currentTodos(state, goal.id).some(isHandedIn)
  );
}
