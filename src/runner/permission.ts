import { remedies } from "../harness/events";
import type { HarnessEvent } from "../harness/harness";
import type { Goal, Turn } from "../kernel/model";

/** Nothing is changed before the owner has seen a plan, or by a monitor. */
export function onlyLooks(goal: Goal, { subject }: Turn): boolean {
  return subject.kind === "monitor" || (subject.kind === "replan" && goal.plan === "none");
}

/** In a turn that only looks, choosing another level would change nothing. */
export function withoutLevelAdvice(event: HarnessEvent): HarnessEvent {
  const advisesLevel = event.type === "denied" && event.remedy === remedies["read-only"];
  return advisesLevel ? { ...event, remedy: remedies.onlyLooks } : event;
}
