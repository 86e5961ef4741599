import type { CommandVerdict, Goal, Metric } from "../../kernel/model";
import { wordVerdictReason } from "../../kernel/reasons/verdict";
import { Refusal } from "../../kernel/refusal";
import { compareWithBest, type Read, roundedMeanOf } from "../../kernel/rules/noise";
import type { Standard } from "../../kernel/rules/standards";
import { SUCCEEDS, standardOfReading } from "../../kernel/rules/standards";
import { getGoal } from "../../kernel/state";
import { oneLine } from "../../kernel/text";
import type { Host } from "../host";
import type { Place } from "../prepare";
import type { About } from "./run-command";
import { runAndTime } from "./run-command";

const ACCEPTANCE_READINGS = 5;

/**
 * Compares the files in a working tree with the tip of the goal's branch. Null if it was stopped.
 * Each runs in a clean checkout, so that neither gains from its folder or from a cache left there.
 */
export async function measureExperiment(
  host: Host,
  goal: Goal,
  metric: Metric,
  place: Place,
  signal: AbortSignal,
): Promise<CommandVerdict | null> {
  const { command } = metric;
  host.say("step", `Measuring ${place.todoId}: ${oneLine(command)}`);
  try {
    const commit = await host.trees.draftCommit(place.workingTree);
    return await host.trees.withCleanCheckout(goal.id, commit, signal, (folder) =>
      compareIn(host, goal, metric, { ...place, folder }, signal),
    );
  } catch (error) {
    if (signal.aborted) return null;
    const output = Refusal.from(error).message;
    host.say("bad", `Failed: ${output}`);
    return { command, passed: false, output, reason: { code: "measured_nothing" } };
  }
}

async function compareIn(
  host: Host,
  { id: goalId, branch, limits }: Goal,
  metric: Metric,
  place: Place,
  signal: AbortSignal,
): Promise<CommandVerdict | null> {
  const { command } = metric;
  const quiet = { ...host, say() {} };
  const ofCandidate: { verdict: CommandVerdict; ms: number }[] = [];
  const reader =
    (folder: string | undefined): Read =>
    async () => {
      // Another check beside it would add to the noise.
      const about = { ...place, folder, standard: standardOfReading, alone: true };
      const run = await runAndTime(quiet, "", command, about, signal);
      if (run && folder === place.folder) ofCandidate.push(run);
      return run?.verdict.value ?? null;
    };
  const comparison = await compareWithBest(metric, {
    readCandidate: reader(place.folder),
    affordableRounds: () => Math.floor(limits.checkMs / (2 * (ofCandidate[0]?.ms ?? 0))),
    withBest: (use) =>
      host.trees
        .withCleanCheckout(goalId, branch?.tip ?? "", signal, (folder) => use(reader(folder)))
        .catch((error: unknown) => {
          host.say(
            "warning",
            `The best version was not measured again. ${Refusal.from(error).message}`,
          );
          return null;
        }),
  });
  const last = ofCandidate.at(-1)?.verdict;
  if (!last || signal.aborted) return null;
  const reason = comparison
    ? ({ code: "compared", ...comparison, better: metric.better } as const)
    : last.reason;
  const verdict = { ...last, passed: comparison?.kept ?? false, value: comparison?.value, reason };
  const why = reason ? wordVerdictReason(reason) : "";
  if (verdict.passed) host.say("good", `Passed: ${why}.`);
  else host.say("bad", `Failed: ${why}.\n${comparison ? "" : last.output}`.trim());
  return verdict;
}

/** Acceptance takes the mean of several readings if they vary, so that luck reaches no target. */
export async function measureForAcceptance(
  host: Host,
  label: string,
  metric: Metric,
  about: About,
  signal: AbortSignal,
): Promise<CommandVerdict | null> {
  const { standard = SUCCEEDS } = about;
  const readings: number[] = [];
  const ofMean: Standard = (command, seen) => {
    const { value } = standardOfReading(command, seen);
    if (value === undefined) return standard(command, seen);
    readings.push(value);
    return standard(command, { ...seen, stdout: String(roundedMeanOf(readings)) });
  };
  for (;;) {
    const run = await runAndTime(
      host,
      label,
      metric.command,
      { ...about, standard: ofMean, alone: true },
      signal,
    );
    const isSlow =
      (run?.ms ?? 0) * ACCEPTANCE_READINGS >
      getGoal(host.store.context().state, about.goalId).limits.checkMs;
    if (
      run?.verdict.value === undefined ||
      !metric.spread ||
      isSlow ||
      readings.length >= ACCEPTANCE_READINGS
    )
      return run?.verdict ?? null;
  }
}
