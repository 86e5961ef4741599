import type { PermissionLevel } from "../harness/request";
import type { HarnessName } from "../kernel/harnesses";
import type {
  CommandVerdict,
  Finding,
  Gate,
  Goal,
  Runner,
  Todo,
  Turn,
  TurnWork,
  WorkingTree,
} from "../kernel/model";
import type { SeenChanges } from "../kernel/rules/changes";
import type { MergeResult } from "../kernel/rules/merges";
import type { Observation } from "../kernel/rules/monitors";
import type { Inspection } from "../kernel/rules/outgoing";
import type { TurnReport } from "../kernel/rules/settle";
import type { WorkDiff } from "../kernel/views/review";
import type { Store } from "../store/workspace";
import type { Meter } from "./meter";

/** Everything outside the runner: processes, git, time and the screen. The simulation fakes it. */
export interface Host {
  readonly store: Store;
  readonly runner: Runner;
  readonly trees: Trees;
  readonly compareJudges: CompareJudges;
  say(tone: Tone, text: string): void;
  /** May end early, and does when the signal aborts. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
  runCommand(command: string, options: CommandOptions): Promise<Observation>;
  installedHarnesses(): Promise<HarnessName[]>;
  /** What runs the agent of this name, if the owner has defined one. */
  harnessOfNamed(agentId: string): HarnessName | undefined;
  /** Refuses if the harness is missing or logged out. Costs no model request. */
  findAgent(harness: HarnessName, goal: Goal, agentId?: string): Promise<Agent>;
}

/** What the runner needs of git. Whoever prepares or merges must hold the working trees. */
export interface Trees {
  /** Makes a worktree that is missing, and takes back one that a killed process left. May refuse. */
  prepare(goalId: string, workingTree: WorkingTree, signal: AbortSignal): Promise<void>;
  /** Null where git cannot tell. */
  checkpoint(workingTree: WorkingTree): Promise<string | null>;
  /**
   * Keeps a checkpoint for `changesIn`, which another process may be the one to call. Gives the
   * files with uncommitted work of the owner's, or null without git. Refuses if it cannot see.
   */
  beginTurn(turn: Turn): Promise<readonly string[] | null>;
  /** May be asked again and again, until it is told of the agent's `end`. */
  changesIn(turn: Turn, end?: AgentEnd): Promise<SeenChanges | null>;
  /** For a self-driven turn that is over, since nobody tells `changesIn` of that. */
  endTurn(turn: Turn): Promise<void>;
  /** `recheck` runs in the goal's worktree before its branch moves. Null if there is no check. */
  merge(
    todo: Todo,
    recheck: () => Promise<CommandVerdict | null>,
    signal: AbortSignal,
  ): Promise<MergeResult>;
  /** Commits what is uncommitted in a worktree, and gives its branch's tip. */
  commit(workingTree: WorkingTree, message: string): Promise<string>;
  /** Undoes a todo's unmerged work. */
  discard(todo: Todo): Promise<void>;
  /** Sets a worktree up again if its lock files have changed. Gives what went wrong, if anything did. */
  refreshSetUp(
    goalId: string,
    workingTree: WorkingTree,
    signal: AbortSignal,
  ): Promise<Observation | null>;
  /** Refuses if a command failed there with this output because the worktree has no dependencies. */
  refuseIfNotSetUp(
    goalId: string,
    where: Pick<CommandOptions, "workingTree" | "folder">,
    output: string,
  ): Promise<void>;
  /** A commit of a worktree's files as they would be merged. It is on no branch. */
  draftCommit(workingTree: WorkingTree): Promise<string>;
  /** Gives `use` the workspace's folder in a new worktree of one commit, after the goal's set-up. */
  withCleanCheckout<T>(
    goalId: string,
    commit: string,
    signal: AbortSignal,
    use: (folder: string) => Promise<T>,
  ): Promise<T>;
  /** What a todo's turns changed, or the whole goal's for the todo that stands for its review. */
  diffForReview(todoId: string): Promise<WorkDiff>;
  /** What a push or merge gate would send now. */
  inspect(gate: Gate): Promise<Inspection>;
  /** Runs an action, and stops any push of it that would send more than was `shown`, or a new secret. */
  watchPushes<T>(
    shown: Inspection["contents"],
    run: (variables: Record<string, string>) => Promise<T>,
  ): Promise<WatchedAction<T>>;
  /**
   * Lets `merge` bring a commit of the goal into the owner's checkout, or leaves that as it was. May
   * refuse. The `words` take the place of `tip` in the gate's command.
   */
  deliver<T>(gate: Gate, tip: string, merge: (words: string) => Promise<T>): Promise<T>;
  /** Removes the worktrees that no work needs any more. Their branches stay. */
  tidy(): Promise<void>;
}

export interface WatchedAction<T> {
  readonly result: T;
  readonly stoppedPush?: string;
}

/** Compares a working tree's judges with what they would be without these turns. May refuse. */
export type CompareJudges = (
  goal: Goal,
  where: Pick<CommandOptions, "workingTree" | "folder">,
  turns: readonly TurnWork[],
) => Promise<JudgesCompared>;

type Shown = Pick<Finding, "diff" | "patch">;

export interface JudgesCompared {
  /** Null if no test was removed or newly skipped. */
  lostTests(): Promise<(Pick<Finding, "files" | "tests"> & Shown) | null>;
  /** Null if the turns changed no judge of the command, or only added tests. */
  changedJudges(command: string): Promise<ChangedJudges | null>;
}

export interface ChangedJudges {
  readonly files: readonly string[];
  show(): Promise<Shown>;
  /** Gives `use` a copy of the working tree that has the old judges, and deletes it afterwards. */
  withOldJudges<T>(use: (copy: ScratchCopy) => Promise<T>): Promise<T>;
}

export interface ScratchCopy {
  readonly folder: string;
  /** Ignored paths that were too large to copy. */
  readonly leftOut: readonly string[];
  /** The command, with the copy in place of any full path to the working tree. */
  moved(command: string): string;
}

export interface AgentEnd {
  /** What checks wrote during the turn. These are still listed, but are in no diff or revert. */
  readonly checkOutputs: ReadonlySet<string>;
}

export type Tone = "heading" | "plain" | "step" | "quiet" | "good" | "warning" | "bad";

export interface CommandOptions {
  readonly workingTree: WorkingTree;
  /** A scratch copy or a clean checkout to run in, in place of the working tree. */
  readonly folder?: string;
  /** Whether a long output is saved whole, and shortened to its failures. */
  readonly keepsLog?: boolean;
  readonly limitMs: number;
  readonly signal: AbortSignal;
  readonly env: Readonly<Record<string, string>>;
}

export type Agent = (job: AgentJob) => Promise<TurnReport>;

export interface AgentJob {
  readonly turn: Turn;
  readonly packet: string;
  readonly say: Host["say"];
  readonly permission: PermissionLevel;
  /** Whether the harness's own interface gets the terminal. */
  readonly interactive: boolean;
  readonly meter: Meter;
  readonly limitMs: number;
  readonly signal: AbortSignal;
}

/** An abort with this reason means that the terminal went away, not that anyone asked to stop. */
export const HANGUP = "hangup";

/** An abort with this reason is SIGTERM, which a shutdown sends as readily as a person does. */
export const TERMINATED = "terminated";
