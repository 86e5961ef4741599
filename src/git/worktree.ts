import { existsSync, mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { HeldFile } from "../kernel/model";
import { rename } from "../machine/files";
import type { Environment } from "../machine/variables";
import { commitTree, ensureBranch } from "./branches";
import { type Committable, stageCommittable, withIndexCopy } from "./committable";
import { changesIn } from "./diff";
import type { CommitPolicy } from "./holding";
import { keepFiles } from "./kept";
import { Repository } from "./repository";
import { forgetWork, restoreWork, saveWork } from "./saved-work";
import { isAmong } from "./status";
import { embedHistory, updateSubmodules } from "./submodules";
import { addWorktree, removeWorktree, THROWAWAY } from "./worktree-list";
import { RecordFile } from "./worktree-record";

/** Where a worktree's owner hears of the files that are not on its branch. */
export interface Witness {
  /** All that the latest commit left out. */
  heldBack(files: readonly HeldFile[]): Promise<void>;
  /** These have been copied to `folder`, and are about to be removed or overwritten. */
  kept(files: readonly HeldFile[], folder: string): Promise<void>;
}

/**
 * A worktree of LoopX's own, on a branch of its own. Its work is also on the branch or saved, so it
 * can be made again at any time. What no commit may hold is copied before LoopX removes it.
 */
export class Worktree {
  readonly ref: string;
  readonly record: RecordFile;
  readonly checkout: Repository;
  private opened: Repository | undefined;

  constructor(
    readonly branch: string,
    readonly top: string,
    readonly policy: CommitPolicy,
    private readonly witness: Witness,
    private readonly env: Environment,
  ) {
    // The name comes from the journal, which may be a stranger's, and says what is written and removed.
    if (!/^loopx\/[\w-]+$/.test(branch))
      throw new Error(`${branch} is not one of LoopX's branches`);
    this.ref = `refs/heads/${branch}`;
    this.record = new RecordFile(top);
    this.checkout = policy.checkout;
  }

  /** The workspace's folder within it. */
  get folder(): string {
    return join(this.top, this.checkout.prefix);
  }

  get status(): "ready" | "vanished" | "new" {
    if (this.record.read() === null) return "new";
    return existsSync(join(this.top, ".git")) ? "ready" : "vanished";
  }

  async open(): Promise<Repository> {
    this.opened ??= await Repository.open(this.folder, this.env);
    return this.opened;
  }

  async create(start: string): Promise<void> {
    // Git cannot say what such a folder holds, so it is left for the owner. `doctor` names it.
    if (existsSync(this.top)) rename(this.top, `${this.top}.broken-${Date.now()}`);
    this.record.remove();
    this.opened = undefined;
    await ensureBranch(this.checkout, this.branch, start);
    await addWorktree(this.checkout, this.top, this.branch);
    mkdirSync(this.folder, { recursive: true });
    const repository = await this.open();
    await restoreWork(repository, this.branch, await this.tip());
    await updateSubmodules(repository, this.checkout.top);
    this.record.update({ provided: {} });
  }

  tip(): Promise<string> {
    return this.checkout.text(["rev-parse", "--verify", this.ref]);
  }

  /** Stages what may be committed, in the worktree's own index or in the copy that is given. */
  async stage(merging?: string, repository?: Repository): Promise<Committable> {
    const provided = new Set(Object.keys(this.record.read()?.provided ?? {}));
    const circumstances = { provided, merging };
    const { tree, held } = await stageCommittable(
      repository ?? (await this.open()),
      this.policy,
      circumstances,
    );
    const unchanged = new Set(held.length > 0 ? this.record.unchangedProvided() : []);
    return { tree, held: held.filter(({ path }) => !isAmong(unchanged, path)) };
  }

  /** Keeps work that is not ready to be committed. */
  async save(): Promise<void> {
    const repository = (await this.open()).withCheckpoints();
    const { tree } = await withIndexCopy(repository, (copy) => this.stage(undefined, copy));
    await saveWork(await this.open(), this.branch, await this.tip(), tree);
  }

  /** The commit that its work would be. No branch has it, and its index is left as it is. */
  async draftCommit(): Promise<string> {
    const { tree } = await withIndexCopy(await this.open(), (copy) => this.stage(undefined, copy));
    return commitTree(this.checkout, tree, await this.tip(), "Work in progress");
  }

  /**
   * Commits all that may be committed, unless nothing may. That concludes a `git merge` which an
   * action has begun there.
   */
  async commitWork(message: string): Promise<Committable & { readonly tip: string }> {
    const repository = await this.open();
    const merging = (await repository.find("MERGE_HEAD")) ?? undefined;
    const staged = await this.stage(merging);
    await this.witness.heldBack(staged.held);
    const tip = await this.commit(staged.tree, message, merging);
    if (merging) await repository.text(["merge", "--quit"]);
    return { ...staged, tip };
  }

  /** Gives the branch's tip. */
  async commitAll(message: string): Promise<string> {
    return (await this.commitWork(message)).tip;
  }

  async commit(tree: string, message: string, merged?: string): Promise<string> {
    const tips = await this.checkout.text(["rev-parse", this.ref, `${this.ref}^{tree}`]);
    const [tip = "", current] = tips.split("\n");
    if (!merged && tree === current) {
      forgetWork(this.checkout, this.branch);
      return tip;
    }
    const commit = await commitTree(this.checkout, tree, merged ? [tip, merged] : tip, message);
    await this.checkout.text(["update-ref", this.ref, commit, tip]);
    forgetWork(this.checkout, this.branch);
    return commit;
  }

  /** Copies files to where the owner is told. Call it before removing or overwriting them. */
  async keep(files: readonly HeldFile[]): Promise<void> {
    const paths = files.map(({ path }) => path.replace(/\/$/, ""));
    const folder = keepFiles(await this.open(), basename(this.branch), paths);
    if (folder) await this.witness.kept(files, folder);
  }

  /** Changes the files from what was just staged to another tree. Held files stay, unless in its way. */
  async moveFiles({ tree: before, held }: Committable, after: string): Promise<void> {
    const repository = await this.open();
    const changed = (await changesIn(repository, { before, after })).map(({ path }) => path);
    if (changed.length === 0) return;
    const overlaps = (path: string, other: string): boolean =>
      `${path}/`.startsWith(`${other.replace(/\/$/, "")}/`) || other.startsWith(`${path}/`);
    const inTheWay = held.filter(
      ({ path, why }) => why !== "submodule" && changed.some((each) => overlaps(each, path)),
    );
    await this.keep(inTheWay);
    // With two trees, git leaves alone the edits to files that are the same in both.
    await repository.text(["read-tree", "-u", "--reset", before, after]);
    await updateSubmodules(repository, this.checkout.top);
  }

  /** Removes the folder, with a copy of whatever is not on the branch and cannot be made again. */
  async remove(): Promise<void> {
    if (this.status !== "ready") return;
    const repository = await this.open();
    const { tree, held } = await this.stage();
    const changes = await changesIn(repository, { before: await this.tip(), after: tree });
    const valuable = held.filter(({ why }) => why !== "dependencies");
    for (const { path, why } of valuable)
      if (why === "submodule") await embedHistory(repository, path);
    await this.keep([
      ...valuable,
      ...changes.flatMap(({ path, after }) => (after ? { path, why: "uncommitted" as const } : [])),
    ]);
    await this.witness.heldBack([]);
    // In one step, so that a half-deleted folder cannot pass for work.
    const doomed = `${this.top}${THROWAWAY}${Date.now()}`;
    rename(this.top, doomed);
    this.record.remove();
    this.opened = undefined;
    await removeWorktree(this.checkout, this.top);
    await rm(doomed, { recursive: true, force: true });
  }

  /** Only while it is still at `merged`, so that no later commit is lost. */
  async deleteBranch(merged: string): Promise<void> {
    await this.checkout.text(["update-ref", "-d", this.ref, merged]).catch(() => {});
    forgetWork(this.checkout, this.branch);
  }
}
