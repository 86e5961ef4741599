import type { Doubt } from "./doubt";
import type { ThinkingByKind } from "./effort";
import type { GateDecision } from "./gate";
import type { HeldBack, HeldFile } from "./held-back";
import type { Cost, WorkingTree } from "./machine";
import type { Assumption, StopKind, Told } from "./news";
import type { ReviewMode } from "./review";
import type { Placement } from "./team";
import type { Attempt, Evidence, Note } from "./todo";
import type { CommandVerdict } from "./verdict";

export const DELIVERIES = ["merge", "squash", "pull-request"] as const;

export interface GoalSettings {
  readonly objective: string;
  readonly constraints: readonly string[];
  readonly criteria: readonly Criterion[];
  readonly scope: readonly string[];
  readonly protect: readonly string[];
  /** Paths that the owner has approved for good, though they are protected or out of scope. */
  readonly permitted: readonly string[];
  /** Globs of further judges, and of files that are none whatever they look like. */
  readonly judges?: readonly string[];
  readonly notJudges?: readonly string[];
  readonly quota: Quota;
  readonly limits: Limits;
  /** The harnesses to use, in failover order. */
  readonly harnesses: readonly string[];
  /** What the shell harness runs when no command is given. */
  readonly agentCommand: string | null;
  /** Prepares each new worktree. */
  readonly setupCommand: string | null;
  /** The harness or named agent that reviews work before it is accepted. */
  readonly reviewer?: string | null;
  readonly review?: ReviewMode;
  /** How its own branch reaches the owner's, once it is done. */
  readonly delivery?: (typeof DELIVERIES)[number];
  /** The model and effort for each kind of turn. */
  readonly thinking?: ThinkingByKind;
  readonly webTools: boolean;
  readonly userMcp: boolean;
  readonly metric?: Metric | null;
  /** The file that the owner reads to sign the goal off. */
  readonly document?: string | null;
  /** The file that its plan was imported from. */
  readonly source?: PlanSource;
  /** Left out of every list, unless it is named. */
  readonly archived?: boolean;
}

interface PlanSource {
  /** From the project's root, or from "~". */
  readonly path: string;
  /** The words of each task that the owner left out, so that a later import does too. */
  readonly skipped: readonly string[];
}

/** A command that prints a number. It is an acceptance command too, which passes at the target. */
export interface Metric {
  readonly command: string;
  readonly better: "lower" | "higher";
  readonly target: number;
  /** The first number that it printed. */
  readonly baseline: number | null;
  /** The number of the goal's branch as it is. Null until that has been measured. */
  readonly best: number | null;
  /** How much its readings vary, as in `Comparison`. */
  readonly spread?: number;
  /** While other work on the branch waits to be measured: the best before it, and its commit. */
  readonly previous?: { readonly best: number; readonly tip: string };
}

export interface Goal extends GoalSettings {
  readonly id: string;
  readonly status: "active" | "paused" | "done";
  /** An agent's first plan is "proposed" until the owner has reviewed it. */
  readonly plan: "none" | "proposed" | "approved";
  readonly proposedCriteria: readonly Criterion[];
  /** An agent added the goal itself, and the owner has not yet decided on it. */
  readonly unreviewed?: boolean;
  readonly notes: readonly Note[];
  readonly alerts: readonly Alert[];
  readonly told?: { readonly [Kind in StopKind]?: Told };
  /** The latest, oldest first. They outlast the notes that recorded them. */
  readonly assumptions?: readonly Assumption[];
  readonly decisions: readonly GateDecision[];
  readonly recentEvidence: readonly Evidence[];
  readonly replanCauses: readonly ReplanCause[];
  readonly acceptance: Acceptance | null;
  readonly doubts: readonly Doubt[];
  /** How many turns and doubts the workspace had when the goal was last done. */
  readonly lastDone?: { readonly turns: number; readonly doubts: number };
  readonly streaks: Streaks;
  readonly spending: readonly Spend[];
  /** The last turn that had no todo. */
  readonly lastAttempt: Attempt | null;
  readonly lastServedSeq: number;
  /** Whether its last turn was a prompt monitor's, so that other work goes next. */
  readonly lastObserved?: boolean;
  /** Each self-driven agent's latest tick, oldest first. */
  readonly ticks?: readonly Tick[];
  /** Set when the goal lives on a branch of its own. */
  readonly branch?: GoalBranch;
  /** The files that LoopX has left out of that branch. */
  readonly heldBack?: readonly HeldBack[];
  /** Those that it may commit, each in spite of one reason. */
  readonly approvedFiles?: readonly HeldFile[];
  /** For a goal with no branch of its own: what the owner had checked out when its work began. */
  readonly checkoutBranch?: string;
  /** Set when it was imported from Python LoopX. */
  readonly origin?: GoalOrigin;
  /** Set in a shared workspace. */
  readonly placement?: Placement;
}

export interface GoalOrigin {
  readonly goalId: string;
  /** A hash of Python LoopX's goal at the import, to tell when that has changed. */
  readonly fingerprint: string;
  /** Maps each of Python LoopX's todo ids to the todo, gate or monitor that it became. */
  readonly aliases: Readonly<Record<string, string>>;
}

export interface GoalBranch {
  readonly name: WorkingTree;
  /** The owner's branch that it started from. */
  readonly base: string;
  readonly start: string;
  readonly tip: string;
  /** The last tip whose merge into `base` the owner has decided. */
  readonly decided: string;
  /** The last tip that the owner chose not to merge. */
  readonly declined?: string;
  /** The last tip that passed the owner's pre-commit hook. Absent if they had none at the start. */
  readonly hookedTip?: string;
}

/** Without a command, the owner signs it off. */
export interface Criterion {
  readonly text: string;
  readonly command: string | null;
}

export interface Quota {
  readonly windowHours: number;
  readonly slots: number;
  readonly turns: number;
  readonly minutes: number | null;
  readonly tokens: number | null;
  readonly usd: number | null;
}

interface Limits {
  readonly turnMs: number;
  readonly checkMs: number;
  readonly stallTurns: number;
  readonly breaker: Streaks;
}

export interface Streaks {
  readonly withoutProgress: number;
  readonly withoutCompletion: number;
  readonly harnessFailures: number;
  readonly exhaustedPlans: number;
}

export interface Spend extends Cost {
  readonly startedAt: number;
  readonly slot: boolean;
  /** A slot that Python LoopX spent, where one turn may take many. */
  readonly imported?: boolean;
}

export interface Acceptance {
  /** Whether it ran after the last todo closed, and the plan has not changed since. */
  readonly final: boolean;
  readonly results: readonly CommandVerdict[];
  readonly tree: string | null;
  readonly todoCount: number;
  readonly mostPassed: number;
  /** The commands that passed before any work was done. */
  readonly passedAtStart?: readonly string[];
}

export interface ReplanCause {
  readonly seq: number;
  readonly trigger: "evidence" | "owner";
  readonly text: string;
  readonly turnId: string | null;
  /** The monitor that caused it by firing. */
  readonly firedBy?: string;
}

/** Something the owner should know that blocks nothing. */
export interface Alert {
  readonly id: string;
  readonly kind: "denied" | "monitor" | "harness" | "worktree" | "files" | "remote";
  readonly text: string;
  /** Set if it tells of a stop, which makes it news. */
  readonly stop?: { readonly kind: StopKind; readonly key: string };
  readonly at: number;
}

/** One round of a scheduler outside LoopX, which counts as exactly one turn. */
export interface Tick {
  readonly agentId: string;
  /** True from the start of its turn until the scheduler reports that it has ended. */
  readonly isOpen: boolean;
  /** The scheduler's own id for it, so that a retry is not counted twice. */
  readonly key: string | null;
}
