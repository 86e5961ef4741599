// Times are epoch milliseconds. Records are never changed in place, only replaced in their map,
// which is what makes a draft of the state cheap.

export interface State {
  /** The sequence number of the last commit applied. */
  seq: number;
  /** The commit of the owner's last Stop, which a runner heeds even before its turn begins. */
  lastStopSeq?: number;
  /** How many ids of each prefix have been given out. */
  counters: Record<IdPrefix, number>;
  goals: Map<string, Goal>;
  todos: Map<string, Todo>;
  /** Open gates only. */
  gates: Map<string, Gate>;
  /** Running turns only. */
  turns: Map<string, Turn>;
  monitors: Map<string, Monitor>;
  /** Checks and acceptance runs in progress, by subject. */
  probes: Map<string, Probe>;
  /** By harness name. */
  backoffs: Map<string, Backoff>;
  /** Autopilots that were started and not stopped, by runner id. */
  autopilots: Map<string, Autopilot>;
}

/** Todo, gate, monitor, turn (run), evidence, note, alert. */
export type IdPrefix = "T" | "G" | "M" | "R" | "E" | "N" | "A";

export type Actor =
  | { readonly kind: "owner" }
  | { readonly kind: "loopx" }
  | {
      readonly kind: "agent";
      readonly id: string;
      /** The launched turn that the caller is inside. */
      readonly turnId: string | null;
      /** Why the caller counts as an agent, for refusals to name. */
      readonly because: string;
    };

/** What the rules need to know that the journal does not hold. */
export interface Machine {
  /** The owner's grants and revocations for this workspace, oldest first. */
  readonly allowances: readonly Allowance[];
  isAllowed(command: string): boolean;
  /** "unknown" when the runner's process id means nothing here, as inside a sandbox. */
  liveness(runner: Runner): "alive" | "dead" | "unknown";
  /** Null before the first poll. */
  polls(monitorId: string): PollRecord | null;
}

export interface Allowance {
  readonly command: string;
  readonly kind: "exact" | "prefix" | "revoked";
}

export interface Context {
  readonly state: State;
  readonly now: number;
  readonly machine: Machine;
}

/** A LoopX process that holds something. */
export interface Runner {
  readonly id: string;
  readonly pid: number;
  /** Equal for processes that see the same process ids. */
  readonly pidSpace: string;
  /** Tells this process from a later one with the same id. */
  readonly birth: string;
}

export interface GoalSettings {
  readonly objective: string;
  readonly constraints: readonly string[];
  readonly criteria: readonly Criterion[];
  readonly scope: readonly string[];
  readonly protect: readonly string[];
  readonly quota: Quota;
  readonly limits: Limits;
  /** The harnesses to use, in failover order. */
  readonly harnesses: readonly string[];
  /** What the shell harness runs when no command is given. */
  readonly agentCommand: string | null;
  readonly webTools: boolean;
  readonly userMcp: boolean;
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
  readonly decisions: readonly GateDecision[];
  readonly recentEvidence: readonly Evidence[];
  readonly replanCauses: readonly ReplanCause[];
  readonly acceptance: Acceptance | null;
  readonly streaks: Streaks;
  readonly spending: readonly Spend[];
  /** The last turn that had no todo. */
  readonly lastAttempt: Attempt | null;
  readonly lastServedSeq: number;
  /** Whether its last turn was a prompt monitor's, so that other work goes next. */
  readonly lastObserved?: boolean;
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

export interface Limits {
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

export interface Spend {
  readonly startedAt: number;
  readonly slot: boolean;
  readonly activeMs: number;
  readonly tokens: number | null;
  readonly usd: number | null;
}

export interface Acceptance {
  /** Whether it judged the finished plan, rather than the start or a plan that has since grown. */
  readonly final: boolean;
  readonly results: readonly CommandVerdict[];
  readonly tree: string | null;
  readonly todoCount: number;
  readonly mostPassed: number;
}

export interface CommandVerdict {
  readonly command: string;
  readonly passed: boolean;
  readonly output: string;
}

export interface ReplanCause {
  readonly seq: number;
  readonly trigger: "evidence" | "owner";
  readonly text: string;
  readonly turnId: string | null;
}

export interface Note {
  readonly id: string;
  readonly text: string;
  readonly by: string;
}

/** Something the owner should know that blocks nothing. */
export interface Alert {
  readonly id: string;
  readonly kind: "denied" | "monitor" | "harness";
  readonly text: string;
  readonly at: number;
}

export const PRIORITIES = ["P0", "P1", "P2", "P3", "P4"] as const;
export type Priority = (typeof PRIORITIES)[number];
export type TodoStatus = "open" | "blocked" | "deferred" | "done" | "superseded" | "cancelled";

export interface TodoFields {
  readonly text: string;
  readonly priority: Priority;
  readonly after: readonly string[];
  readonly check: string | null;
  readonly scope: readonly string[];
}

export interface Todo extends TodoFields {
  readonly id: string;
  readonly goalId: string;
  readonly addedBy: string;
  readonly status: TodoStatus;
  /** Why it is blocked, deferred, superseded or cancelled. */
  readonly reason?: string;
  readonly deferral?: Deferral;
  readonly successors?: readonly string[];
  readonly claimedBy?: string;
  readonly handoff?: Handoff;
  /** Reported complete, and not yet checked. */
  readonly completion?: { readonly by: string; readonly text: string };
  /** What it was closed on. */
  readonly evidence?: Pick<Evidence, "id" | "kind" | "text" | "by" | "tree">;
  readonly lastAttempt?: Attempt;
  readonly turnsWithoutProgress?: number;
  readonly notes?: readonly Note[];
}

export type Deferral =
  | { readonly until: "time"; readonly at: number }
  | { readonly until: "monitor"; readonly monitorId: string }
  | { readonly until: "owner" };

export interface Handoff {
  readonly from: string;
  readonly to: string;
  readonly note: string;
  readonly next: string | null;
  readonly reservedUntil: number;
}

/** What the next packet says about work that did not finish. */
export interface Attempt {
  readonly by: string;
  readonly outcome: Outcome;
  readonly detail: string;
}

export type GateKind = "question" | "plan" | "command" | "signoff" | "breaker";

export interface Gate {
  readonly id: string;
  readonly goalId: string;
  readonly kind: GateKind;
  readonly question: string;
  readonly details: readonly string[];
  readonly options: readonly string[];
  readonly blocksGoal: boolean;
  readonly blocks: readonly string[];
  /** What approving allows on this machine. */
  readonly commands: readonly string[];
  readonly openedBy: string;
  readonly openedAt: number;
}

export interface GateDecision {
  readonly gateId: string;
  readonly question: string;
  readonly blocks: readonly string[];
  readonly status: "approved" | "rejected";
  readonly choice: string | null;
  readonly note: string | null;
}

export interface Evidence {
  readonly id: string;
  readonly goalId: string;
  readonly todoId: string | null;
  readonly kind: "verified" | "claimed";
  readonly text: string;
  readonly output: string | null;
  readonly by: string;
  readonly tree: string | null;
}

export type Subject =
  | { readonly kind: "todo"; readonly todoId: string }
  | { readonly kind: "monitor"; readonly monitorId: string }
  | { readonly kind: "replan"; readonly trigger: ReplanTrigger };

export type ReplanTrigger = "no_plan" | "plan_invalidated" | "work_stalled" | "acceptance_failed";

export interface TurnStart {
  readonly id: string;
  readonly goalId: string;
  readonly agentId: string;
  readonly subject: Subject;
  /** Both null for a self-driven turn. */
  readonly harness: string | null;
  readonly runner: Runner | null;
  /** When a self-driven lease runs out, or an unseen runner is presumed dead. */
  readonly expiresAt: number;
}

export interface Turn extends TurnStart {
  readonly startedAt: number;
  readonly startedSeq: number;
  readonly marks: readonly TurnMark[];
}

/** What has happened in a turn so far; its outcome follows from these. */
export type TurnMark =
  | "wrote_back"
  | "asked"
  | "replanned"
  | "handed_off"
  | "check_failed"
  | "triggered"
  | "stop_requested";

export const PROGRESS = ["completed", "progressed", "asked", "replanned"] as const;

export type Outcome =
  | (typeof PROGRESS)[number]
  | "observed"
  | "replan_noop"
  | "no_progress"
  | "check_failed"
  | "rate_limited"
  | "failed"
  | "timed_out"
  | "stopped"
  | "lost";

export interface TurnResult {
  readonly outcome: Outcome;
  readonly detail: string;
  readonly activeMs: number;
  readonly tokens: number | null;
  readonly usd: number | null;
  /** Null when git could not tell. */
  readonly changes: Changes | null;
  readonly denied: readonly Denial[];
}

export interface Changes {
  readonly before: string;
  readonly after: string;
  readonly count: number;
  /** The first of them, when there are many. */
  readonly files: readonly string[];
}

export interface Denial {
  readonly call: string;
  readonly remedy: string;
}

export interface MonitorDefinition {
  readonly id: string;
  readonly goalId: string;
  readonly addedBy: string;
  readonly name: string;
  readonly schedule: { readonly everyMs: number } | { readonly cron: string };
  /** Exactly one of the two is set. */
  readonly command: string | null;
  readonly prompt: string | null;
  readonly when: Trigger;
  readonly reactions: readonly Reaction[];
  readonly timeoutMs: number;
  readonly expiresAt: number;
  readonly stallsAt: number | null;
  /** The first poll, and for a prompt monitor each later one. */
  readonly dueAt: number;
}

export interface Monitor extends MonitorDefinition {
  readonly live: boolean;
  /** A hash of the output, or whether the condition held, at the last good poll. */
  readonly reading: string | null;
  readonly lastTrigger: string | null;
  readonly broken: string | null;
}

export type Trigger =
  | { readonly kind: "changed" | "fails" }
  | { readonly kind: "above" | "below"; readonly threshold: number };

export type Reaction =
  | { readonly kind: "notify" | "todo" | "replan" }
  | { readonly kind: "gate"; readonly blocks: readonly string[] }
  | { readonly kind: "resume"; readonly todoId: string };

/** Kept outside the journal, since most polls change nothing. */
export interface PollRecord {
  readonly lastSuccessAt: number | null;
  readonly nextAt: number;
  readonly unchangedPolls: number;
  /** Stretches in which polls were due and nothing ran them. */
  readonly gaps: readonly { readonly from: number; readonly to: number }[];
  /** The numbers that its command has printed, oldest first, for plotting. */
  readonly samples?: readonly (readonly [at: number, value: number])[];
}

export interface Probe {
  readonly subject: string;
  readonly holdsTree: boolean;
  readonly runner: Runner;
  readonly expiresAt: number;
}

export interface Backoff {
  readonly harness: string;
  readonly cause: "usage_limit" | "offline";
  readonly until: number;
  readonly count: number;
}

export interface Autopilot {
  readonly runner: Runner;
  readonly goalId: string | null;
  readonly harnesses: readonly string[];
  readonly stopBy: number | null;
}
