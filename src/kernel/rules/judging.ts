import type { CommandVerdict, Goal, Metric, Todo } from "../model";
import { numberIn } from "../number";
import { improves, reaches } from "./metric";
import { NOT_RUN, type Observation } from "./monitors";

/** Turns what a command did into a verdict. */
export type Standard = (command: string, seen: Observation) => CommandVerdict;

export const SUCCEEDS: Standard = (command, { exitCode, output }) => ({
  command,
  passed: exitCode === 0,
  output,
});

export const UNRUNNABLE = "it could not be run";

const FAILS: Standard = (command, { exitCode, output }) => {
  if (exitCode === 0)
    return { command, passed: false, output, remark: "it passes, but has to fail" };
  if (NOT_RUN.includes(exitCode ?? 0))
    return { command, passed: false, output, remark: UNRUNNABLE };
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
  if (command === metric?.command)
    return measuring(metric, reaches, `the target is ${metric.target}`);
  return (_, seen) => ({
    ...SUCCEEDS(command, seen),
    ...(NOT_RUN.includes(seen.exitCode ?? 0) && { remark: UNRUNNABLE }),
  });
}

function measuring(
  metric: Metric,
  suffices: (metric: Metric, value: number) => boolean,
  comparison: string,
): Standard {
  return (command, { exitCode, stdout, output }) => {
    if (exitCode !== 0) return { command, passed: false, output, remark: "it measured nothing" };
    const value = numberIn(stdout);
    if (value === null)
      return { command, passed: false, output, remark: "its last line must be a plain number" };
    const remark = `${value}, where ${comparison} and ${metric.better} is better`;
    return { command, passed: suffices(metric, value), output, remark, value };
  };
}
