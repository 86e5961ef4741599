import * as z from "zod/mini";
import { type CommitPlan, makeCommits, planCommits, type Work } from "../git/checkout-commits";
import { runHookOnPlan } from "../git/checkout-hook";
import { changesIn, patchOf } from "../git/diff";
import { type HookRun, objectionToMessage, preCommitHookOf, runHookSince } from "../git/hooks";
import { Repository } from "../git/repository";
import { failingLines } from "../kernel/failing-lines";
import { MAX_OUTPUT_CHARS } from "../kernel/limits";
import { CHECKOUT, type Goal } from "../kernel/model";
import { addTodo, updateTodo } from "../kernel/operations";
import * as field from "../kernel/operations/fields";
import { Refusal } from "../kernel/refusal";
import { HOOKS_TODO } from "../kernel/rules/commit-hooks";
import { commitMessageOf, todoTrailer } from "../kernel/rules/commit-message";
import { changeGateOn, holderOf } from "../kernel/rules/working-trees";
import { withoutSecrets } from "../kernel/secrets";
import { getTodo, resolveGoal, unclosedTodos } from "../kernel/state";
import { clipStart, count, listSome } from "../kernel/text";
import { commit } from "./commit";
import { type Session, useCase } from "./use-case";

/**
 * Commits the finished todos of a goal that works in the owner's checkout. An edit that the owner
 * made during a turn may be among them, so each shell first shows what `dry_run` gives.
 */
export const commitWork = useCase({
  ownerOnly: "commit in the owner's checkout",
  input: z.strictObject({
    goal_id: field.goalId,
    without: z.optional(z.array(field.file)),
    message: z.optional(field.text),
    dry_run: field.flag,
  }),
  async run(session, { goal_id, without = [], message: given, dry_run }) {
    const goal = resolveGoal(session.store.context().state, session.actor, goal_id);
    const { trees } = await session.host();
    const checkout = await trees.open(CHECKOUT);
    await refuseIfUnfit(session, goal, checkout);
    const start = await checkout.text(["rev-parse", "HEAD"]);
    const policy = { ...(await trees.worktrees.policyOf(goal)), start };
    const spared = without.map((path) => checkout.fromTop(path).replace(/\/$/, ""));
    const plan = await planCommits(policy, await uncommittedWork(session, goal, checkout), spared);
    const todo_ids = plan.commits.map(({ todoId }) => todoId);
    const leftOut = plan.leftOut.length > 0 ? ` Left out: ${listSome(plan.leftOut, 20)}.` : "";
    if (todo_ids.length === 0)
      throw new Refusal(
        "no_changes",
        `No finished todo has anything left to commit.${leftOut}`,
        "`git status` shows what else there is.",
      );
    const { commits } = given === undefined ? plan : asOneCommit(plan, given);
    const span = { before: start, after: commits.at(-1)?.tree ?? start };
    const files = (await changesIn(checkout, span)).map(({ path }) => checkout.fromWorkspace(path));
    const patch = dry_run ? `${await patchOf(checkout, span)}` : undefined;
    if (!dry_run) {
      await refuseFailingMessages(checkout, commits);
      await makeCommits(checkout, await passHook(session, goal, checkout, { ...plan, commits }));
    }
    const message = `${dry_run ? "This makes" : "Made"} ${count(commits.length, "commit")}, for ${listSome(todo_ids, 20)}.${leftOut}`;
    return { message, goal_id: goal.id, todo_ids, files, patch };
  },
});

/** With every todo's trailer, which is the last line of its message. */
function asOneCommit(plan: CommitPlan, message: string): CommitPlan {
  const trailers = plan.commits.map((each) => each.message.split("\n").at(-1)).join("\n");
  const commits = plan.commits
    .slice(-1)
    .map((last) => ({ ...last, message: `${message}\n\n${trailers}` }));
  return { ...plan, commits };
}

async function refuseFailingMessages(
  checkout: Repository,
  commits: readonly Work[],
): Promise<void> {
  for (const { todoId, message } of commits) {
    const objection = await objectionToMessage(checkout, message, process.env);
    if (objection === null) continue;
    throw new Refusal(
      "check_failed",
      `Your commit-msg hook refuses the message for ${todoId}, so nothing was committed.\n${objection}`.trim(),
      "`loopx goal commit --message TEXT` makes one commit with your own message.",
    );
  }
}

async function refuseIfUnfit({ store }: Session, goal: Goal, checkout: Repository): Promise<void> {
  const { state } = store.context();
  if (goal.branch) {
    const message = `Goal ${goal.id} is on ${goal.branch.name}, where each todo is committed already.`;
    throw new Refusal("has_branch", message, "`loopx goal merge` brings that into your branch.");
  }
  const gate = changeGateOn(state, CHECKOUT);
  if (gate) {
    const message = `${gate.id} asks whether to keep some changes in your checkout.`;
    throw new Refusal("tree_busy", message, "Approve or reject it first.");
  }
  const holder = holderOf(state, CHECKOUT);
  if (holder || (await checkout.find("MERGE_HEAD"))) {
    const message = `${holder ?? "A merge"} is still under way in your checkout.`;
    throw new Refusal("tree_busy", message, "Let that finish first.");
  }
  if (!(await checkout.find("HEAD^{commit}")))
    throw new Refusal(
      "git_unavailable",
      "This repository has no commit.",
      "Make the first one yourself.",
    );
}

/** A commit's trailer names its last turn, so that undoing the commit lets it be made again. */
async function uncommittedWork(
  { store }: Session,
  goal: Goal,
  checkout: Repository,
): Promise<Work[]> {
  const { state, machine } = store.context();
  const log = await checkout.text([
    "log",
    "--format=%B",
    "--fixed-strings",
    `--grep=LoopX-Todo: ${goal.id}/`,
    "HEAD",
    "--",
  ]);
  const work = new Map<string, Work>();
  for (const { turn_id, goal_id, todo_id, checkpoints, reverted } of store
    .history({ parts: ["turns"], goalId: goal.id })
    .turns.values()) {
    if (goal_id !== goal.id || !todo_id || !checkpoints || reverted) continue;
    const todo = getTodo(state, todo_id);
    if (todo.status !== "done") continue;
    const trailer = `${todoTrailer(todo)} (${turn_id})`;
    const spans = [...(work.get(todo_id)?.spans ?? []), checkpoints];
    // Set anew, so that todos are in the order of their last turns.
    work.delete(todo_id);
    if (!log.includes(trailer))
      work.set(todo_id, {
        todoId: todo_id,
        message: `${withoutSecrets(commitMessageOf(todo), machine)}\n\n${trailer}`,
        spans,
      });
  }
  return [...work.values()];
}

async function passHook(
  session: Session,
  goal: Goal,
  checkout: Repository,
  planned: CommitPlan,
): Promise<CommitPlan> {
  const hook = await preCommitHookOf(checkout);
  if (!hook) return planned;
  const { passed, output, plan } = await runHookOnPlan(hook, checkout, planned, process.env);
  if (passed) return plan;
  const failure = failingLines(output, MAX_OUTPUT_CHARS) ?? clipStart(output, MAX_OUTPUT_CHARS);
  const details = `It failed with:\n${failure}`;
  const known = unclosedTodos(session.store.context().state, goal.id).find(
    ({ text }) => text === HOOKS_TODO,
  );
  const todoId = await commit(session, (draft) => {
    const todo_id =
      known?.id ?? addTodo.ruleFor({ goal_id: goal.id, text: HOOKS_TODO })(draft).todo_id;
    if (known?.details !== details) updateTodo.ruleFor({ todo_id, details })(draft);
    return todo_id;
  });
  const message = `Your pre-commit hook failed, so nothing was committed.\n${failure}`.trim();
  throw new Refusal(
    "check_failed",
    message,
    `${todoId} asks an agent to mend that: \`loopx run\`.`,
    { todo_id: todoId },
  );
}

/** The check of the todo that runs the owner's hook on a goal's branch. */
export async function checkHooks(session: Session, goalId: string | undefined): Promise<HookRun> {
  const { store, actor } = session;
  const { state, machine } = store.context();
  const { id, branch } = resolveGoal(state, actor, goalId);
  if (!branch) {
    const message = `Goal ${id} works in your checkout.`;
    throw new Refusal("no_branch", message, "`loopx goal commit` runs your hook there.");
  }
  const { env } = process;
  const checkout = await Repository.open(store.root, env);
  const hook = await preCommitHookOf(checkout);
  if (!hook) return { passed: true, output: "There is no pre-commit hook." };
  // A todo may have a worktree of its own, and its check runs in that.
  const here = await Repository.open(process.cwd(), env);
  const worktree =
    here.top === checkout.top ? await Repository.open(machine.folderOf(branch.name), env) : here;
  const home = await (await session.host()).trees.worktree(branch.name);
  const stage = async (): Promise<string> => (await home.stage(undefined, worktree)).tree;
  return runHookSince(hook, worktree, branch.start, stage, env);
}
