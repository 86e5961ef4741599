import { Draft } from "./draft";
import type { Actor, Context } from "./model";
import { drawConsequences } from "./rules/consequences";
import { isGone, recover } from "./rules/recovery";
import { LOOPX } from "./state";

export type Rule<Result> = (draft: Draft) => Result;

/** The kernel's one entry for change: the events that a rule leads to, or a thrown refusal. */
export function decide<Result>(
  context: Context,
  actor: Actor,
  rule: Rule<Result>,
): { readonly draft: Draft; readonly result: Result } {
  const draft = new Draft(context, actor);
  const result = rule(draft);
  drawConsequences(draft);
  return { draft, result };
}

/**
 * The state as the next commit will find it, with lost turns and expired monitors accounted for.
 * Readers use this to agree with writers while writing nothing themselves.
 */
export function upToDate(context: Context, actor: Actor = LOOPX): Context {
  const { state, now } = context;
  const stale =
    [...state.turns.values(), ...state.probes.values()].some((held) => isGone(context, held)) ||
    [...state.monitors.values()].some(({ live, expiresAt }) => live && expiresAt <= now);
  return stale ? decide(context, actor, recover).draft : context;
}
