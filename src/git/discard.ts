import { stage } from "./checkpoint";
import type { Worktree } from "./worktree";

/**
 * Puts a worktree's files back as they were where its branch left `kept`. Ignored files, such as
 * build output, stay. Nothing is lost: a copy is kept, and commits are undone by a further one.
 */
export async function discardSince(worktree: Worktree, kept: string): Promise<void> {
  const repository = await worktree.open();
  const base = await repository.text(["merge-base", kept, await worktree.tip()]);
  const tree = await repository.text(["rev-parse", `${base}^{tree}`]);
  await worktree.keepDiscarded((await stage(repository, { folder: "" })).tree);
  await repository.text(["read-tree", "-u", "--reset", tree]);
  await worktree.commit(tree, "Revert an experiment that gained nothing");
  await worktree.save(tree);
}
