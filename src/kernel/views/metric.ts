import type { Metric } from "../model";

export function describeMetric({ command, better, target, best }: Metric): string {
  const bound = better === "lower" ? "or less" : "or more";
  return `\`${command}\` prints ${target} ${bound}${best === null ? "" : ` (best so far: ${best})`}`;
}

export function describeGain({ command, baseline, best, target }: Metric): string {
  return `\`${command}\` went from ${baseline ?? "unknown"} to ${best ?? "unknown"}. The target is ${target}.`;
}
