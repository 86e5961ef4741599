import type { Draft } from "../draft";
import { isGenerated } from "../generated";
import type { Turn } from "../model";
import { getGoal } from "../state";
import { listSome, oneLine } from "../text";
import { raiseAlert } from "./effects";
import { protectedGlobs, protectionOf } from "./protection";

/** Changes from around a turn that are not taken for its own. */
export interface SeenAside {
  readonly files: readonly string[];
  /** Those in which the owner's uncommitted work is gone, and the folder that has it. */
  readonly wiped?: { readonly files: readonly string[]; readonly folder: string };
}

export interface SeenAsides {
  /** Changed after its agent had ended. */
  readonly later?: SeenAside;
  /** Changed in the owner's checkout while it ran in a worktree, or while its agent was idle. */
  readonly inCheckout?: SeenAside;
  /** Deleted or put back to the last commit, with work that may or may not be the owner's. */
  readonly discarded?: SeenAside;
  /** Ignored files of the owner's, written anew by something that did not name them. */
  readonly overwritten?: SeenAside;
  /** Files that a turn is free to delete, but that may be the owner's. The folder has the copies. */
  readonly deleted?: {
    readonly copied: readonly string[];
    readonly uncopied: readonly string[];
    readonly folder: string;
  };
  /** Files of the owner's that are too large to copy, and that it wrote into. */
  readonly writtenInto?: readonly string[];
  /** With the folder that has each as a patch. */
  readonly droppedStashes?: {
    readonly stashes: readonly { readonly id: string; readonly message: string }[];
    readonly folder: string;
  };
}

/** These may all be the owner's own doing, so they get an alert and never a gate. */
export function alertOfAsides(draft: Draft, { id, goalId }: Turn, seen: SeenAsides): void {
  const { later, inCheckout, discarded, overwritten, deleted, writtenInto, droppedStashes } = seen;
  const isProtected = protectionOf(protectedGlobs(getGoal(draft.state, goalId)));
  const texts = [
    later &&
      `${listSome(later.files)} changed after turn ${id} had ended, so that is taken for your work and left alone.${whereKept(later)}`,
    inCheckout &&
      (inCheckout.wiped || inCheckout.files.some(isProtected)) &&
      `${listSome(inCheckout.files)} changed in your checkout while turn ${id} ran, and that is not taken for its work. If that was not you, look at \`git status\`.${whereKept(inCheckout)}`,
    discarded?.wiped &&
      `Turn ${id} discarded the uncommitted edits in ${listSome(discarded.files)}. In case any were yours, a copy is in ${discarded.wiped.folder}`,
    overwritten?.wiped &&
      `Turn ${id} overwrote ${listSome(overwritten.files)}, which git ignores. In case you need what was there, a copy is in ${overwritten.wiped.folder}`,
    deleted && wordDeleted(id, deleted),
    writtenInto &&
      `Turn ${id} wrote into ${listSome(writtenInto)}. LoopX has no copy of that, so a revert cannot undo it.`,
    droppedStashes && wordDropped(id, droppedStashes),
  ];
  for (const text of texts) if (text) raiseAlert(draft, goalId, "files", text);
}

/** Comes before the turn. A `linked` file outlasts being deleted or replaced. */
export function alertOfUncopied(
  draft: Draft,
  goalId: string,
  linked: readonly string[],
  unlinked: readonly string[],
): void {
  const parts = [
    linked.length > 0 &&
      `Too large for LoopX to copy: ${listSome(linked)}. It can undo deleting or replacing such a file, but not writing into it.`,
    unlinked.length > 0 &&
      `LoopX can keep no copy of ${listSome(unlinked)}, and so cannot undo what a turn does there.`,
    "Keep a backup, or keep turns out of your checkout with `loopx goal branch`.",
  ];
  raiseAlert(draft, goalId, "files", parts.filter(Boolean).join(" "));
}

function wordDeleted(
  turnId: string,
  { copied, uncopied, folder }: NonNullable<SeenAsides["deleted"]>,
): string {
  return [
    `Deleted or replaced while turn ${turnId} ran, and made by no turn: ${listSome([...copied, ...uncopied])}.`,
    ...(uncopied.length > 0 ? [`LoopX could keep no copy of ${listSome(uncopied)}.`] : []),
    ...(copied.length > 0 ? [`In case you need what was there, a copy is in ${folder}`] : []),
  ].join(" ");
}

function wordDropped(
  turnId: string,
  { stashes, folder }: NonNullable<SeenAsides["droppedStashes"]>,
): string {
  const names = stashes.map(({ id, message }) => `${id.slice(0, 12)} (${oneLine(message, 60)})`);
  const command = stashes.map(({ id }) => `git stash store ${id.slice(0, 12)}`).join("; ");
  return `Dropped from your stashes while turn ${turnId} ran: ${listSome(names)}. If that was not you, \`${command}\` undoes it. Each is also a patch in ${folder}`;
}

function whereKept({ wiped }: SeenAside): string {
  if (!wiped) return "";
  return ` Uncommitted work in ${listSome(wiped.files)} is gone; a copy is in ${wiped.folder}`;
}

export function alertOfPlanningEdits(draft: Draft, turn: Turn, files: readonly string[]): void {
  const edited = files.filter((path) => !isGenerated(path));
  // A self-driven agent plans in its owner's sight, and a first plan is made with no right to write.
  const isFirst = turn.subject.kind === "replan" && turn.subject.trigger === "no_plan";
  if (edited.length === 0 || !turn.runner || isFirst) return;
  const text = `${listSome(edited)} changed during turn ${turn.id}, which only plans. If that was not you, see \`loopx turn diff ${turn.id}\`.`;
  raiseAlert(draft, turn.goalId, "files", text);
}
