import type { Draft } from "../draft";
import type { Context, Probe, Turn } from "../model";
import { getGoal } from "../state";
import { changesOf, reviewChanges, type SeenChanges } from "./changes";
import { isHere } from "./placement";
import { settleTurn } from "./settle";

/** The time limit counts only if the runner's process cannot be seen, so a laptop's sleep loses no turn. */
export function isGone(context: Context, holding: Turn | Probe): boolean {
  const { state, machine, now } = context;
  const { runner, expiresAt } = holding;
  // Only its own machine can see what a turn left behind. Any other has to take the goal.
  if ("goalId" in holding && !isHere(context, getGoal(state, holding.goalId))) return false;
  const liveness = runner ? machine.liveness(runner) : "unknown";
  return liveness === "unknown" ? expiresAt <= now : liveness === "dead";
}

export function hasLostTurn(context: Context): boolean {
  return [...context.state.turns.values()].some((turn) => isGone(context, turn));
}

/**
 * Settles as lost each turn whose holder is gone, other than the caller's own. From this commit
 * on, that holder's writes are refused.
 * `leftBehind` has, by turn id, the files that a lost turn had changed.
 */
export function recover(draft: Draft, leftBehind?: ReadonlyMap<string, SeenChanges | null>): void {
  const own = draft.ownTurns();
  for (const turn of [...draft.state.turns.values()]) {
    if (own.includes(turn) || !isGone(draft, turn)) continue;
    const cause = turn.runner ? "Its runner died" : "Its lease ran out";
    const detail = `${cause} before the turn was settled, so its work may be half done.`;
    // A runner that saved no cost died before its agent started.
    const cost = turn.runner
      ? (draft.machine.costSoFar(turn) ?? { activeMs: 0 })
      : { silentMs: getGoal(draft.state, turn.goalId).limits.turnMs };
    const seen = leftBehind?.get(turn.id);
    if (seen !== undefined) reviewChanges(draft, turn, seen);
    settleTurn(draft, turn.id, { ending: "lost", detail, ...cost, changes: changesOf(seen) });
  }
}

export function endLostProbes(draft: Draft): void {
  for (const probe of [...draft.state.probes.values()]) {
    if (isGone(draft, probe)) draft.emit({ type: "probe_ended", subject: probe.subject });
  }
}
