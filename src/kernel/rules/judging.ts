import type { Draft } from "../draft";
import type { CommandVerdict, Goal, Metric, Todo, Turn, TurnResult } from "../model";
import { getGoal, todoIdOf } from "../state";
import { improves, reaches } from "./metric";
import { NOT_RUN, numberIn, type Observation } from "./monitors";

/** Turns what a command did into a verdict. */
export type Standard = (command: string, seen: Observation) => CommandVerdict;

export const SUCCEEDS: Standard = (command, { exitCode, output }) => ({
  command,
  passed: exitCode === 0,
  output,
});

const FAILS: Standard = (command, { exitCode, output }) => {
  if (exitCode === 0)
    return { command, passed: false, output, remark: "it passes, but has to fail" };
  if (NOT_RUN.includes(exitCode ?? 0))
    return { command, passed: false, output, remark: "it could not be run, which proves nothing" };
  return { command, passed: true, output, remark: "it fails, as it has to" };
};

export function standardOfCheck({ metric }: Goal, todo: Todo): Standard {
  if (!metric || todo.check !== metric.command) return standardAfterMerge(todo);
  return measuring(metric, improves, `the best so far is ${metric.best ?? "unknown"}`);
}

/** By then an experiment's number is the best one, and cannot beat itself. */
export function standardAfterMerge({ mustFail }: Todo): Standard {
  return mustFail ? FAILS : SUCCEEDS;
}

export function standardOfAcceptance({ metric }: Goal, command: string): Standard {
  if (command !== metric?.command) return SUCCEEDS;
  return measuring(metric, reaches, `the target is ${metric.target}`);
}

function measuring(
  metric: Metric,
  suffices: (metric: Metric, value: number) => boolean,
  comparison: string,
): Standard {
  return (command, { exitCode, stdout, output }) => {
    if (exitCode !== 0) return { command, passed: false, output, remark: "it measured nothing" };
    const value = numberIn(stdout);
    if (value === null || !Number.isFinite(value))
      return { command, passed: false, output, remark: "its last line must be a plain number" };
    const remark = `${value}, where ${comparison} and ${metric.better} is better`;
    return { command, passed: suffices(metric, value), output, remark, value };
  };
}

/** Protects what made a check fail, or the fix could make it pass by taking that out again. */
export function protectReproduction(draft: Draft, turn: Turn, result: TurnResult): void {
  const files = result.changes?.files ?? [];
  const todo = draft.state.todos.get(todoIdOf(turn) ?? "");
  // Its check may still wait to be allowed.
  const isReported = result.outcome === "completed" || todo?.completion !== undefined;
  if (!todo?.mustFail || todo.check === null || !isReported || files.length === 0) return;
  const protect = [...new Set([...getGoal(draft.state, turn.goalId).protect, ...files])];
  draft.emit({ type: "goal_edited", goalId: turn.goalId, changes: { protect } });
}
