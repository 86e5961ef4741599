import { changesIn, treeOf, type Version } from "../git/diff";
import { readContent, versionOf } from "../git/file-state";
import { storeBlob } from "../git/objects";
import { presentState, statOf, versionsToGit } from "../git/present";
import type { Repository } from "../git/repository";
import type { LocalHost } from "../host/local-host";
import type { Gate, HeldChange } from "../kernel/model";
import { requireQuiet } from "../kernel/operations/revert";
import type { SeenChanges } from "../kernel/rules/changes";

/** A held turn's changes with its files as they are now, or null if those are still as shown. */
export async function changedSinceShown(
  host: LocalHost,
  { goalId, diff }: Gate,
  change: HeldChange,
): Promise<SeenChanges | null> {
  if (!diff) return null;
  requireQuiet(host.store.context(), goalId, change.workingTree);
  await host.trees.prepare(goalId, change.workingTree, new AbortController().signal);
  const repository = (await host.trees.openWatched(change.workingTree)).withCheckpoints();
  const differing = (await changesIn(repository, diff)).filter(
    ({ path, after }) => presentState(repository, path)?.id !== after?.blob,
  );
  // The first release stored files as git does, so their bytes may differ only in that.
  const toGit = await versionsToGit(
    repository,
    differing.map(({ path }) => path),
  );
  const edited = differing.filter(
    ({ path, after }) => !after || toGit.get(path)?.blob !== after.blob,
  );
  const unstored = change.unstored.map((file) => {
    const now = presentState(repository, repository.fromTop(file.path), file.after ?? "");
    return { ...file, after: now?.id ?? null };
  });
  const isAsShown = unstored.every(({ after }, index) => after === change.unstored[index]?.after);
  if (edited.length === 0 && isAsShown) return null;
  const present = new Map(edited.map(({ path }) => [path, keepVersion(repository, path)]));
  const span = { before: diff.before, after: await treeOf(repository, present, diff.after) };
  const changes = await changesIn(repository, span);
  return {
    ...span,
    files: changes.map(({ path }) => repository.fromWorkspace(path)),
    unstored: unstored.filter((file) => file.before !== file.after),
    lost: change.lost,
  };
}

function keepVersion(repository: Repository, path: string): Version | null {
  const stat = statOf(repository, path);
  const content = stat && readContent(repository, path, stat);
  if (!stat || !content) return null;
  return versionOf({ ...stat, id: storeBlob(repository, content), copy: "own" });
}
