import * as z from "zod/mini";
import { Repository } from "../git/repository";
import { placeOfIssue, repositoryOfFolder } from "../github/issue";
import { problemsOf } from "../github/problems";
import * as github from "../github/pull-request";
import * as field from "../kernel/operations/fields";
import { askAboutRemarks, watchPullRequest } from "../kernel/operations/pull-request";
import { Refusal } from "../kernel/refusal";
import { isActionRunning } from "../kernel/rules/action-todos";
import { LOOPX, resolveGoal } from "../kernel/state";
import { textOfPull } from "../kernel/views/pull-description";
import { type Session, useCase } from "./use-case";

const input = z.strictObject({ goal_id: field.goalId, issue: z.optional(field.asTyped) });

export const openPull = useCase({
  input,
  async run(session, { goal_id, issue }) {
    requireOwnerOrAction(session, goal_id, "open");
    const proposal = await proposalOf(session, goal_id, issue);
    const context = session.store.context();
    const goal = resolveGoal(context.state, session.actor, goal_id);
    const { pull, isNew } = await github.openPull(proposal, textOfPull(context, goal.id));
    // The playbook for an issue brings its own monitors.
    if (issue === undefined)
      await session.store.commit(LOOPX, (draft) => watchPullRequest(draft, goal.id));
    return { message: `${isNew ? "Opened" : "Updated"} ${pull.html_url}`, url: pull.html_url };
  },
});

export const updatePull = useCase({
  input,
  async run(session, { goal_id, issue }) {
    requireOwnerOrAction(session, goal_id, "update");
    const proposal = await proposalOf(session, goal_id, issue);
    const pull = await github.findPull(proposal);
    if (!pull)
      throw new Refusal("github_failed", "There is no pull request yet.", "Open it first.");
    const repository = await (await session.host()).trees.open(proposal.branch.name);
    return { message: await github.beginUpdate({ ...proposal, repository }, pull) };
  },
});

const MOST_REMARKS_AT_A_GATE = 20;

/** Asks the owner, once, about each remark that it leaves out. */
export async function problemsOfPull(
  session: Session,
  goalId: string | undefined,
  issue?: string,
): Promise<readonly string[]> {
  const { store, actor } = session;
  const { id } = resolveGoal(store.context().state, actor, goalId);
  const proposal = await proposalOf(session, id, issue);
  const gates = [...store.history({ parts: ["gates"], goalId: id }).gates.values()];
  const keysOf = (some: typeof gates): Set<string> =>
    new Set(some.flatMap(({ remark_keys = [] }) => remark_keys));
  const approved = keysOf(gates.filter(({ status }) => status === "approved"));
  const { lines, held } = await problemsOf(proposal, await github.findPull(proposal), approved);
  const asked = keysOf(gates);
  const unasked = held.filter(({ key }) => !asked.has(key)).slice(0, MOST_REMARKS_AT_A_GATE);
  // One gate at a time, so that a flood of comments is no flood of gates.
  const isAsking = gates.some(({ status, remark_keys }) => remark_keys && status === "open");
  if (unasked.length > 0 && !isAsking)
    await store.commit(LOOPX, (draft) => askAboutRemarks(draft, id, unasked));
  return lines;
}

export async function proposalOf(
  { store, actor }: Session,
  goalId: string | undefined,
  issue: string | undefined,
): Promise<github.Proposal> {
  const { id, branch } = resolveGoal(store.context().state, actor, goalId);
  if (!branch) {
    const message = `Goal ${id} works in your checkout, so it has no pull request.`;
    throw new Refusal("no_branch", message, "`loopx goal branch` gives it a branch of its own.");
  }
  const gh = { cwd: store.root, env: process.env };
  return {
    ...(issue === undefined ? repositoryOfFolder(gh) : placeOfIssue(gh, issue)),
    issue,
    branch,
    repository: await Repository.open(store.root, process.env),
  };
}

/** An approved action runs as an agent, and is the only agent that may do this. */
function requireOwnerOrAction(session: Session, goalId: string | undefined, verb: string): void {
  const { state } = session.store.context();
  const { id } = resolveGoal(state, session.actor, goalId);
  const isAction = isActionRunning(state, id, process.env.LOOPX_GATE_ID ?? "");
  if (session.actor.kind !== "agent" || isAction) return;
  const next = `Ask with \`loopx gate open "why" --action "loopx pr ${verb}"\`.`;
  throw new Refusal("owner_only", `Only the owner may ${verb} a pull request.`, next);
}
