import type { PollRecord } from "./monitor";
import type { Reserve, Subscription } from "./subscription";
import type { Contact } from "./team";

/** What the rules need to know that the journal does not hold. */
export interface Machine {
  /** The owner's grants and revocations for this workspace, oldest first. */
  readonly allowances: readonly Allowance[];
  isAllowed(command: string): boolean;
  /** "unknown" when the runner's process id means nothing here, as inside a sandbox. */
  liveness(runner: Runner): "alive" | "dead" | "unknown";
  /** Null before the first poll. */
  polls(monitorId: string): PollRecord | null;
  /** Null until a turn of that harness has reported one. */
  subscription(harness: string): Subscription | null;
  reserve(): Reserve;
  /** What a launched turn has spent so far, as its runner last saved it. */
  costSoFar(turn: { readonly id: string; readonly startedAt: number }): Cost | null;
  /** The branch of the owner's checkout. Null without git. */
  branch(): string | null;
  /** The workspace's folder in a working tree. */
  folderOf(workingTree: WorkingTree): string;
  /** From the project's `.env` files and the environment. */
  secrets(): readonly KnownSecret[];
  /** Set in a shared workspace. */
  readonly team?: Contact;
  shell(): Shell;
}

/** What runs checks and other commands. On Windows it is Git's sh, or cmd.exe for want of that. */
export type Shell = "sh" | "git-sh" | "cmd";

/** Stands for the branch name when HEAD is detached. No real branch can have this name. */
export const DETACHED = "a detached HEAD";

export interface Allowance {
  readonly command: string;
  /** "once" allows no command. It records that an action was approved on this machine. */
  readonly kind: "exact" | "prefix" | "once" | "revoked";
}

/** The owner's checkout, or the name of the branch that one of LoopX's worktrees has. */
export type WorkingTree = string;
export const CHECKOUT: WorkingTree = "checkout";

/** A LoopX process that holds something. */
export interface Runner {
  readonly id: string;
  readonly pid: number;
  /** Equal for processes that see the same process ids. */
  readonly pidSpace: string;
  /** Tells this process from a later one with the same id. */
  readonly birth: string;
  /** In a shared workspace: the machine that it runs on. */
  readonly machine?: string;
}

export interface Probe {
  readonly subject: string;
  /** The working trees that it has to itself. */
  readonly holds: readonly WorkingTree[];
  readonly runner: Runner;
  readonly expiresAt: number;
  /** The owner has stopped it, and its runner has yet to end it. */
  readonly isStopped?: boolean;
}

/** Null is unknown, not zero. */
export interface Cost {
  readonly activeMs: number;
  /** The part of that time in which a claim only waited to lapse, with no sign of its agent. */
  readonly silentMs?: number;
  readonly tokens: number | null;
  readonly usd: number | null;
  /** Set if `usd` comes from a price table and not from the harness. */
  readonly estimated?: boolean;
}

export interface Backoff {
  readonly harness: string;
  readonly cause: "usage_limit" | "offline" | "overloaded";
  readonly until: number;
  readonly count: number;
  /** When the first of those `count` backoffs began. */
  readonly since?: number;
  /** In a shared workspace: the machine that was turned away. */
  readonly machine?: string;
}

export interface Autopilot {
  readonly runner: Runner;
  readonly goalId: string | null;
  readonly harnesses: readonly string[];
  readonly stopBy: number | null;
}

/** A value from the project's `.env` files or the environment, to be masked wherever it appears. */
export interface KnownSecret {
  readonly value: string;
  /** False for one that might also be an ordinary word or an id, and so proves no leak. */
  readonly isCertain: boolean;
}
