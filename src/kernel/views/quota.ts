import { isoTime } from "../duration";
import type { Context, Goal } from "../model";
import { type Ceiling, spendingInWindow, spent, throttleOf } from "../rules/quota";
import { count, withCommas } from "../text";

export interface QuotaView {
  readonly window_hours: number;
  readonly allowed_slots: number;
  readonly spent_slots: number;
  readonly allowed_turns: number;
  readonly spent_turns: number;
  readonly allowed_minutes: number | null;
  readonly spent_minutes: number;
  readonly allowed_tokens: number | null;
  /** Null when turns ran and none of them reported a figure. */
  readonly spent_tokens: number | null;
  readonly turns_with_unknown_tokens: number;
  /** What a ceiling counts, which includes an assumed rate for the figures that are unknown. */
  readonly counted_tokens: number;
  readonly allowed_usd: number | null;
  readonly spent_usd: number | null;
  /** Whether any of `spent_usd` comes from a price table and not from the harness. */
  readonly usd_estimated: boolean;
  readonly turns_with_unknown_usd: number;
  readonly counted_usd: number;
  readonly throttled_until: string | null;
}

export function quotaView(context: Context, goal: Goal): QuotaView {
  const { quota } = goal;
  const spending = spendingInWindow(context, goal);
  const unknown = (figure: "tokens" | "usd"): number =>
    spent(
      spending.filter((spend) => spend[figure] === null),
      "turns",
    );
  const known = (figure: "tokens" | "usd"): number | null => {
    const reported = spending.filter((spend) => spend[figure] !== null);
    const total = Number(spent(reported, figure).toFixed(6));
    return total === 0 && spending.some((spend) => spend[figure] === null) ? null : total;
  };
  return {
    window_hours: quota.windowHours,
    allowed_slots: quota.slots,
    spent_slots: spent(spending, "slots"),
    allowed_turns: quota.turns,
    spent_turns: spent(spending, "turns"),
    allowed_minutes: quota.minutes,
    spent_minutes: roundedDown(spent(spending, "minutes"), 2),
    allowed_tokens: quota.tokens,
    spent_tokens: known("tokens"),
    turns_with_unknown_tokens: unknown("tokens"),
    counted_tokens: spent(spending, "tokens"),
    allowed_usd: quota.usd,
    spent_usd: known("usd"),
    usd_estimated: spending.some(({ estimated }) => estimated),
    turns_with_unknown_usd: unknown("usd"),
    counted_usd: Number(spent(spending, "usd").toFixed(6)),
    throttled_until: isoTime(throttleOf(context, goal)?.endsAt),
  };
}

export interface NearestCeiling {
  readonly ceiling: Ceiling;
  /** How much of it is used, where 1 is all. */
  readonly share: number;
  /** Such as "2/2 turns" or "$1.20/$5.00". */
  readonly text: string;
}

/** What counts against a ceiling. With no ceiling nothing is assumed, so it may be unknown. */
export function usedOf(quota: QuotaView, ceiling: Ceiling): number | null {
  const mayAssume = ceiling === "tokens" || ceiling === "usd";
  const counted = mayAssume && quota[`allowed_${ceiling}`] !== null && quota[`counted_${ceiling}`];
  return counted || quota[`spent_${ceiling}`];
}

/** The ceiling that is most used up. Before any is used, the one that allows the fewest turns. */
export function nearestCeiling(quota: QuotaView): NearestCeiling {
  const fewest: Ceiling[] =
    quota.allowed_slots < quota.allowed_turns ? ["slots", "turns"] : ["turns", "slots"];
  return [...fewest, ...(["minutes", "tokens", "usd"] as const)]
    .flatMap((ceiling) => {
      const [used, allowed] = [usedOf(quota, ceiling), quota[`allowed_${ceiling}`]];
      if (allowed === null || (used === null && allowed > 0)) return [];
      const amounts = [used ?? 0, allowed].map((amount) =>
        ceiling === "usd" ? dollars(amount) : withCommas(amount),
      );
      const about = used === quota[`spent_${ceiling}`] ? "" : "~";
      const text = about + amounts.join("/") + (ceiling === "usd" ? "" : ` ${ceiling}`);
      return { ceiling, text, share: allowed === 0 ? Number.MAX_VALUE : (used ?? 0) / allowed };
    })
    .reduce((nearest, other) => (other.share > nearest.share ? other : nearest));
}

/** Rounding up could show a ceiling as used up while should-run still says run. */
function roundedDown(amount: number, digits: number): number {
  return Math.floor(Number((amount * 10 ** digits).toFixed(6))) / 10 ** digits;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

/** Label and value of each ceiling, for people. */
export function quotaLines(quota: QuotaView): [string, string][] {
  const line = (ceiling: Ceiling, unknownTurns = 0): string => {
    const format = ceiling === "usd" ? dollars : String;
    const [known, allowed] = [quota[`spent_${ceiling}`], quota[`allowed_${ceiling}`]];
    const used = usedOf(quota, ceiling);
    const limit = allowed === null ? "" : ` of ${format(allowed)}`;
    if (used === null) return `unknown${limit}`;
    const rest = used === known ? "and unknown" : "with an assumed rate";
    const partly = unknownTurns > 0 ? `, ${rest} for ${count(unknownTurns, "turn")}` : "";
    return `${format(used)}${limit}${partly}`;
  };
  return [
    ["Slots", line("slots")],
    ["Turns", line("turns")],
    ["Minutes", line("minutes")],
    ["Tokens", line("tokens", quota.turns_with_unknown_tokens)],
    [
      `Dollars (API-equivalent${quota.usd_estimated ? ", estimated" : ""})`,
      line("usd", quota.turns_with_unknown_usd),
    ],
  ];
}
