import type { CheckBefore } from "./doubt";
import type { WorkingTree } from "./machine";
import type { Review } from "./review";
import type { Outcome } from "./turn";
import type { Comparison } from "./verdict";

export const PRIORITIES = ["P0", "P1", "P2", "P3", "P4"] as const;
export type Priority = (typeof PRIORITIES)[number];
export type TodoStatus = "open" | "blocked" | "deferred" | "done" | "superseded" | "cancelled";

export interface TodoFields {
  readonly text: string;
  readonly priority: Priority;
  readonly after: readonly string[];
  readonly check: string | null;
  readonly scope: readonly string[];
  /** It is done when its check fails, as one that reproduces a bug does. */
  readonly mustFail?: boolean;
  /** Whether an agent has to change a file to finish it. By default, one that must fail has to. */
  readonly mustChange?: boolean;
  /** What becomes protected once its check has failed as it must. */
  readonly protects?: readonly string[];
  /** A command that LoopX runs on the owner's approval, in place of a turn. */
  readonly action?: string;
  /** Whether the action is owed again whenever the goal's branch has moved. */
  readonly repeats?: boolean;
  /** The monitor that added it by firing. */
  readonly firedBy?: string;
  /** What its agent needs to know beyond the text. */
  readonly details?: string | null;
  /** Its place in a plan's sequence, above 0. Todos with the same place may run side by side. */
  readonly order?: number | null;
  readonly source?: TodoSource;
  /** Whether it stands for the review of the goal's whole diff. */
  readonly reviewsGoal?: boolean;
  /** Whether each glob of its scope stands for a file that it is meant to change. */
  readonly coversScope?: boolean;
  /** What its author wants its commit to say. */
  readonly commitMessage?: string;
}

/** The task of a plan's file that a todo came from, as it stood at the import. */
interface TodoSource {
  readonly line: number;
  readonly text: string;
  /** What the file calls it, such as "US-001". */
  readonly taskId?: string;
}

export interface Todo extends TodoFields {
  readonly id: string;
  readonly goalId: string;
  readonly addedBy: string;
  readonly status: TodoStatus;
  readonly stage: Stage;
  /** Why it is blocked, deferred, superseded or cancelled. */
  readonly reason?: string;
  /** The agent that cancelled it, if one did. */
  readonly retiredBy?: string;
  readonly deferral?: Deferral;
  readonly successors?: readonly string[];
  readonly claimedBy?: string;
  readonly handoff?: Handoff;
  /** Where its unmerged work is. */
  readonly worktree?: WorkingTree;
  /** The files there in which LoopX has marked a conflict. */
  readonly conflicts?: readonly string[];
  /** How many files its turns have changed, added up. Absent until git has seen one of them. */
  readonly changeCount?: number;
  /** The files that its turns changed: all if it must fail or cover its scope, and else the first few. */
  readonly changedFiles?: readonly string[];
  /** What its author last gave as evidence, for the todos that build on it. */
  readonly authorsWords?: string;
  readonly checkBefore?: CheckBefore;
  readonly lastAttempt?: Attempt;
  readonly turnsWithoutProgress?: number;
  readonly notes?: readonly Note[];
  /** Those who have changed its files or reported it complete, the latest last. */
  readonly authors?: readonly string[];
  /** The latest, oldest first. */
  readonly reviews?: readonly Review[];
}

/** How far a todo's work has got. A failed check or merge takes it back to "open". */
type Stage =
  | { readonly kind: "open" }
  /** Someone says that it is complete, and its check has yet to run. */
  | ({ readonly kind: "reported" } & Report)
  | ({ readonly kind: "in_review" } & Submission)
  /** Its work is accepted, and has yet to be merged into the goal's branch. */
  | { readonly kind: "checked"; readonly proof: Proof; readonly gain?: Gain }
  | { readonly kind: "done"; readonly proof: Proof };

export interface Report {
  readonly by: string;
  readonly text: string;
  /** The commit that recorded it. */
  readonly seq: number;
  /** How the check went while the agent waited. A failed one takes the todo back to "open". */
  readonly trial?: "passed" | "skipped";
}

/** What an experiment tried and measured. It counts only once its work is merged. */
export interface Gain {
  readonly tried: string;
  readonly comparison: Comparison;
}

/** Work that has passed its check, or has none, and waits for a reviewer. */
export interface Submission {
  readonly proof: Proof;
  /** What its author said of it. */
  readonly report: { readonly by: string; readonly text: string };
  /** The agent of each reviewing turn that gave no answer. */
  readonly silent: readonly string[];
  /** Set if the reviewer has returned this very work, and the owner has the last word. */
  readonly isReturned?: boolean;
}

/** The evidence on which a todo's work was accepted. */
export type Proof = Pick<Evidence, "id" | "kind" | "text" | "by" | "tree">;

/** What a goal's done todos rest on. */
export interface ProofTally {
  readonly verified: number;
  /** Of the verified, those whose check is known to have failed, or passed, before the work. */
  readonly failed_before: number;
  readonly passed_before: number;
  readonly claimed: number;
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
  /** The check that failed, and the git tree that it failed on. */
  readonly failedOn?: { readonly command: string; readonly tree: string | null };
}

export interface Evidence {
  readonly id: string;
  readonly goalId: string;
  readonly todoId: string | null;
  readonly kind: "verified" | "claimed";
  readonly text: string;
  readonly output: string | null;
  /** Of a command that LoopX ran. Older journals say it only in `text`. */
  readonly failed?: boolean;
  readonly by: string;
  readonly tree: string | null;
}

export interface Note {
  readonly id: string;
  readonly text: string;
  readonly by: string;
}
