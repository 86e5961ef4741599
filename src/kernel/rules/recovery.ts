import type { Draft } from "../draft";
import type { Context, Probe, Turn } from "../model";
import { changesOf, reviewChanges, type SeenChanges } from "./changes";
import { settleTurn } from "./settle";

/** A runner that can be seen is judged by its process alone, so a sleeping laptop loses nothing. */
export function isGone({ machine, now }: Context, { runner, expiresAt }: Turn | Probe): boolean {
  const liveness = runner ? machine.liveness(runner) : "unknown";
  return liveness === "unknown" ? expiresAt <= now : liveness === "dead";
}

export function hasLostTurn(context: Context): boolean {
  return [...context.state.turns.values()].some((turn) => isGone(context, turn));
}

/**
 * Commits as lost whatever has lost its holder. Only this commit fences a holder, and a caller
 * never fences itself. `leftBehind` has, by turn id, the files that a lost turn had changed.
 */
export function recover(draft: Draft, leftBehind?: ReadonlyMap<string, SeenChanges | null>): void {
  const own = draft.ownTurns();
  for (const turn of [...draft.state.turns.values()]) {
    if (own.includes(turn) || !isGone(draft, turn)) continue;
    const cause = turn.runner ? "Its runner died" : "Its lease ran out";
    const detail = `${cause} before the turn was settled, so its work may be half done.`;
    // When a runner died is unknown, and charging the whole time limit would throttle unfairly.
    const activeMs = turn.runner ? 0 : undefined;
    const seen = leftBehind?.get(turn.id);
    if (seen !== undefined) reviewChanges(draft, turn, seen);
    settleTurn(draft, turn.id, { ending: "lost", detail, activeMs, changes: changesOf(seen) });
  }
  for (const probe of [...draft.state.probes.values()]) {
    if (isGone(draft, probe)) draft.emit({ type: "probe_ended", subject: probe.subject });
  }
}
