import { Refusal } from "../kernel/refusal";
import { nulSeparated, type Repository } from "./repository";

/** Two trees, or commits. */
export interface Span {
  readonly before: string;
  readonly after: string;
}

export interface Version {
  readonly mode: string;
  readonly blob: string;
}

export function isSameVersion(one?: Version | null, other?: Version | null): boolean {
  return one?.blob === other?.blob && one?.mode === other?.mode;
}

/** A side is null where the file does not exist. */
export interface FileChange {
  readonly path: string;
  /** Differs from `path` only for a rename. */
  readonly oldPath: string;
  readonly before: Version | null;
  readonly after: Version | null;
}

export async function changesIn(
  repository: Repository,
  { before, after }: Span,
  { renames = false } = {},
): Promise<FileChange[]> {
  if (before === after) return [];
  const args = ["diff-tree", "-r", "-z", "--raw", renames ? "-M" : "--no-renames"];
  const fields = await repository
    .withCheckpoints()
    .list([...args, "--end-of-options", before, after])
    .catch(() => {
      throw pruned();
    });
  const changes: FileChange[] = [];
  for (let at = 0; at < fields.length; ) {
    const [oldMode, mode, oldBlob, blob, status] = (fields[at++] ?? "").slice(1).split(" ");
    const oldPath = fields[at++] ?? "";
    const path = status?.startsWith("R") ? (fields[at++] ?? "") : oldPath;
    changes.push({ path, oldPath, before: version(oldMode, oldBlob), after: version(mode, blob) });
  }
  return changes;
}

/** Overrules git about a path. `blob` is its earlier version, and `status` git's letter for the change. */
export type IsUnchanged = (path: string, blob: string, status: string) => boolean;

/** By tree, the paths in which it differs from `now`, from one run of git. A lost tree is left out. */
export async function pathsChangedSince(
  repository: Repository,
  trees: readonly string[],
  now: string,
  isUnchanged?: IsUnchanged,
): Promise<Map<string, string[]>> {
  const git = repository.withCheckpoints();
  const names = [now, ...trees].map((name) => `${name}^{tree}\n`).join("");
  const found = await git.text(["cat-file", "--batch-check=%(objectname)"], names);
  const [after = "", ...befores] = found.split("\n");
  const pairs = trees.flatMap((tree, index) => {
    const pair = `${befores[index]} ${after}\n`;
    return /^\w+ \w+\n$/.test(pair) ? { tree, pair } : [];
  });
  const args = ["diff-tree", "--stdin", "-r", "-z", "--no-renames"];
  const output = (await git.bytes(args, pairs.map(({ pair }) => pair).join(""))).toString();
  // git repeats each pair before its paths.
  const [, ...lists] = output.split(new RegExp(`\\w{${after.length}} ${after}\n`));
  const pathsIn = (list = ""): string[] =>
    [...list.matchAll(/:\d+ \d+ (\w+) \w+ (\w)\0([^\0]+)\0/g)].flatMap(
      ([, blob = "", status = "", path = ""]) => (isUnchanged?.(path, blob, status) ? [] : path),
    );
  return new Map(pairs.map(({ tree }, index) => [tree, pathsIn(lists[index])]));
}

function version(mode = "000000", blob = ""): Version | null {
  return mode === "000000" ? null : { mode, blob };
}

export function pruned(): Refusal {
  return new Refusal(
    "checkpoint_gone",
    "Those checkpoints are not in this repository: they were pruned, or made in another clone.",
    "`loopx turn show` still names the files.",
  );
}

/**
 * One span for several, oldest first: each file from before its first change to after its last.
 * What happened to other files in between, such as the owner's own work, stays out.
 */
export async function combine(repository: Repository, spans: readonly Span[]): Promise<Span> {
  const [first] = spans;
  if (first && spans.length === 1) return first;
  const before = new Map<string, Version | null>();
  const after = new Map<string, Version | null>();
  for (const span of spans) {
    for (const change of await changesIn(repository, span)) {
      if (!before.has(change.path)) before.set(change.path, change.before);
      after.set(change.path, change.after);
    }
  }
  const checkpoints = repository.withCheckpoints();
  return { before: await treeOf(checkpoints, before), after: await treeOf(checkpoints, after) };
}

/** A tree of these files, laid over `base` if one is given. */
export function treeOf(
  repository: Repository,
  files: ReadonlyMap<string, Version | null>,
  base = "--empty",
): Promise<string> {
  return repository.withScratchIndex(async (scratch) => {
    await scratch.text(["read-tree", base]);
    await setFiles(scratch, files);
    return scratch.text(["write-tree"]);
  });
}

export async function setFiles(
  scratch: Repository,
  files: ReadonlyMap<string, Version | null>,
): Promise<void> {
  if (files.size === 0) return;
  const noBlob = "0".repeat(scratch.hashName === "sha1" ? 40 : 64);
  const removed = [...files].flatMap(([path, file]) => (file ? [] : `0 ${noBlob}\t${path}`));
  const set = [...files].flatMap(([path, file]) =>
    file ? `${file.mode} ${file.blob}\t${path}` : [],
  );
  await scratch.text(["update-index", "-z", "--index-info"], nulSeparated([...removed, ...set]));
}

/** As `git apply` takes it, from the repository's top. Binary files are only named, unless asked for. */
export function patchOf(
  repository: Repository,
  span: Span,
  { binary = false } = {},
): Promise<Buffer> {
  const args = ["diff-tree", "-r", "-p", "-M", ...(binary ? ["--binary"] : [])];
  return repository.withCheckpoints().bytes([...args, "--end-of-options", span.before, span.after]);
}

export function contentOf(repository: Repository, blob: string): Promise<Buffer> {
  return repository.withCheckpoints().bytes(["cat-file", "blob", "--end-of-options", blob]);
}
