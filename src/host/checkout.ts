import { existsSync } from "node:fs";
import { isDenied } from "../git/file-errors";
import { adoptCheckpointRefs } from "../git/refs";
import { Repository } from "../git/repository";
import { insideShadow, openShadow, shadowFolderOf, shadowThatWatched } from "../git/shadow";
import { handOver } from "../git/shadow-handover";
import { latestInventoryOf } from "../git/snapshot-file";
import { watchFolderOf } from "../git/turn-records";
import { branchAround } from "../machine/checkout";
import type { Environment } from "../machine/variables";
import type { Workspace } from "../store/workspace";

/** The very last turns may have no checkpoints, if they failed or are still running. */
const TURNS_TO_KNOW_SHADOW_BY = 20;

/** Opens the owner's checkout: its own repository, or the shadow through which it is watched. */
export class Checkout {
  private adopted: Promise<void> | undefined;
  /** Saves asking git again in a subfolder that is known to be part of its repository. */
  private isPartOfRepository = false;

  constructor(
    private readonly workspace: Workspace,
    private readonly environment: () => Promise<Environment>,
  ) {}

  /** For branches, commits and pushes. Refuses where there is no repository. */
  async open(): Promise<Repository> {
    const { root } = this.workspace;
    const checkout = await Repository.open(root, await this.environment());
    // Where `.git` is read-only, the old checkpoints serve as they are, and `doctor` names them.
    this.adopted ??= adoptCheckpointRefs(checkout).catch(() => {});
    await this.adopted;
    try {
      if (this.hasShadow && !this.isShadowBusy) handOver(shadowFolderOf(root), checkout);
    } catch (error) {
      if (!isDenied(error)) throw error;
    }
    return checkout;
  }

  /** For checkpoints, diffs and reverts. A turn ends where it began, even after `git init`. */
  async openWatched(): Promise<Repository> {
    const { root } = this.workspace;
    if (branchAround(root) !== null && !this.isShadowBusy) {
      const checkout = await this.open();
      this.isPartOfRepository ||=
        this.watchesTurnIn(checkout) || !(await checkout.ignoresWorkspace());
      if (this.isPartOfRepository) return checkout;
    }
    const shadow = await openShadow(root, await this.environment());
    if (!existsSync(latestInventoryOf(shadow))) this.followMove(shadow);
    return shadow;
  }

  /** The state folder knows a project by its path, so one that has moved gets a new shadow. */
  private followMove(shadow: Repository): void {
    const { turns } = this.workspace.history({ parts: ["turns"], latest: TURNS_TO_KNOW_SHADOW_BY });
    const last = [...turns.values()].findLast(({ checkpoints }) => checkpoints);
    if (!last) return;
    const turn = { id: last.turn_id, startedAt: Date.parse(last.started_at ?? "") };
    const earlier = shadowThatWatched(this.workspace.root, turn);
    if (earlier) handOver(earlier, shadow);
  }

  private get hasShadow(): boolean {
    return existsSync(shadowFolderOf(this.workspace.root));
  }

  private get isShadowBusy(): boolean {
    return this.hasShadow && this.watchesTurnIn(insideShadow(shadowFolderOf(this.workspace.root)));
  }

  private watchesTurnIn(store: Pick<Repository, "privateFolder">): boolean {
    const { turns } = this.workspace.context().state;
    return [...turns.values()].some((turn) => existsSync(watchFolderOf(store, turn)));
  }
}
