import { NO_ACTIVITY } from "../git/between-steps";
import type { ExactChange } from "../git/exact-changes";
import type { Repository } from "../git/repository";
import { changesHere, hasCopy, isUndone, laterEdits } from "../git/revert";
import { readRecord } from "../git/turn-records";
import { type GitUndoing, planGitUndoing } from "../git/unstage";
import { activityOf } from "../host/activity";
import type { LocalHost } from "../host/local-host";
import { spanHere } from "../host/shared-spans";
import { CHECKOUT, type WorkingTree } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import { listSome } from "../kernel/text";
import type { TurnView } from "../kernel/views/turn";
import { checkpointsOf } from "./diffs";

/** What reverting a turn would do in one working tree. */
export interface RevertPlan {
  readonly workingTree: WorkingTree;
  readonly repository: Repository;
  /** Without the files that are already as they were. */
  readonly pending: readonly ExactChange[];
  readonly inGit: GitUndoing;
  readonly cautions: readonly string[];
}

/**
 * Refuses if it would overwrite a later edit. A file that is ignored or outside the workspace is
 * left alone instead, and so is any other if `required` names the ones that matter.
 */
export async function planRevert(
  host: LocalHost,
  turn: TurnView,
  workingTree: WorkingTree,
  required: readonly string[] | undefined,
): Promise<RevertPlan> {
  const repository = await host.trees.openWatched(workingTree);
  const nameOf = ({ path }: { path: string }): string => repository.fromWorkspace(path);
  const name = { id: turn.turn_id, startedAt: Date.parse(turn.started_at ?? "") };
  const isWhereItRan = workingTree === turn.working_tree;
  const record = isWhereItRan ? readRecord(repository, name)?.exact : undefined;
  const all =
    record?.changes ??
    (await changesHere(
      repository,
      await spanHere(host.store, repository, turn.goal_id, checkpointsOf(turn)),
    ));
  const restorable = all.filter(hasCopy);
  const mayStay = (change: ExactChange): boolean =>
    required
      ? !required.includes(nameOf(change))
      : change.isIgnored || nameOf(change).startsWith("../");
  const edited = new Set(laterEdits(repository, restorable));
  const spared = new Set(restorable.filter((change) => edited.has(change.path) && mayStay(change)));
  const changes = restorable.filter((change) => !spared.has(change));
  refuseLaterEdits(
    repository,
    turn,
    spared.size > 0 ? laterEdits(repository, changes) : [...edited],
  );
  // What is on a goal's branch is undone by a further commit, since others may have built on it.
  const mayRewind = workingTree === CHECKOUT;
  const inGit = await planGitUndoing(repository, changes, record, mayRewind);
  const known = new Set(restorable.map(nameOf));
  const uncopied = (
    record ? all.map(nameOf) : isWhereItRan ? (turn.changed_files ?? []) : []
  ).filter((path) => !known.has(path));
  const committed = workingTree === CHECKOUT ? inGit.committed : [];
  const cautions = [
    isWhereItRan && workingTree === CHECKOUT && ownEditsCaution(host, turn, changes),
    spared.size > 0 && `Edited since, and so left alone: ${listSome([...spared].map(nameOf), 20)}.`,
    uncopied.length > 0 && `LoopX has no copy of ${listSome(uncopied)}, so put that back yourself.`,
    inGit.rewind &&
      `${inGit.rewind.branch} goes back to where it was before the turn, from commit ${inGit.rewind.after.slice(0, 12)}.`,
    committed.length > 0 &&
      `A commit still has the turn's changes to ${listSome(committed.map((path) => nameOf({ path })))}. Their undoing is staged, for you to commit.`,
  ].filter((caution) => typeof caution === "string");
  const pending = changes.filter((change) => !isUndone(repository, change));
  return { workingTree, repository, pending, inGit, cautions };
}

/** A file that the agent never named was changed by one of its commands, or else by the owner. */
function ownEditsCaution(
  { store }: LocalHost,
  { turn_id }: TurnView,
  changes: readonly ExactChange[],
): string {
  const activity = activityOf(store, turn_id);
  const unnamed = changes.flatMap(({ path, isIgnored }) =>
    activity === NO_ACTIVITY || isIgnored || activity.hasNamed(path) ? [] : path,
  );
  const hint = unnamed.length > 0 ? ` The agent never named ${listSome(unnamed, 20)}.` : "";
  return `Any edits of your own during that turn go too.${hint}`;
}

function refuseLaterEdits(
  repository: Repository,
  { turn_id }: TurnView,
  paths: readonly string[],
): void {
  if (paths.length === 0) return;
  const files = paths.map((path) => repository.fromWorkspace(path));
  throw new Refusal(
    "later_edits",
    `Reverting ${turn_id} would overwrite later edits to ${listSome(files, 20)}. Nothing was changed.`,
    `Undo those edits or revert their turns first, or undo it by hand from \`loopx turn diff ${turn_id}\`.`,
    { files },
  );
}
