import { checkpoint } from "../git/checkpoint";
import { deliver } from "../git/deliver";
import { discardSince } from "../git/discard";
import { preCommitHookOf } from "../git/hooks";
import { tipsOf } from "../git/push-check";
import type { Repository } from "../git/repository";
import type { Worktree } from "../git/worktree";
import {
  CHECKOUT,
  type CommandVerdict,
  type Gate,
  type Goal,
  type Todo,
  type Turn,
  type WorkingTree,
} from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import type { SeenChanges } from "../kernel/rules/changes";
import { noteCommitHook } from "../kernel/rules/commit-hooks";
import { raiseAlert } from "../kernel/rules/effects";
import type { MergeResult } from "../kernel/rules/merges";
import type { Observation } from "../kernel/rules/monitors";
import type { Inspection } from "../kernel/rules/outgoing";
import { isHere } from "../kernel/rules/placement";
import { isGone } from "../kernel/rules/recovery";
import { workingTreeOf } from "../kernel/rules/working-trees";
import { getGoal, LOOPX } from "../kernel/state";
import { listSome } from "../kernel/text";
import type { WorkDiff } from "../kernel/views/review";
import type { Environment } from "../machine/variables";
import type { AgentEnd, CommandOptions, Host, Trees, WatchedAction } from "../runner/host";
import type { Workspace } from "../store/workspace";
import { Checkout } from "./checkout";
import { inspectGate } from "./inspect-gate";
import { receiveWork } from "./parcels";
import { watchingPushes } from "./push-watch";
import { inCleanCheckout, refreshSetUp, refuseIfNotSetUp } from "./set-up";
import { tidyWorktrees } from "./tidy-worktrees";
import { mergeTodo } from "./todo-merge";
import { TurnCustody } from "./turn-custody";
import { scratchPrefix } from "./turn-files";
import { diffForReview } from "./work-diff";
import { Worktrees } from "./worktrees";

/** The owner's checkout and LoopX's worktrees, on this machine. */
export class LocalTrees implements Trees {
  readonly worktrees: Worktrees;
  private readonly untidiable = new Set<string>();
  private readonly custody: TurnCustody;
  /** The parcels of other machines' goals that are in place here. */
  private readonly visited = new Set<string | undefined>();
  private readonly checkout: Checkout;

  constructor(
    private readonly workspace: Workspace,
    private readonly environment: () => Promise<Environment>,
    private readonly host: Pick<Host, "say" | "runCommand" | "runner">,
  ) {
    this.checkout = new Checkout(workspace, environment);
    const checkout = (): Promise<Repository> => this.open(CHECKOUT);
    this.worktrees = new Worktrees({ ...host, store: workspace, environment, checkout });
    this.custody = new TurnCustody(workspace, this.checkout, (tree) => this.open(tree), host.say);
  }

  async open(workingTree: WorkingTree): Promise<Repository> {
    if (workingTree !== CHECKOUT) return (await this.worktree(workingTree)).open();
    return this.checkout.open();
  }

  /** For checkpoints, diffs and reverts, which a folder that is in no repository has too. */
  openWatched(workingTree: WorkingTree): Promise<Repository> {
    return workingTree === CHECKOUT ? this.checkout.openWatched() : this.open(workingTree);
  }

  worktree(branch: WorkingTree): Promise<Worktree> {
    return this.worktrees.of(branch);
  }

  async prepare(goalId: string, workingTree: WorkingTree, signal: AbortSignal): Promise<void> {
    await this.visit(goalId);
    return this.worktrees.prepare(goalId, workingTree, signal);
  }

  async refreshSetUp(
    goalId: string,
    workingTree: WorkingTree,
    signal: AbortSignal,
  ): Promise<Observation | null> {
    const goal = this.goal(goalId);
    if (goal.setupCommand === null || !this.worktrees.maySetUp(goal)) return null;
    return refreshSetUp(this.worktrees.host, goal, await this.worktree(workingTree), signal);
  }

  refuseIfNotSetUp(
    goalId: string,
    where: Pick<CommandOptions, "workingTree" | "folder">,
    output: string,
  ): Promise<void> {
    return refuseIfNotSetUp(this.worktrees.host, this.goal(goalId), where, output);
  }

  async draftCommit(workingTree: WorkingTree): Promise<string> {
    return (await this.worktree(workingTree)).draftCommit();
  }

  withCleanCheckout<T>(
    goalId: string,
    commit: string,
    signal: AbortSignal,
    use: (folder: string) => Promise<T>,
  ): Promise<T> {
    return inCleanCheckout(this.worktrees.host, this.goal(goalId), { commit, signal }, use);
  }

  async checkpoint(workingTree: WorkingTree): Promise<string | null> {
    try {
      const repository = await this.openWatched(workingTree);
      // Work elsewhere in the owner's repository does not outdate this workspace's evidence.
      const folder = workingTree === CHECKOUT ? repository.prefix : "";
      return (await checkpoint(repository.withCheckpoints(), { folder })).tree;
    } catch (error) {
      const { code, message } = Refusal.from(error);
      if (code !== "git_unavailable")
        this.host.say("warning", `No checkpoint was taken. ${message}`);
      return null;
    }
  }

  async beginTurn(turn: Turn): Promise<readonly string[] | null> {
    await this.worktrees.beginTurn(turn);
    return this.custody.begin(turn);
  }

  changesIn(turn: Turn, end?: AgentEnd): Promise<SeenChanges | null> {
    return this.custody.changes(turn, end, async () => {
      if (turn.workingTree === CHECKOUT) return false;
      if ((await this.worktree(turn.workingTree)).status !== "ready") return true;
      // Any write-back of a self-driven agent may be its last.
      if (end || !turn.runner || isGone(this.workspace.context(), turn))
        await this.worktrees.endTurn(turn);
      return false;
    });
  }

  endTurn(turn: Turn): Promise<void> {
    return this.custody.end(turn);
  }

  async merge(
    todo: Todo,
    recheck: () => Promise<CommandVerdict | null>,
    signal: AbortSignal,
  ): Promise<MergeResult> {
    const isNoted = this.goal(todo.goalId).branch?.hookedTip !== undefined;
    if (!isNoted && (await preCommitHookOf(await this.open(CHECKOUT))))
      await this.workspace.commit(LOOPX, (draft) => noteCommitHook(draft, todo.goalId));
    return mergeTodo(this.worktrees, todo, recheck, signal);
  }

  async commit(workingTree: WorkingTree, message: string): Promise<string> {
    return (await this.worktree(workingTree)).commitAll(message);
  }

  async discard(todo: Todo): Promise<void> {
    const { state } = this.workspace.context();
    const { branch } = getGoal(state, todo.goalId);
    if (branch) await discardSince(await this.worktree(workingTreeOf(state, todo)), branch.tip);
  }

  diffForReview(todoId: string): Promise<WorkDiff> {
    return diffForReview({ store: this.workspace, trees: this }, todoId);
  }

  async inspect(gate: Gate): Promise<Inspection> {
    await this.visit(gate.goalId);
    return inspectGate(this.worktrees, gate);
  }

  async watchPushes<T>(
    shown: Inspection["contents"],
    run: (variables: Record<string, string>) => Promise<T>,
  ): Promise<WatchedAction<T>> {
    const policy = await this.worktrees.policyOf().catch(() => null);
    // Outside a repository, the command has nothing of this project's to push.
    if (!policy) return { result: await run({}) };
    const { checkout, hasSecret } = policy;
    const approval = { shown, tips: await tipsOf(checkout), hasSecret };
    const env = await this.environment();
    return watchingPushes(
      { checkout, approval, env, scratchPrefix: scratchPrefix(this.host.runner) },
      run,
    );
  }

  async deliver<T>(
    { goalId, squashMessage }: Gate,
    tip: string,
    merge: (words: string) => Promise<T>,
  ): Promise<T> {
    const { branch } = this.goal(goalId);
    if (!branch) return merge(tip);
    const checkout = await this.open(CHECKOUT);
    return deliver(checkout, { ...branch, tip, squashMessage }, merge, async (paths, folder) => {
      const files = listSome(paths.map((path) => checkout.fromWorkspace(path)));
      const text = `The merge removed uncommitted work in ${files}, as ${branch.name} had. If you need it, a copy is in ${folder}`;
      this.host.say("warning", text);
      await this.workspace.commit(LOOPX, (draft) => raiseAlert(draft, goalId, "files", text));
    });
  }

  tidy(): Promise<void> {
    return tidyWorktrees(this.worktrees, this.untidiable);
  }

  /** Fetches another machine's goal, for an action or a merge that is approved here. */
  async visit(goalId: string): Promise<void> {
    const goal = this.goal(goalId);
    if (isHere(this.workspace.context(), goal)) return;
    const { parcel, holder } = goal.placement ?? {};
    if (parcel?.tip !== goal.branch?.tip) {
      const message = `${holder} has not yet pushed the latest commit of goal ${goalId}.`;
      throw new Refusal(
        "not_pushed",
        message,
        "Try again in a moment; `loopx status` tells of a failure.",
      );
    }
    if (this.visited.has(parcel?.commit)) return;
    await receiveWork({ store: this.workspace, trees: this, say: this.host.say }, goal);
    this.visited.add(parcel?.commit);
  }

  private goal(goalId: string): Goal {
    return getGoal(this.workspace.context().state, goalId);
  }
}
