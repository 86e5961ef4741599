import { formatDuration, isoTime, localTime } from "../duration";
import { HARNESS_NAMES, HARNESSES, type HarnessName } from "../harnesses";
import type { Context, Reserve } from "../model";
import { windowName } from "../reasons/holds";
import { holdsOn, keptOf } from "../rules/reserve";

export interface WindowView {
  readonly name: string;
  readonly minutes: number;
  /** Null once it has reset, until a turn reads it again. */
  readonly used_percent: number | null;
  readonly reserve_percent: number;
  readonly resets_at: string | null;
}

export interface SubscriptionView {
  readonly harness: HarnessName;
  readonly read_at: string | null;
  readonly windows: readonly WindowView[];
  readonly held_until: string | null;
}

export interface ReserveView {
  readonly week_percent: number;
  readonly session_percent: number;
  readonly extra_usage: boolean;
}

/** Each subscription that a turn on this machine has reported, in any project. */
export function subscriptionViews(context: Context): SubscriptionView[] {
  const { machine, now } = context;
  return HARNESS_NAMES.flatMap((harness) => {
    const subscription = machine.subscription(harness);
    if (!subscription) return [];
    const windows = subscription.windows.map((window) => ({
      name: windowName(window),
      minutes: window.minutes,
      used_percent: window.resetsAt > now ? window.usedPercent : null,
      reserve_percent: keptOf(window, machine.reserve()),
      resets_at: isoTime(window.resetsAt),
    }));
    const held_until = isoTime(holdsOn(context, harness)[0]?.until);
    return { harness, read_at: isoTime(subscription.readAt), windows, held_until };
  });
}

export function reserveView({ weekPercent, sessionPercent, extraUsage }: Reserve): ReserveView {
  return { week_percent: weekPercent, session_percent: sessionPercent, extra_usage: extraUsage };
}

/** A heading, and then a line for each window. */
export function subscriptionLines(view: SubscriptionView, now: number): [string, ...string[]] {
  const { harness, read_at, windows, held_until } = view;
  const age = formatDuration(now - Date.parse(read_at ?? ""));
  return [
    `${HARNESSES[harness].title} subscription, as read ${age} ago`,
    ...windows.map((window) => `The ${window.name} window: ${describeWindow(window)}`),
    ...(held_until ? [`Held until ${localTime(held_until)}`] : []),
  ];
}

function describeWindow({ used_percent, reserve_percent, resets_at }: WindowView): string {
  if (used_percent === null) return `reset at ${localTime(resets_at)}`;
  const kept = reserve_percent > 0 ? `, ${reserve_percent}% kept for you` : "";
  return `${Math.floor(used_percent)}% used${kept}, resets ${localTime(resets_at)}`;
}
