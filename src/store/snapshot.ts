import { createHash, type Hash } from "node:crypto";
import { readFileSync, readSync } from "node:fs";
import type { State } from "../kernel/model";
import type { Cursor } from "./chain";
import { replaceFile } from "./files";
import { hashOf } from "./line";

/** Raise this whenever `State` changes shape: older snapshots are then ignored and rebuilt. */
const LAYOUT = "loopx-snapshot-3";
const CHUNK_BYTES = 256 * 1024;

interface Stored extends Omit<Cursor, "bytesRead"> {
  readonly maps: [keyof State, [string, unknown][]][];
  /** The digest of the journal's bytes that the state was made from. */
  readonly covers: string;
}

export function writeSnapshot(path: string, { bytesRead, ...cursor }: Cursor): void {
  const entries = Object.entries(cursor.state);
  const maps = entries.flatMap(([name, value]) =>
    value instanceof Map ? [[name, [...value]]] : [],
  );
  const plain = Object.fromEntries(entries.filter(([, value]) => !(value instanceof Map)));
  const covers = bytesRead.copy().digest("hex");
  const body = JSON.stringify({ ...cursor, covers, state: plain, maps });
  replaceFile(path, `${LAYOUT} ${hashOf(body)}\n${body}`);
}

/**
 * Null for a snapshot that is missing or wrong in any way, since it is only a cache. It serves only
 * while every byte that it covers is unchanged, or it would hide damage until it was deleted.
 */
export function readSnapshot(path: string, journalFd: number): Cursor | null {
  try {
    const bytes = readFileSync(path);
    const bodyStart = bytes.indexOf("\n") + 1;
    const body = bytes.subarray(bodyStart);
    if (bytes.toString("latin1", 0, bodyStart) !== `${LAYOUT} ${hashOf(body)}\n`) return null;
    const { maps, covers, ...cursor }: Stored = JSON.parse(body.toString());
    const bytesRead = hashUpTo(journalFd, cursor.lineEnd);
    if (bytesRead.copy().digest("hex") !== covers) return null;
    for (const [name, entries] of maps) Object.assign(cursor.state, { [name]: new Map(entries) });
    return { ...cursor, bytesRead };
  } catch {
    return null;
  }
}

function hashUpTo(fd: number, end: number): Hash {
  const hash = createHash("sha256");
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let start = 0; start < end; start += CHUNK_BYTES) {
    const length = readSync(fd, chunk, 0, Math.min(CHUNK_BYTES, end - start), start);
    hash.update(chunk.subarray(0, length));
  }
  return hash;
}
