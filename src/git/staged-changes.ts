import { lastWriteOf } from "../machine/files";
import { isSameVersion, type Version } from "./diff";
import { indexOf, isWithin } from "./listings";
import type { Look } from "./look";
import type { Repository } from "./repository";
import type { ExactRecord, StagedChange } from "./turn-records";

/** What the turn staged and committed. An index written after its end is the owner's doing. */
export async function changesInGit(
  repository: Repository,
  indexBefore: Repository,
  { before: { snapshot: before }, after, changes, incoming }: Look,
  branch: string | null,
  endedAt: number,
): Promise<Omit<ExactRecord, "changes">> {
  const writtenAt = ({ index }: Repository): number => lastWriteOf(index);
  const indexAt = writtenAt(repository);
  // The copy has its time only to the millisecond.
  const isTouched = Math.abs(indexAt - writtenAt(indexBefore)) >= 1 && indexAt <= endedAt;
  const nested = new Set([...before.nested, ...after.nested].map(({ path }) => path));
  const changed = changes.map(({ path }) => path).filter((path) => !isWithin(nested, path));
  const { head } = before;
  const hasMoved = head && after.head && after.head !== head && indexAt <= endedAt;
  const commits =
    hasMoved && branch && incoming.size === 0 ? { branch, before: head, after: after.head } : null;
  if (!isTouched && changed.length === 0) return { staged: [], commits };
  const was = await indexOf(indexBefore, isTouched ? [] : changed);
  const is = isTouched ? await indexOf(repository) : was;
  const restaged = [...was.keys(), ...is.keys()].filter(
    (path) => !isSameVersion(was.get(path), is.get(path)) && !incoming.has(path),
  );
  const staged = [...new Set([...changed, ...restaged])]
    .filter((path) => !was.get(path)?.isConflicted && !is.get(path)?.isConflicted)
    .map(
      (path): StagedChange => ({
        path,
        before: bare(incoming.has(path) ? incoming.get(path)?.after : was.get(path)),
        after: bare(is.get(path)),
      }),
    );
  return { staged, commits };
}

function bare(version: Version | null | undefined): Version | null {
  return version ? { mode: version.mode, blob: version.blob } : null;
}
