import { MAX_OUTPUT_CHARS } from "../limits";
import { byteLength, clip } from "../text";

// A monitor with the trigger "new" remembers lines by their hashes, as its reading.

const WATCHED_LINES = 200;
const REMEMBERED_LINES = 2 * WATCHED_LINES;
/** What one piece of evidence can bring into a packet. Lines beyond it are new at the next poll. */
export const MAX_NEWS_BYTES = MAX_OUTPUT_CHARS - 200;

export interface NewLines {
  readonly lines: readonly string[];
  readonly reading: string;
}

export function newLinesIn(stdout: string, reading: string | null): NewLines {
  const printed = stdout.split("\n").flatMap((line) => line.trim() || []);
  const watched = new Map(printed.slice(-WATCHED_LINES).map((line) => [hashOf(line), line]));
  const known = new Set(reading ? reading.split(" ") : []);
  const lines: string[] = [];
  let room = MAX_NEWS_BYTES;
  for (const [hash, whole] of watched) {
    if (known.has(hash)) continue;
    const line = clip(whole, MAX_NEWS_BYTES - 2);
    room -= byteLength(line) + 2;
    if (room < 0) break;
    known.add(hash);
    lines.push(line);
  }
  if (lines.length === 0) return { lines, reading: reading ?? "" };
  // What is still printed is forgotten last.
  const kept = [...known].sort((a, b) => Number(watched.has(a)) - Number(watched.has(b)));
  return { lines, reading: kept.slice(-REMEMBERED_LINES).join(" ") };
}

/** FNV-1a, since the kernel has no `node:crypto`. */
function hashOf(line: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < line.length; at += 1)
    hash = Math.imul(hash ^ line.charCodeAt(at), 0x1000193);
  return (hash >>> 0).toString(36);
}
