import type { ExactChange } from "./exact-changes";
import { isWithin } from "./listings";
import { isUncommitted, type Snapshot } from "./snapshot";

// Uncommitted work is the owner's, unless LoopX saw it appear while a turn or a command ran.

const REMEMBERED_EDITS = 20;

/** From one id of a file to the next. Null where it did not exist. */
interface TurnEdit {
  readonly from: string | null;
  readonly to: string | null;
  /** Whether the file had uncommitted work of the owner's then. */
  readonly onOwnersWork: boolean;
}

/** By path, oldest first. */
export type TurnEdits = ReadonlyMap<string, readonly TurnEdit[]>;

/** A snapshot, and which of its uncommitted work earlier turns did. */
export interface Inventory {
  readonly snapshot: Snapshot;
  readonly turnEdits: TurnEdits;
}

/** From when to when, in milliseconds. */
export type Period = readonly [number, number];

export const isDuring = (periods: readonly Period[], time: number): boolean =>
  periods.some(([start, end]) => start <= time && time <= end);

export function hasOwnersWork({ snapshot, turnEdits }: Inventory, path: string): boolean {
  const id = snapshot.files.get(path)?.id ?? null;
  const isTurns = turnEdits.get(path)?.some((edit) => edit.to === id && !edit.onOwnersWork);
  return isUncommitted(snapshot, path) && !isTurns;
}

/** The owner's uncommitted files, without the ignored ones. */
export function ownersFiles(inventory: Inventory): string[] {
  const { edited, quietlyEdited, untracked } = inventory.snapshot;
  return [...new Set([...edited, ...quietlyEdited, ...untracked])].filter((path) =>
    hasOwnersWork(inventory, path),
  );
}

/** Nothing of the owner's is left in the `overwritten` files. */
export function withTurn(
  before: Inventory,
  changes: readonly ExactChange[],
  overwritten: readonly string[],
): TurnEdits {
  const edits = new Map(before.turnEdits);
  for (const change of changes) {
    const onOwnersWork = hasOwnersWork(before, change.path) && !overwritten.includes(change.path);
    add(edits, change.path, {
      from: change.before?.id ?? null,
      to: change.after?.id ?? null,
      onOwnersWork,
    });
  }
  return edits;
}

/** For a worktree that LoopX has just made or merged into, where the owner has done nothing yet. */
export function allByTurns(snapshot: Snapshot): TurnEdits {
  const paths = new Set([
    ...Array.from(snapshot.files.outsideGit(), ([path]) => path),
    ...snapshot.edited,
  ]);
  return new Map(
    [...paths]
      .filter((path) => isUncommitted(snapshot, path))
      .map((path) => [
        path,
        [{ from: null, to: snapshot.files.get(path)?.id ?? null, onOwnersWork: false }],
      ]),
  );
}

/** Forgets what has been committed since, and adds the output of checks and other commands. */
export function carriedTo(
  snapshot: Snapshot,
  previous: Inventory | null,
  commands: readonly Period[],
): TurnEdits {
  const earlier = [...(previous?.turnEdits ?? [])];
  const edits = new Map(earlier.filter(([path]) => isUncommitted(snapshot, path)));
  if (commands.length === 0) return edits;
  for (const [path, file] of snapshot.files.outsideGit()) {
    const known = previous?.snapshot.files.get(path);
    if (known?.id === file.id) continue;
    if (!snapshot.untracked.has(path) && !isWithin(snapshot.ignored, path)) continue;
    if (!isDuring(commands, file.ctimeMs)) continue;
    if (previous && known && hasOwnersWork(previous, path)) continue;
    add(edits, path, { from: known?.id ?? null, to: file.id, onOwnersWork: false });
  }
  return edits;
}

function add(edits: Map<string, readonly TurnEdit[]>, path: string, edit: TurnEdit): void {
  edits.set(path, [...(edits.get(path) ?? []), edit].slice(-REMEMBERED_EDITS));
}
