// Times are epoch milliseconds. Records are never changed in place, only replaced in their map,
// which is what makes a draft of the state cheap.

import type { ByGoal } from "./by-goal";
import type { Action, Gate, Venue } from "./gate";
import type { Goal } from "./goal";
import type { Autopilot, Backoff, Machine, Probe } from "./machine";
import type { Monitor } from "./monitor";
import type { Team } from "./team";
import type { Todos } from "./todos";
import type { Turn } from "./turn";

export * from "./doubt";
export * from "./gate";
export * from "./goal";
export * from "./held-back";
export * from "./machine";
export * from "./monitor";
export * from "./news";
export * from "./review";
export * from "./subscription";
export * from "./team";
export * from "./todo";
export * from "./turn";
export * from "./verdict";

export interface State {
  /** The sequence number of the last commit applied. */
  seq: number;
  /** The commit of the owner's last Stop, which a runner heeds even before its turn begins. */
  lastStopSeq?: number;
  /** How many ids of each prefix have been given out. */
  counters: Record<IdPrefix, number>;
  goals: Map<string, Goal>;
  todos: Todos;
  /** Open gates only. */
  gates: ByGoal<Gate>;
  /** Running turns only. */
  turns: ByGoal<Turn>;
  monitors: ByGoal<Monitor>;
  /** Approved and not yet finished, by gate id. */
  actions: Map<string, Action>;
  /** Checks, merges, actions and acceptance runs in progress, by subject. */
  probes: Map<string, Probe>;
  /** By harness name, and in a shared workspace by machine too. */
  backoffs: Map<string, Backoff>;
  /** Autopilots that were started and not stopped, by runner id. */
  autopilots: Map<string, Autopilot>;
  /** Set while the workspace is shared. */
  team?: Team;
}

/** Todo, gate, monitor, turn (run), evidence, note, alert, doubt. */
export type IdPrefix = "T" | "G" | "M" | "R" | "E" | "N" | "A" | "D";

export type Actor =
  | {
      readonly kind: "owner";
      readonly venue?: Venue;
      /** Who decided, where another machine only carries that out. */
      readonly signature?: string;
    }
  | { readonly kind: "loopx" }
  | {
      readonly kind: "agent";
      readonly id: string;
      /** The launched turn that the caller is inside. */
      readonly turnId: string | null;
      /** Why the caller counts as an agent, for refusals to name. */
      readonly because: string;
    };

export interface Context {
  readonly state: State;
  readonly now: number;
  readonly machine: Machine;
}
