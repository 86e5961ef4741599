import type { Gate, Subject } from "../model";
import { oneLine } from "../text";

export interface Decision {
  readonly decision: "run" | "replan" | "ask" | "wait" | "throttled" | "paused" | "done";
  readonly goalId: string;
  readonly code: string;
  readonly reason: string;
  readonly action: string;
  /** What a turn would work on. Set for "run" and "replan" alone. */
  readonly subject?: Subject;
  readonly gate?: Gate;
  readonly wakeAt: number | null;
}

/** A decision about one goal, as one of should-run's rules gives it. */
export type Verdict = Omit<Decision, "goalId" | "wakeAt"> & { readonly wakeAt?: number | null };

export function askAbout(gate: Gate): Verdict {
  const choice = gate.options.length > 0 ? " --choice OPTION" : "";
  return {
    decision: "ask",
    code: `${gate.kind}_gate`,
    reason: `${gate.id} asks: ${oneLine(gate.question)}`,
    action: `The owner decides: \`loopx gate approve ${gate.id}${choice}\` or \`loopx gate reject ${gate.id}\`.`,
    gate,
  };
}

export function wait(code: string, reason: string, action = "Nothing to do but wait."): Verdict {
  return { decision: "wait", code, reason, action };
}
