import { posix } from "node:path";
import { generatedPartOf, isGenerated, isInDoubtfulFolder } from "../kernel/generated";
import { hasOwnersWork, type Inventory } from "./authorship";
import { NO_ACTIVITY } from "./between-steps";
import type { Version } from "./diff";
import type { ExactChange } from "./exact-changes";
import { type FileState, isKept, isLink } from "./file-state";
import { filesOf } from "./listings";
import type { Look } from "./look";
import { hasLostEdit, linesOf, without } from "./lost-lines";
import { readObjects } from "./objects";
import { overwrittenAmong } from "./overwritten";
import type { Repository } from "./repository";
import { isUncommitted, type Snapshot } from "./snapshot";

/** A larger file is not compared line by line. */
const MAX_TEXT_BYTES = 2 * 1024 * 1024;
const MAX_SCRIPT_BYTES = 12 * 1024;
/** SQLite makes and removes these beside a database by itself. */
const DATABASE_SIDE_FILE = /-(wal|shm|journal)$/;
/** More files than this in a folder with the name of output were not written by hand. */
const MAX_HANDWRITTEN_FILES = 20;

export interface Losses {
  /** The files in which uncommitted or ignored work of the owner's is gone. */
  readonly lost: readonly string[];
  /** Deleted or put back to the last commit, with work that may or may not be the owner's. */
  readonly discarded: readonly string[];
  /** Ignored files of the owner's that something wrote anew, as a test run may do with its results. */
  readonly overwritten: readonly string[];
  /** With an edit of the owner's of which most words remain, but not all. */
  readonly reworded: readonly string[];
}

/** To overwrite an ignored file is to lose it only if the agent aimed at that file. */
export async function lossesIn(
  repository: Repository,
  look: Look,
  { hasNamed } = NO_ACTIVITY,
): Promise<Losses> {
  const { before, changes } = look;
  const { snapshot } = before;
  const inDoubt = discardedIn(look).map(({ path }) => path);
  const deleted = inDoubt.filter(
    (path) => hasOwnersWork(before, path) && isHandwritten(snapshot, path),
  );
  const discarded = inDoubt.filter((path) => !deleted.includes(path));
  const suspects = suspectsIn(look);
  if (suspects.length === 0) return { lost: deleted, discarded, overwritten: [], reworded: [] };
  const committed = await committedFiles(repository, snapshot, suspects);
  const text = await readTexts(repository, before, changes, suspects, committed);
  const added = new Set(
    changes.flatMap((change) =>
      without(linesOf(text(change.after?.id) ?? ""), linesOf(text(change.before?.id) ?? "")),
    ),
  );
  const isLost = (change: ExactChange, keptShare?: number): boolean => {
    const { path, before: was, after: is } = change;
    const base = committed.get(path)?.blob;
    if (is && (is.id === base || isBackToCommit(look, path))) return true;
    if (!was) return false;
    const [old, now] = [text(was.id), is ? text(is.id) : ""];
    if (change.isIgnored || old === null || now === null || isLink(was))
      return base ? true : isMostlyGone(was, is);
    const turnEdits = (before.turnEdits.get(path) ?? []).map(
      ({ from, to }) => [text(from) ?? "", text(to) ?? ""] as const,
    );
    return hasLostEdit(
      { committed: text(base) ?? "", before: old, after: now, turnEdits },
      added,
      keptShare,
    );
  };
  const gone = suspects.filter((change) => isLost(change));
  // Where nothing can be committed, every line is the owner's, and honest work replaces some.
  const replacedText = gone.filter(
    ({ before, after }) => repository.isShadow && text(before?.id) && text(after?.id)?.trim(),
  );
  const lost = new Set(gone.filter((change) => !replacedText.includes(change)));
  const others = suspects.filter((change) => change.isIgnored && !lost.has(change));
  const rewritten = (await overwrittenAmong(repository, others)).map(({ path }) => path);
  // These are too large to compare, so a small edit cannot be told from a loss.
  const replaced = others.flatMap(({ path, before }) => (before?.link ? path : []));
  return {
    lost: [...deleted, ...[...lost].map(({ path }) => path), ...rewritten.filter(hasNamed)],
    discarded: [...discarded, ...replacedText.map(({ path }) => path)],
    overwritten: [...rewritten.filter((path) => !hasNamed(path)), ...replaced],
    reworded: suspects.filter((each) => !lost.has(each) && isLost(each, 1)).map(({ path }) => path),
  };
}

/** For an untracked file with the name of output: whether nothing around it shows that a tool made it. */
function isHandwritten({ files }: Snapshot, path: string): boolean {
  const part = generatedPartOf(path) ?? path;
  const beside = part === path ? [] : files.pathsUnder(part);
  const isMade = (each: string): boolean => isGenerated(each.slice(part.length));
  return beside.length <= MAX_HANDWRITTEN_FILES && !beside.some(isMade);
}

/** The plainest losses, which are worth a copy and a word even if the owner may have meant them. */
export function wipedIn(look: Look): ExactChange[] {
  return suspectsIn(look).filter(
    ({ path, before, after }) => isKept(before) && (!after || isBackToCommit(look, path)),
  );
}

/** The edits from during earlier turns, and the owner's untracked files that only look like output. */
function discardedIn(look: Look): ExactChange[] {
  const isOutput = outputTest(look.before.snapshot);
  const isInDoubt = (path: string): boolean =>
    hasOwnersWork(look.before, path)
      ? isOutput(path) &&
        (isInDoubtfulFolder(path) || generatedPartOf(path)?.endsWith(".log") === true)
      : !isOutput(path);
  return uncommittedChangedIn(look).filter(
    ({ path, after, isIgnored }) =>
      !isIgnored && (!after || isBackToCommit(look, path)) && isInDoubt(path),
  );
}

function suspectsIn(look: Look): ExactChange[] {
  const isOutput = outputTest(look.before.snapshot);
  return uncommittedChangedIn(look).filter(
    (change) =>
      hasOwnersWork(look.before, change.path) && !isOutput(change.path) && !isBuiltProgram(change),
  );
}

/** The changes to anyone's uncommitted files, other than moving one whole. */
function uncommittedChangedIn({ before, changes }: Look): ExactChange[] {
  const arrived = new Set(changes.flatMap(({ before, after }) => (before ? [] : after?.id)));
  return changes.filter(
    (change) =>
      isUncommitted(before.snapshot, change.path) &&
      !(change.before && arrived.has(change.before.id)),
  );
}

/** A compiled program has no name to know it by. It is ignored, executable and larger than a script. */
function isBuiltProgram({ path, before, isIgnored }: ExactChange): boolean {
  const isProgram =
    before !== null && (before.mode & 0o100) !== 0 && before.size > MAX_SCRIPT_BYTES;
  return isIgnored && isProgram && posix.extname(path) === "";
}

function isBackToCommit({ before: { snapshot }, after }: Look, path: string): boolean {
  const headOf = ({ nested, head }: Snapshot): string | null =>
    nested.findLast((each) => path.startsWith(each.path))?.head ?? head;
  return after.files.has(path) && !isUncommitted(after, path) && headOf(snapshot) === headOf(after);
}

/** Programs rewrite their data files all the time, so only the loss of most of one counts. */
function isMostlyGone(was: FileState, is: FileState | null): boolean {
  return is === null || is.size < was.size / 2;
}

/** A folder with a name like `build` is output, even if git does not ignore it, unless it has source. */
function outputTest(snapshot: Snapshot): (path: string) => boolean {
  const answers = new Map<string, boolean>();
  const hasNoSource = (part: string): boolean =>
    !snapshot.files
      .pathsUnder(part)
      .some((path) => snapshot.edited.has(path) || !isUncommitted(snapshot, path));
  return (path) => {
    const part = generatedPartOf(path);
    if (part === null || /(^|\/)bin\/$/.test(part)) return DATABASE_SIDE_FILE.test(path);
    if (!answers.has(part)) answers.set(part, !snapshot.edited.has(path) && hasNoSource(part));
    return answers.get(part) === true;
  };
}

interface Committed extends Version {
  /** The repository that has it. */
  readonly source: Repository;
}

async function committedFiles(
  outer: Repository,
  { head, nested }: Snapshot,
  suspects: readonly ExactChange[],
): Promise<Map<string, Committed>> {
  const files = new Map<string, Committed>();
  for (const place of [{ path: "", head }, ...nested]) {
    const wanted = suspects.flatMap(({ path }) =>
      path.startsWith(place.path) ? path.slice(place.path.length) : [],
    );
    if (wanted.length === 0) continue;
    // The turn may have deleted a nested repository, and then all that was in it is lost.
    const source = place.path ? await outer.openNested(place.path).catch(() => outer) : outer;
    for (const [path, file] of await filesOf(source, place.head, wanted).catch(() => []))
      files.set(place.path + path, { ...file, source });
  }
  return files;
}

/** Gives a reader by id, which answers null for what is binary, too large or not kept. */
async function readTexts(
  repository: Repository,
  { turnEdits }: Inventory,
  changes: readonly ExactChange[],
  suspects: readonly ExactChange[],
  committed: ReadonlyMap<string, Committed>,
): Promise<(id: string | null | undefined) => string | null> {
  const texts = new Map<string, string>();
  const keep = (id: string, content: Buffer): void => {
    if (content.length <= MAX_TEXT_BYTES && !content.includes(0)) texts.set(id, `${content}`);
  };
  const ids = changes
    .flatMap(({ before, after, isIgnored }) => (isIgnored ? [] : [before, after]))
    .flatMap((file) =>
      file && file.copy !== "none" && file.size <= MAX_TEXT_BYTES ? file.id : [],
    );
  for (const { path } of suspects.filter(({ isIgnored }) => !isIgnored)) {
    ids.push(
      ...(turnEdits.get(path) ?? []).flatMap(({ from, to }) => [from ?? [], to ?? []].flat()),
    );
    const base = committed.get(path);
    if (base?.source === repository) ids.push(base.blob);
    else if (base) keep(base.blob, await base.source.bytes(["cat-file", "blob", base.blob]));
  }
  for await (const { id, content } of readObjects(repository, ids)) keep(id, content);
  return (id) => texts.get(id ?? "") ?? null;
}
