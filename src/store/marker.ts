import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifExists } from "./files";

/**
 * The newest acknowledged commit, kept as an empty file's name. Without it, a damaged last line
 * would look like a torn write, and a lost Pause would become a wrong "run".
 */
export interface Marker {
  readonly seq: number;
  readonly hash: string;
}

function markersIn(folder: string): (Marker & { name: string })[] {
  return (ifExists(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const [, seq, hash] = /^(\d+)-([0-9a-f]+)$/.exec(name) ?? [];
    return hash ? [{ seq: Number(seq), hash, name }] : [];
  });
}

export function readMarker(folder: string): Marker | null {
  return markersIn(folder).sort((a, b) => b.seq - a.seq)[0] ?? null;
}

export function writeMarker(folder: string, { seq, hash }: Marker): void {
  writeFileSync(join(folder, `${seq}-${hash}`), "");
  for (const older of markersIn(folder)) {
    if (older.seq < seq) rmSync(join(folder, older.name), { force: true });
  }
}
