import { HOUR_MS, MINUTE_MS } from "../duration";
import type { Context, Cost, Goal, Spend } from "../model";
import { ofGoal } from "../state";

/**
 * What a million tokens of a model with no known price count for against a ceiling of dollars. It is
 * meant to be too much, since counting nothing would leave the ceiling with no effect.
 */
export const UNPRICED_USD_PER_MILLION = 30;

/** What each full minute of a turn counts for while its agent has reported no tokens. */
export const UNREPORTED_TOKENS_PER_MINUTE = 10_000;

export function tokensOf({ tokens, activeMs, silentMs = 0 }: Cost): number {
  const minutes = Math.floor(Math.max(0, activeMs - silentMs) / MINUTE_MS);
  return tokens ?? minutes * UNREPORTED_TOKENS_PER_MINUTE;
}

const COST = {
  slots: (spend) => (spend.slot ? 1 : 0),
  turns: (spend) => (spend.imported ? 0 : 1),
  minutes: (spend) => spend.activeMs / MINUTE_MS,
  tokens: tokensOf,
  usd: (spend) => spend.usd ?? (tokensOf(spend) * UNPRICED_USD_PER_MILLION) / 1e6,
} satisfies Record<string, (spend: Spend) => number>;

export type Ceiling = keyof typeof COST;
const CEILINGS = Object.keys(COST) as Ceiling[];

/** Oldest first. A running turn holds a slot until it settles, however long that takes. */
export function spendingInWindow({ state, now, machine }: Context, goal: Goal): Spend[] {
  const since = now - goal.quota.windowHours * HOUR_MS;
  const running = ofGoal(state.turns, goal.id).map((turn) => ({
    startedAt: turn.startedAt > since ? turn.startedAt : now,
    slot: true,
    ...(machine.costSoFar(turn) ?? { activeMs: 0, tokens: 0, usd: 0 }),
  }));
  return [...goal.spending.filter(({ startedAt }) => startedAt > since), ...running].sort(
    (a, b) => a.startedAt - b.startedAt,
  );
}

export function spent(spending: readonly Spend[], ceiling: Ceiling): number {
  return spending.reduce((total, spend) => total + COST[ceiling](spend), 0);
}

/** The ceilings that a turn uses up as it runs, and not by starting. */
export const METERED = ["minutes", "tokens", "usd"] as const;

/** What the running turns may still spend together. Null if there is no such ceiling. */
export function leftOf(context: Context, goal: Goal, ceiling: Ceiling): number | null {
  const limit = goal.quota[ceiling];
  return limit === null ? null : limit - spent(spendingInWindow(context, goal), ceiling);
}

export interface Throttle {
  readonly ceiling: Ceiling;
  /** Null when only the owner can end it, because the ceiling is zero. */
  readonly endsAt: number | null;
}

/** The used-up ceiling that holds the goal longest, if any. */
export function throttleOf(context: Context, goal: Goal): Throttle | null {
  const spending = spendingInWindow(context, goal);
  const throttles = CEILINGS.flatMap((ceiling): Throttle[] => {
    const limit = goal.quota[ceiling];
    if (limit === null || spent(spending, ceiling) < limit) return [];
    if (limit === 0) return [{ ceiling, endsAt: null }];
    // There is room again once the newest spend that fills the ceiling has left the window.
    let newer = 0;
    const filler = spending.findLast((spend) => {
      newer += COST[ceiling](spend);
      return newer >= limit;
    });
    const startedAt = (filler ?? spending[0])?.startedAt ?? context.now;
    return [{ ceiling, endsAt: Math.ceil(startedAt + goal.quota.windowHours * HOUR_MS) }];
  });
  const end = ({ endsAt }: Throttle): number => endsAt ?? Number.MAX_SAFE_INTEGER;
  return throttles.sort((a, b) => end(b) - end(a))[0] ?? null;
}
