import type { Draft } from "../draft";
import type { HeldBack, HeldFile, WorkingTree } from "../model";
import { getGoal } from "../state";

/** How many held-back files a goal lists. Those beyond it are held back and kept all the same. */
const MAX_HELD_BACK = 200;

/** Whether a path is `entry`, or lies in it if that is a folder. */
export function covers(entry: string, path: string): boolean {
  return entry.endsWith("/") ? path.startsWith(entry) : path === entry;
}

/** Records all that a working tree now holds outside its commits. */
export function recordHeld(
  draft: Draft,
  goalId: string,
  workingTree: WorkingTree,
  files: readonly HeldFile[],
): void {
  const others = heldBackOf(draft, goalId).filter(
    (file) => file.keptIn !== undefined || file.workingTree !== workingTree,
  );
  setHeldBack(draft, goalId, [...others, ...files.map((file) => ({ ...file, workingTree }))]);
}

/** Records that files have left a working tree for a folder of kept files. */
export function recordKept(
  draft: Draft,
  goalId: string,
  { workingTree, keptIn }: Required<Pick<HeldBack, "workingTree" | "keptIn">>,
  files: readonly HeldFile[],
): void {
  const paths = new Set(files.map(({ path }) => path));
  const others = heldBackOf(draft, goalId).filter(
    (file) => file.workingTree !== workingTree || !paths.has(file.path),
  );
  setHeldBack(draft, goalId, [
    ...others,
    ...files.map((file) => ({ ...file, workingTree, keptIn })),
  ]);
}

export function setHeldBack(draft: Draft, goalId: string, all: readonly HeldBack[]): void {
  const key = ({ why, workingTree, path }: HeldBack): string =>
    `${why === "cleared" ? 1 : 0} ${workingTree} ${path}`;
  const files = [...all].sort((a, b) => (key(a) < key(b) ? -1 : 1)).slice(0, MAX_HELD_BACK);
  if (JSON.stringify(files) !== JSON.stringify(heldBackOf(draft, goalId)))
    draft.emit({ type: "files_held_back", goalId, files });
}

function heldBackOf({ state }: Draft, goalId: string): readonly HeldBack[] {
  return getGoal(state, goalId).heldBack ?? [];
}

/** The owner has seen these protected files, or they are protected because the goal made them. */
export function approveProtected(draft: Draft, goalId: string, paths: readonly string[]): void {
  const { approvedFiles = [] } = getGoal(draft.state, goalId);
  const files = paths
    .filter((path) => !approvedFiles.some((file) => file.path === path && file.why === "protected"))
    .map((path) => ({ path, why: "protected" as const }));
  if (files.length > 0) draft.emit({ type: "files_approved", goalId, files });
}
