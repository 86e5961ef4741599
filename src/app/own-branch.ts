import * as z from "zod/mini";
import { ensureBranch, startOfBranch } from "../git/branches";
import { fromWorkspace } from "../host/worktrees";
import type { Draft } from "../kernel/draft";
import { CHECKOUT } from "../kernel/model";
import { type BranchStart, giveBranch } from "../kernel/operations/branch";
import * as field from "../kernel/operations/fields";
import { goalFor, type Receipt } from "../kernel/operations/operation";
import { wordHeldFile } from "../kernel/reasons/held-back";
import { Refusal } from "../kernel/refusal";
import { startProbe } from "../kernel/rules/effects";
import { goalsToAsk } from "../kernel/rules/should-run";
import { homeOf } from "../kernel/rules/working-trees";
import { getGoal, LOOPX, resolveGoal } from "../kernel/state";
import { listSome } from "../kernel/text";
import { prepare } from "../runner/prepare";
import { commit } from "./commit";
import { rehearse, type Session, useCase } from "./use-case";

export type BranchFrom = "head" | "uncommitted";

export interface BranchReceipt extends Receipt {
  readonly goal_id: string;
  readonly branch: string;
  readonly folder: string;
}

export const putOnBranch = useCase({
  input: z.strictObject({ goal_id: field.goalId, from: z.optional(field.branchStart) }),
  run(session, { goal_id, from }) {
    const { id } = resolveGoal(session.store.context().state, session.actor, goal_id);
    return commitWithBranch(session, from ?? naturalStart(session, id), (draft, start) => {
      giveBranch(draft, goalFor(draft, id), start);
      return id;
    });
  },
});

/** Earlier turns' work is uncommitted in the owner's checkout, and would be left behind by HEAD. */
function naturalStart({ store }: Session, goalId: string): BranchFrom {
  const turns = [...store.history({ parts: ["turns"], goalId }).turns.values()];
  return turns.some((turn) => turn.changed_file_count && !turn.reverted) ? "uncommitted" : "head";
}

/** Parallel turns are merged into a goal's own branch. One that cannot have one runs a turn at a time. */
export async function branchForParallel(
  session: Session,
  goalId: string | undefined,
): Promise<void> {
  // In a shared workspace, each machine gives its own goals branches.
  if (session.store.isShared) return;
  const { say } = await session.host();
  for (const { id, status, branch } of goalsToAsk(session.store.context().state, { goalId })) {
    if (status !== "active" || branch) continue;
    try {
      say("plain", (await putOnBranch.run(session, { goal_id: id })).message);
    } catch (error) {
      const { message, next } = Refusal.from(error);
      say("warning", `Goal ${id} runs one turn at a time. ${message} ${next}`);
    }
  }
}

/** Commits a rule that gives a goal its branch and names that goal, then makes its worktree. */
export async function commitWithBranch(
  session: Session,
  from: BranchFrom,
  rule: (draft: Draft, start: BranchStart) => string,
): Promise<BranchReceipt> {
  const host = await session.host();
  const { store, trees, runner } = host;
  const checkout = await trees.open(CHECKOUT);
  const nowhere = { commit: "", taken: [], leavesChangesOut: false, held: [] };
  const planned = rehearse(session, (draft) => getGoal(draft.state, rule(draft, nowhere)));
  const found = await startOfBranch(await trees.worktrees.policyOf(planned), from);
  const start = { ...found, held: fromWorkspace(checkout, found.held) };
  const subject = `set-up ${runner.id}`;
  const { goalId, name, maySetUp } = await commit(session, (draft) => {
    const goal = getGoal(draft.state, rule(draft, start));
    startProbe(draft, subject, runner, goal.limits.checkMs, [homeOf(goal)]);
    const maySetUp = goal.setupCommand === null || draft.machine.isAllowed(goal.setupCommand);
    return { goalId: goal.id, name: homeOf(goal), maySetUp };
  });
  try {
    await ensureBranch(checkout, name, start.commit);
    // Made now, so that a set-up command fails while the owner is still there.
    if (maySetUp) await prepare(host, { goalId, workingTree: name }, session.signal);
  } finally {
    await store.commit(LOOPX, (draft) => draft.emit({ type: "probe_ended", subject }));
  }
  const folder = store.context().machine.folderOf(name);
  const origin = from === "head" ? "HEAD" : "your uncommitted changes";
  const leftOut = start.leavesChangesOut ? " Your uncommitted changes are not on it." : "";
  const names = listSome(start.held.map(wordHeldFile), 20);
  const held = names && `\nNot on it: ${names}. \`loopx goal include PATH\` commits one.`;
  const isPaused = getGoal(store.context().state, goalId).status === "paused";
  const paused = isPaused ? " It is paused until you run `loopx goal resume`." : "";
  const message = `Goal ${goalId} works on ${name}, started from ${origin}.${paused}${leftOut}${held}\nIts worktree is ${folder}`;
  return { message, goal_id: goalId, branch: name, folder };
}
