import type { PermissionLevel } from "../harness/harness";
import type { Changes, Goal, Runner, Turn } from "../kernel/model";
import type { HarnessName } from "../kernel/names";
import type { Observation } from "../kernel/rules/monitors";
import type { TurnReport } from "../kernel/rules/settle";
import type { Store } from "../store/workspace";

/** Everything outside the runner: processes, git, time and the screen. The simulation fakes it. */
export interface Host {
  readonly store: Store;
  readonly runner: Runner;
  say(tone: Tone, text: string): void;
  /** May end early, and does when the signal aborts. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
  runCommand(command: string, options: CommandOptions): Promise<Observation>;
  /** Null where git cannot tell. Naming a turn keeps the checkpoint for `changesIn`. */
  checkpoint(turnId?: string): Promise<string | null>;
  changesIn(turnId: string): Promise<Changes | null>;
  installedHarnesses(): Promise<HarnessName[]>;
  /** Refuses if the harness is missing or logged out. Costs no model request. */
  findAgent(harness: HarnessName, goal: Goal): Promise<Agent>;
}

export type Tone = "heading" | "plain" | "step" | "quiet" | "good" | "warning" | "bad";

export interface CommandOptions {
  readonly limitMs: number;
  readonly signal: AbortSignal;
  readonly env: Readonly<Record<string, string>>;
}

export type Agent = (job: AgentJob) => Promise<TurnReport>;

export interface AgentJob {
  readonly turn: Turn;
  readonly packet: string;
  readonly permission: PermissionLevel;
  readonly limitMs: number;
  readonly signal: AbortSignal;
}

/** An abort with this reason means that the terminal went away, not that anyone asked to stop. */
export const HANGUP = "hangup";
