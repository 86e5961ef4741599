import { changesIn, type FileChange, type Span, type Version } from "./diff";
import type { ExactChange } from "./exact-changes";
import { checkedOut, type FileState, isKept, isSame, storedState } from "./file-state";
import { inTheWayOf, presentState, versionsToGit } from "./present";
import type { Repository } from "./repository";

/**
 * A span's changes as this working tree would hold them, for a turn that ran in another or has no
 * exact record. A file counts as being a version if its bytes are that, or git would store it as that.
 */
export async function changesHere(repository: Repository, span: Span): Promise<ExactChange[]> {
  const changes = await changesIn(repository, span);
  const paths = changes.map(({ path }) => path);
  const toGit = await versionsToGit(repository.withCheckpoints(), paths);
  const exact: ExactChange[] = [];
  for (const change of changes.filter(isOfFile)) {
    const { path } = change;
    const present = presentState(repository, path);
    const stateOf = async (version: Version | null): Promise<FileState | null> => {
      if (!version) return null;
      const content = await checkedOut(repository, path, version);
      const state = storedState(repository, content, version, present);
      const isThere = [present?.id, toGit.get(path)?.blob].includes(version.blob);
      return present && isThere && version === change.after ? { ...state, id: present.id } : state;
    };
    const [before, after] = [await stateOf(change.before), await stateOf(change.after)];
    exact.push({ path, before, after, isIgnored: false });
  }
  return exact;
}

const isOfFile = ({ before, after }: FileChange): boolean =>
  before?.mode !== "160000" && after?.mode !== "160000";

export function hasCopy({ path, before }: ExactChange): boolean {
  return before ? isKept(before) : !path.endsWith("/");
}

/**
 * The files that undoing these changes would overwrite. One that is already back as it was is no
 * obstacle, so a revert that was cut off can be run again.
 */
export function laterEdits(repository: Repository, changes: readonly ExactChange[]): string[] {
  const paths = new Set(changes.map(({ path }) => path));
  const edited = changes.flatMap(({ path, before, after }) => {
    const isAs = (file: FileState | null): boolean =>
      presentState(repository, path, file?.id)?.id === file?.id;
    if (!isAs(after) && !isAs(before)) return [path];
    return before ? inTheWayOf(repository, path).filter((other) => !paths.has(other)) : [];
  });
  return [...new Set(edited)];
}

export function isUndone(repository: Repository, { path, before }: ExactChange): boolean {
  return isSame(presentState(repository, path, before?.id), before);
}
