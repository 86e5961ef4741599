import { readdirSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ifExists } from "../machine/files";

/**
 * The newest acknowledged commit, kept as an empty file's name. Without it, a damaged last line
 * would look like a torn write, and a lost Pause would become a wrong "run".
 */
export interface Marker {
  readonly seq: number;
  readonly hash: string;
  /** The file's stamp (see `stampOf`) when this commit's writer had verified all of it. */
  readonly stamp?: string;
}

export function markersIn(folder: string): Marker[] {
  return (ifExists(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const [, seq, hash, stamp] = /^([1-9]\d{0,14})-([0-9a-f]+)(?:-([0-9a-f]+))?$/.exec(name) ?? [];
    return hash ? [{ seq: Number(seq), hash, stamp }] : [];
  });
}

export function readMarker(folder: string): Marker | null {
  return markersIn(folder).sort((a, b) => b.seq - a.seq)[0] ?? null;
}

export function writeMarker(folder: string, marker: Marker): void {
  writeFileSync(pathOf(folder, marker), "");
  for (const older of markersIn(folder)) if (older.seq < marker.seq) removeMarker(folder, older);
}

export function removeMarker(folder: string, marker: Marker): void {
  ifExists(() => unlinkSync(pathOf(folder, marker)));
}

function pathOf(folder: string, { seq, hash, stamp }: Marker): string {
  return join(folder, stamp ? `${seq}-${hash}-${stamp}` : `${seq}-${hash}`);
}
