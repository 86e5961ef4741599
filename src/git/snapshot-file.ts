import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ifExists, replaceFile } from "../machine/files";
import type { Inventory } from "./authorship";
import { FileTable, type FolderRecord } from "./file-table";
import type { Repository } from "./repository";

const END = Buffer.from("end");
const NEWLINE = Buffer.from("\n");

export const INVENTORY_FILE = join("loopx", "latest.files");

/** A working tree's latest. It lies beside the index, so git removes it with a worktree. */
export const latestInventoryOf = ({ index }: Repository): string =>
  join(dirname(index), INVENTORY_FILE);

/** A line of JSON, and then each folder's rows on a line, which are not parsed until they are needed. */
export function writeInventory(path: string, { snapshot, turnEdits }: Inventory): void {
  const { files, edited, untracked, ignored, quietlyEdited, ...rest } = snapshot;
  const lists = [edited, untracked, ignored, quietlyEdited].map((paths) => [...paths]);
  const folders = [...files.folders].map(([folder, { rows: _rows, ...facts }]) => [folder, facts]);
  const heading = JSON.stringify({ ...rest, lists, folders, turnEdits: [...turnEdits] });
  const rows = [...files.folders.values()].map((record) => record.rows);
  const lines = [Buffer.from(heading), ...rows].flatMap((line) => [line, NEWLINE]);
  replaceFile(path, Buffer.concat([...lines, END]));
}

/** Null if it is missing, or was cut short by a power cut. */
export function readInventory(path: string): Inventory | null {
  const [heading, ...rows] = ifExists(() => linesOf(readFileSync(path))) ?? [];
  if (!rows.at(-1)?.equals(END)) return null;
  const { lists, folders, turnEdits, ...rest } = JSON.parse(`${heading}`);
  const records = (folders as [string, FolderRecord][]).map(
    ([folder, facts], line) => [folder, { ...facts, rows: rows[line] as Buffer }] as const,
  );
  const [edited, untracked, ignored, quietlyEdited] = (lists as string[][]).map(
    (paths) => new Set(paths),
  );
  const files = new FileTable(new Map(records));
  const snapshot = { ...rest, files, edited, untracked, ignored, quietlyEdited };
  return { snapshot, turnEdits: new Map(turnEdits) };
}

function linesOf(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  let start = 0;
  for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
    lines.push(bytes.subarray(start, end));
    start = end + 1;
  }
  return [...lines, bytes.subarray(start)];
}
