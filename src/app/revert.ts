import * as z from "zod/mini";
import { removeStoredLinks } from "../git/links";
import { type Restored, restoreFiles } from "../git/restore";
import { undoInGit } from "../git/unstage";
import type { LocalHost } from "../host/local-host";
import type { Rule } from "../kernel/decide";
import { type Actor, CHECKOUT, type WorkingTree } from "../kernel/model";
import * as field from "../kernel/operations/fields";
import type { Receipt } from "../kernel/operations/operation";
import {
  recordRevert,
  revertSubject,
  startRevert,
  whereChangesAre,
} from "../kernel/operations/revert";
import { Refusal } from "../kernel/refusal";
import { moveBranch } from "../kernel/rules/effects";
import { hasLostTurn } from "../kernel/rules/recovery";
import { homeOf } from "../kernel/rules/working-trees";
import { getGoal, LOOPX } from "../kernel/state";
import { count } from "../kernel/text";
import type { TurnView } from "../kernel/views/turn";
import { catchUp } from "../runner/probes";
import { checkpointsOf, turnOf } from "./diffs";
import { planRevert, type RevertPlan } from "./revert-plan";
import { useCase } from "./use-case";

export interface RevertReceipt extends Receipt {
  readonly turn_id: string;
  readonly todo_id: string | null;
  /** Where the files are: the checkout, or a worktree. */
  readonly folder: string;
  readonly files: readonly { readonly path: string; readonly action: "restore" | "delete" }[];
  /** What the owner should know before saying yes. */
  readonly cautions: readonly string[];
  /** The folder that has the files as they were just before the revert. */
  readonly kept_in: string | null;
}

/** Undoes a turn's changes and opens its todo again. With `dry_run` it only gives the preview. */
export const revertTurn = useCase({
  ownerOnly: "revert a turn",
  input: z.strictObject({ turn_id: field.id, note: z.optional(field.text), dry_run: field.flag }),
  async run(session, { turn_id, note, dry_run }) {
    const host = await session.host();
    // A turn whose runner has died gets its checkpoints only now.
    if (hasLostTurn(host.store.context())) await catchUp(host, session.actor);
    const turn = turnOf(host, turn_id);
    if (turn.reverted || (turn.changed_file_count === 0 && turn.ignored_files.length === 0)) {
      const message = `Turn ${turn_id} ${turn.reverted ? "has been reverted already" : "changed no file"}.`;
      const next = "`loopx todo reopen` sends a todo back without a revert.";
      throw new Refusal("no_changes", message, next);
    }
    const record: Rule<void> = (draft) => recordRevert(draft, turn, note);
    return revert(host, session.actor, turn, dry_run ? null : record);
  },
});

/**
 * Puts the files back, and then commits `record`. With null it only looks. If `required` names the
 * files that matter, any other that has been edited since stays as it is.
 */
export async function revert(
  host: LocalHost,
  actor: Actor,
  turn: TurnView,
  record: Rule<unknown> | null,
  required?: readonly string[],
): Promise<RevertReceipt> {
  const { store, trees } = host;
  const { turn_id, todo_id, goal_id: goalId } = turn;
  checkpointsOf(turn);
  await catchUp(host, actor);
  const workingTree = whereChangesAre(store.context().state, turn);
  const places = (await isInCheckoutToo(host, turn, workingTree))
    ? [CHECKOUT, workingTree]
    : [workingTree];
  await store.commit(LOOPX, (draft) => startRevert(draft, turn, places, host.runner));
  try {
    await trees.prepare(goalId, workingTree, new AbortController().signal);
    const plans: RevertPlan[] = [];
    for (const place of places) plans.push(await planRevert(host, turn, place, required));
    const preview = previewOf(host, turn, plans);
    const files = count(preview.files.length, "file");
    if (!record) return { ...preview, message: `Reverting ${turn_id} puts back ${files}.` };
    const kept_in = await carryOut(plans, `revert-${turn_id}`);
    const tip = await keepInWorktree(host, turn, workingTree);
    await store.commit(actor, (draft) => {
      if (tip) moveBranch(draft, goalId, tip);
      record(draft);
    });
    for (const { repository, pending } of plans) removeStoredLinks(repository, pending);
    const reopened = store.context().state.todos.get(todo_id ?? "")?.status === "open";
    const message = [
      `Reverted ${turn_id}, ${files}.`,
      reopened && `${todo_id} is open again.`,
      kept_in && `What that replaced is kept in ${kept_in}`,
    ];
    return { ...preview, kept_in, message: message.filter(Boolean).join(" ") };
  } finally {
    await store.commit(LOOPX, (draft) =>
      draft.emit({ type: "probe_ended", subject: revertSubject(turn_id) }),
    );
  }
}

/** Whether the owner has merged the goal's branch since the turn, at its gate or by hand. */
async function isInCheckoutToo(
  { store, trees }: LocalHost,
  { goal_id, started_at, todo_id }: TurnView,
  workingTree: WorkingTree,
): Promise<boolean> {
  const { state, machine } = store.context();
  const { branch } = getGoal(state, goal_id);
  if (workingTree !== branch?.name || state.todos.get(todo_id ?? "")?.worktree) return false;
  const isApproved = [...store.history({ parts: ["gates"], goalId: goal_id }).gates.values()].some(
    (gate) =>
      gate.kind === "merge" &&
      gate.status === "approved" &&
      (gate.opened_at ?? "") >= (started_at ?? ""),
  );
  if (isApproved && machine.branch() !== branch.base) {
    const message = `That work was merged into ${branch.base}, which is not checked out.`;
    throw new Refusal("branch_switched", message, `Switch to ${branch.base} first.`);
  }
  if (isApproved || branch.tip === branch.start) return isApproved;
  const checkout = await trees.open(CHECKOUT);
  return (await checkout.text(["merge-base", branch.tip, "HEAD"]).catch(() => "")) === branch.tip;
}

/** Describes the first place that has anything to undo. */
function previewOf(
  { store }: LocalHost,
  { turn_id, todo_id }: TurnView,
  plans: readonly RevertPlan[],
): Omit<RevertReceipt, "message"> {
  const plan = plans.find(({ pending }) => pending.length > 0) ?? (plans.at(-1) as RevertPlan);
  const files = plan.pending.map(({ path, before }) => ({
    path: plan.repository.fromWorkspace(path),
    action: before ? ("restore" as const) : ("delete" as const),
  }));
  const folder = store.context().machine.folderOf(plan.workingTree);
  return { turn_id, todo_id, folder, files, cautions: plan.cautions, kept_in: null };
}

/** All the files or none. Gives the folder that has what was replaced. */
async function carryOut(plans: readonly RevertPlan[], label: string): Promise<string | null> {
  const restored: Restored[] = [];
  try {
    for (const { repository, pending } of plans)
      restored.push(await restoreFiles(repository, label, pending));
    // The owner's index comes last, so that no later failure leaves it changed.
    for (const { repository, inGit } of plans.toReversed()) await undoInGit(repository, inGit);
  } catch (error) {
    for (const { takeBack } of restored) takeBack();
    throw error;
  }
  return restored.find(({ keptIn }) => keptIn)?.keptIn ?? null;
}

/** Work that had been committed to the goal's branch is undone by a commit. Gives the new tip then. */
async function keepInWorktree(
  { store, trees }: LocalHost,
  turn: TurnView,
  workingTree: WorkingTree,
): Promise<string | null> {
  if (workingTree === CHECKOUT) return null;
  const { state } = store.context();
  const worktree = await trees.worktree(workingTree);
  const isMerged = state.todos.get(turn.todo_id ?? "")?.worktree === undefined;
  if (isMerged && workingTree === homeOf(getGoal(state, turn.goal_id))) {
    return worktree.commitAll(`Revert turn ${turn.turn_id}`);
  }
  await worktree.save();
  return null;
}
