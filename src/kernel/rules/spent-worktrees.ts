import type { Draft } from "../draft";
import type { Goal, Runner, State, WorkingTree } from "../model";
import { currentTodos, getGoal, isClosed, ofGoal } from "../state";
import { isDelivered } from "./action-todos";
import { startProbe } from "./effects";
import { changeGateOn, holderOf } from "./working-trees";

export const tidySubject = (workingTree: WorkingTree): string => `tidying ${workingTree}`;

/**
 * Whether no work of the goal needs this worktree any more. That of a done goal may go only once
 * its branch is merged or pushed, and whether it is merged is for git to say.
 */
export function isSpent(state: State, goal: Goal, workingTree: WorkingTree): boolean | "if merged" {
  if (holderOf(state, workingTree) !== null || changeGateOn(state, workingTree)) return false;
  const approved = [...state.actions.values()].map(({ gate }) => gate);
  if (approved.some(({ goalId }) => goalId === goal.id)) return false;
  if (goal.archived) return true;
  if (workingTree !== goal.branch?.name) {
    const todos = currentTodos(state, goal.id);
    return todos.every((todo) => isClosed(todo) || !usesWorktree(goal, todo, workingTree));
  }
  if (goal.status !== "done" || ofGoal(state.gates, goal.id).length > 0) return false;
  return isDelivered(state, goal) || "if merged";
}

/** A todo's worktree is made before its first turn has recorded any work in it. */
function usesWorktree(
  { branch }: Goal,
  { id, worktree }: { readonly id: string; readonly worktree?: WorkingTree },
  workingTree: WorkingTree,
): boolean {
  return (worktree ?? `${branch?.name}-${id}`) === workingTree;
}

/** False if the worktree has come into use meanwhile. */
export function startTidying(
  draft: Draft,
  goalId: string,
  workingTree: WorkingTree,
  runner: Runner,
): boolean {
  const goal = getGoal(draft.state, goalId);
  if (!isSpent(draft.state, goal, workingTree)) return false;
  startProbe(draft, tidySubject(workingTree), runner, goal.limits.checkMs, [workingTree]);
  return true;
}
