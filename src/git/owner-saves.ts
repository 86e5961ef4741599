import { readFileSync } from "node:fs";
import { join } from "node:path";
import { appendLine, ifExists } from "../machine/files";
import { type FileState, readContent } from "./file-state";
import { isWithin } from "./listings";
import { blobId, storeBlob } from "./objects";
import { statOf } from "./present";
import type { Repository } from "./repository";
import type { Snapshot } from "./snapshot";

// On disk an edit of the owner's looks like the agent's. Only their editor knows which it is.

interface Save {
  readonly path: string;
  /** The id of what it overwrote. */
  readonly from: string | null;
  readonly to: FileState;
}

const savesIn = (watchFolder: string): string => join(watchFolder, "saves.jsonl");

/** Notes that the owner has just saved a file, which held `overwritten`, and keeps a copy. */
export function noteSave(
  checkout: Repository,
  watchFolders: readonly string[],
  path: string,
  overwritten: Buffer | null,
): void {
  const stat = statOf(checkout, path);
  const content = stat && readContent(checkout, path, stat);
  if (!stat || !content) return;
  const id = storeBlob(checkout, content);
  const save: Save = {
    path,
    from: overwritten && blobId(checkout, overwritten),
    to: { mode: stat.mode, size: content.length, id, copy: "own" },
  };
  for (const folder of watchFolders)
    ifExists(() => appendLine(savesIn(folder), JSON.stringify(save)));
}

function readSaves(watchFolder: string): Save[] {
  const lines = ifExists(() => readFileSync(savesIn(watchFolder), "utf8"))?.match(/^\{.*\}\}$/gm);
  return (lines ?? []).map((line) => JSON.parse(line));
}

export const savedPaths = (watchFolder: string): Set<string> =>
  new Set(readSaves(watchFolder).map(({ path }) => path));

/**
 * The snapshot as if the owner had saved before the turn. A save on top of something else, such
 * as the agent's edit, is passed over, or it would hide that edit.
 */
export function withSaves(
  checkout: Repository,
  watchFolder: string,
  before: Snapshot,
  after: Snapshot,
): Snapshot {
  const saves = readSaves(watchFolder);
  if (saves.length === 0) return before;
  let { files } = before;
  const [edited, untracked, ignored] = [before.edited, before.untracked, before.ignored].map(
    (paths) => new Set(paths),
  ) as [Set<string>, Set<string>, Set<string>];
  // The editor makes a new file empty, before its first save.
  const empty = blobId(checkout, Buffer.alloc(0));
  for (const { path, from, to } of saves) {
    const known = files.get(path);
    if ((from ?? empty) !== (known?.id ?? empty) || to.id === known?.id) continue;
    const isIgnored = isWithin((known ? before : after).ignored, path);
    if (!known && isIgnored && !after.files.has(path)) continue;
    files = files.with(path, { ...to, mtimeMs: 0, ctimeMs: 0 });
    (isIgnored ? ignored : known && !untracked.has(path) ? edited : untracked).add(path);
  }
  return { ...before, files, edited, untracked, ignored };
}
