import { createHash, randomBytes } from "node:crypto";
import type { Commit } from "../kernel/events";

export const FORMAT_VERSION = 1;

export interface StoredCommit extends Commit {
  readonly v: number;
  /** Makes two writers' otherwise equal lines differ, so that only one of them can win. */
  readonly nonce: string;
  readonly prev: string;
  readonly hash: string;
}

const HASH_CHARS = 16;
const HASH_SUFFIX_CHARS = ',"hash":""}'.length + HASH_CHARS;

export function hashOf(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex").slice(0, HASH_CHARS);
}

/** The hash comes last and covers the text before it, so checking needs no second encoding. */
export function encodeLine(
  { seq, at, actor, events }: Commit,
  prev: string,
): { line: string; hash: string } {
  const nonce = randomBytes(6).toString("hex");
  const body = JSON.stringify({ v: FORMAT_VERSION, seq, nonce, prev, at, actor, events }).slice(
    0,
    -1,
  );
  const hash = hashOf(body);
  return { line: `${body},"hash":"${hash}"}`, hash };
}

/** Null for a line that is torn or altered. */
export function decodeLine(line: string): StoredCommit | null {
  const body = line.slice(0, -HASH_SUFFIX_CHARS);
  return line.endsWith(`,"hash":"${hashOf(body)}"}`) ? JSON.parse(line) : null;
}

/** Read apart from the hash, which a later format may compute differently. */
export function versionOf(line: string): number {
  return Number(/^\{"v":(\d+),/.exec(line)?.[1] ?? FORMAT_VERSION);
}
