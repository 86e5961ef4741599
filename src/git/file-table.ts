import type { FileState } from "./file-state";

export interface SeenFile extends FileState {
  readonly mtimeMs: number;
  readonly ctimeMs: number;
}

/** The files directly in one folder. They are unpacked only if asked for, and few ever are. */
export interface FolderRecord {
  /** A digest of their names, sizes, modes and times. Empty if they have to be looked at again. */
  readonly stamp: string;
  readonly count: number;
  /** The folders beside them. Absent if any entry was passed over, which another turn may ask for. */
  readonly subfolders?: readonly string[];
  /** The size of those that LoopX has copied. */
  readonly ownBytes: number;
  /** Whether the project's commits hold them all. */
  readonly isInGit: boolean;
  /** As JSON, in the bytes that are stored, since most are only read and written again. */
  readonly rows: Buffer;
}

type Row = [name: string, number, number, number, number, string, FileState["copy"]];

/** Ending in a slash, or empty for the top. */
export const folderOfPath = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

export function packFolder(files: ReadonlyMap<string, SeenFile>, stamp: string): FolderRecord {
  const rows: Row[] = [];
  let ownBytes = 0;
  for (const [path, { mode, size, mtimeMs, ctimeMs, id, copy }] of files) {
    rows.push([path.slice(folderOfPath(path).length), mode, size, mtimeMs, ctimeMs, id, copy]);
    if (copy === "own") ownBytes += size;
  }
  const isInGit = [...files.values()].every(({ copy }) => copy === "git");
  return { stamp, count: files.size, ownBytes, isInGit, rows: Buffer.from(JSON.stringify(rows)) };
}

/** Files by path. A turn changes few folders, so the others pass from one table to the next whole. */
export class FileTable {
  private readonly unpacked = new Map<string, Map<string, SeenFile>>();

  constructor(readonly folders: ReadonlyMap<string, FolderRecord>) {}

  get(path: string): SeenFile | undefined {
    return this.filesIn(folderOfPath(path)).get(path);
  }

  has(path: string): boolean {
    return this.get(path) !== undefined;
  }

  filesIn(folder: string): ReadonlyMap<string, SeenFile> {
    let files = this.unpacked.get(folder);
    if (files) return files;
    const rows: Row[] = JSON.parse(this.folders.get(folder)?.rows.toString() ?? "[]");
    files = new Map();
    for (const [name, mode, size, mtimeMs, ctimeMs, id, copy] of rows)
      files.set(folder + name, { mode, size, mtimeMs, ctimeMs, id, copy });
    this.unpacked.set(folder, files);
    return files;
  }

  /** At any depth. */
  pathsUnder(start: string): string[] {
    const folders = [...this.folders.keys()].filter((folder) => folder.startsWith(start));
    return folders.flatMap((folder) => [...this.filesIn(folder).keys()]);
  }

  /** The files whose bytes no commit of the project holds. */
  *outsideGit(): Generator<[string, SeenFile]> {
    for (const [folder, { isInGit }] of this.folders) {
      if (isInGit) continue;
      for (const entry of this.filesIn(folder)) if (entry[1].copy !== "git") yield entry;
    }
  }

  with(path: string, file: SeenFile): FileTable {
    const folder = folderOfPath(path);
    const files = new Map(this.filesIn(folder)).set(path, file);
    return new FileTable(new Map(this.folders).set(folder, packFolder(files, "")));
  }
}
