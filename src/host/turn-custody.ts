import { accessSync, constants } from "node:fs";
import type { Repository } from "../git/repository";
import { CHECKOUT, type Turn, type WorkingTree } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import { pauseUnseen, type SeenChanges } from "../kernel/rules/changes";
import { raiseAlert } from "../kernel/rules/effects";
import { isGone } from "../kernel/rules/recovery";
import { LOOPX } from "../kernel/state";
import { branchAround } from "../machine/checkout";
import { ProcessTree } from "../process/tree";
import type { AgentEnd, Host } from "../runner/host";
import type { Workspace } from "../store/workspace";
import type { Checkout } from "./checkout";
import { abandonedAt, removeScratchOf, tagOf } from "./turn-files";
import { TurnWatcher } from "./turn-watcher";

/** Decides what follows when a turn's files cannot be seen. It goes on only where git cannot run. */
export class TurnCustody {
  /** The turns that this process launched, whose files it must therefore see at their end. */
  private readonly begun = new Map<string, TurnWatcher>();

  constructor(
    private readonly workspace: Workspace,
    private readonly checkout: Checkout,
    private readonly open: (workingTree: WorkingTree) => Promise<Repository>,
    private readonly say: Host["say"],
  ) {}

  async begin(turn: Turn): Promise<string[] | null> {
    let watcher: TurnWatcher | undefined;
    try {
      watcher = await this.watcherOf(turn);
      const ownersFiles = await watcher.begin();
      if (turn.runner) this.begun.set(turn.id, watcher);
      return ownersFiles;
    } catch (error) {
      const { code, message, next } = Refusal.from(error);
      if (code === "git_unavailable" && (watcher || (await this.hasNoRepository()))) {
        await this.warnUnwatched(turn, message);
        return null;
      }
      if (this.isSandboxed(turn, watcher, message)) return null;
      const advice = code === "git_unavailable" ? "Make `git status` work here." : next;
      throw new Refusal(
        code,
        `LoopX cannot see the files, so it protects none. ${message}`,
        advice,
      );
    }
  }

  /** Null without git, if its worktree has vanished, or if the goal had to be paused. */
  async changes(
    turn: Turn,
    end: AgentEnd | undefined,
    hasVanished: () => Promise<boolean>,
  ): Promise<SeenChanges | null> {
    const death = this.afterDeath(turn);
    const begun = this.begun.get(turn.id);
    if (end) this.begun.delete(turn.id);
    let watcher: TurnWatcher | undefined;
    try {
      if (await hasVanished()) return null;
      watcher = begun ?? (await this.watcherOf(turn));
      const seen = await watcher.changes(
        end ?? (death && { checkOutputs: new Set() }),
        death && (death.endedAt ?? watcher.lastAliveAt),
      );
      if (seen || !begun) return seen;
      throw new Refusal("git_failed", "Its checkpoint is gone from .git.", "Look at the files.");
    } catch (error) {
      const { code, message, next } = Refusal.from(error);
      if (this.isSandboxed(turn, watcher, message)) return null;
      if (!begun && code === "git_unavailable" && (await this.hasNoRepository())) return null;
      const problem = `LoopX could not see what turn ${turn.id} changed, so it does not count. ${message}`;
      // A self-driven agent is still there to mend the cause and write back again.
      if (!turn.runner && !isGone(this.workspace.context(), turn))
        throw new Refusal(code, problem, next);
      this.say("bad", problem);
      await this.workspace.commit(LOOPX, (draft) => pauseUnseen(draft, turn, problem));
      return null;
    }
  }

  async end(turn: Turn): Promise<void> {
    const checkout = await this.checkoutFor(turn);
    new TurnWatcher(this.workspace, checkout, checkout, turn).end();
  }

  private async watcherOf(turn: Turn): Promise<TurnWatcher> {
    const checkout = await this.checkoutFor(turn);
    const repository = turn.workingTree === CHECKOUT ? checkout : await this.open(turn.workingTree);
    return new TurnWatcher(this.workspace, checkout, repository, turn);
  }

  private checkoutFor({ workingTree }: Turn): Promise<Repository> {
    return workingTree === CHECKOUT ? this.checkout.openWatched() : this.checkout.open();
  }

  /** A repository that git cannot open is a fault to mend, and no reason to go on unwatched. */
  private async hasNoRepository(): Promise<boolean> {
    if (branchAround(this.workspace.root) === null) return true;
    return (await this.checkout.open().catch(() => null))?.ignoresWorkspace() ?? false;
  }

  private async warnUnwatched({ goalId }: Turn, cause: string): Promise<void> {
    const text = `LoopX cannot see what turns change here, so they have no diff, revert or protection. "Verified" then means only that a check passed, even if the agent weakened it. ${cause}`;
    this.say("warning", text);
    await this.workspace.commit(LOOPX, (draft) => raiseAlert(draft, goalId, "files", text));
  }

  /** A self-driven agent may call from a sandbox in which `.git` is read-only. It is warned. */
  private isSandboxed(turn: Turn, watcher: TurnWatcher | undefined, cause: string): boolean {
    if (turn.runner || !watcher || isWritable(watcher.checkout.gitFolder)) return false;
    this.say("warning", `No checkpoint was taken. ${cause}`);
    return true;
  }

  /** For a dead runner's turn: ends what it left running, and gives when its agent ended, if known. */
  private afterDeath({ runner }: Turn): { readonly endedAt: number | null } | undefined {
    if (!runner || this.workspace.context().machine.liveness(runner) !== "dead") return undefined;
    // Whatever killed the runner may have killed its guard too, and left its agent changing files.
    const orphans = new ProcessTree(undefined, tagOf(runner));
    const hadOrphans = orphans.signal("SIGKILL") > 0;
    orphans.kill();
    const endedAt = hadOrphans ? Infinity : abandonedAt(runner);
    removeScratchOf(runner);
    return { endedAt };
  }
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
