import type { Context, Hold, Reserve, UsageWindow } from "../model";

const MINUTES_IN_A_DAY = 24 * 60;

const isWeekly = ({ minutes }: UsageWindow): boolean => minutes > MINUTES_IN_A_DAY;

export function keptOf(window: UsageWindow, reserve: Reserve): number {
  return isWeekly(window) ? reserve.weekPercent : reserve.sessionPercent;
}

/** The longest first. A window's usage only grows, so a reading holds until the window resets. */
export function holdsOn({ machine, now }: Context, harness: string): Hold[] {
  const subscription = machine.subscription(harness);
  if (!subscription) return [];
  const reserve = machine.reserve();
  const limit = (until: number | null): Hold[] =>
    until === null || reserve.extraUsage ? [] : [{ harness, cause: "limit", until }];
  const holds = subscription.windows.flatMap((window): Hold[] => {
    const { usedPercent, resetsAt: until } = window;
    if (usedPercent >= 100 && !reserve.extraUsage) return limit(until);
    const keptPercent = keptOf(window, reserve);
    const isInReserve = keptPercent > 0 && usedPercent >= 100 - keptPercent;
    return isInReserve ? [{ harness, cause: "reserve", until, window, keptPercent }] : [];
  });
  return [...limit(subscription.extraUsageUntil), ...holds]
    .filter(({ until }) => until > now)
    .sort((a, b) => b.until - a.until);
}
