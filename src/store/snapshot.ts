import { readFileSync } from "node:fs";
import type { State } from "../kernel/model";
import type { Cursor } from "./chain";
import { replaceFile } from "./files";
import { hashOf } from "./line";

/** Raise this whenever `State` changes shape: older snapshots are then ignored and rebuilt. */
const LAYOUT = "loopx-snapshot-1";

export function writeSnapshot(path: string, cursor: Cursor): void {
  const entries = Object.entries(cursor.state);
  const maps = entries.flatMap(([name, value]) =>
    value instanceof Map ? [[name, [...value]]] : [],
  );
  const plain = Object.fromEntries(entries.filter(([, value]) => !(value instanceof Map)));
  const body = JSON.stringify({ ...cursor, state: plain, maps });
  replaceFile(path, `${LAYOUT} ${hashOf(body)}\n${body}`);
}

/** Null for a snapshot that is missing or wrong in any way, since it is only a cache. */
export function readSnapshot(path: string): Cursor | null {
  try {
    const bytes = readFileSync(path);
    const bodyStart = bytes.indexOf("\n") + 1;
    const body = bytes.subarray(bodyStart);
    if (bytes.toString("latin1", 0, bodyStart) !== `${LAYOUT} ${hashOf(body)}\n`) return null;
    const { maps, ...cursor }: Cursor & { maps: [keyof State, [string, unknown][]][] } = JSON.parse(
      body.toString(),
    );
    for (const [name, entries] of maps) Object.assign(cursor.state, { [name]: new Map(entries) });
    return cursor;
  } catch {
    return null;
  }
}
