import type { ExactChange } from "./exact-changes";
import { readObjects } from "./objects";
import type { Repository } from "./repository";

const BLOCK_BYTES = 64;
const MAX_BLOCKS = 2000;
/** Of a longer text, the start tells enough. */
const MAX_TEXT_BYTES = 2 * 1024 * 1024;

/** Those changes that leave less than half of what the file held, whatever its size now is. */
export async function overwrittenAmong(
  repository: Repository,
  changes: readonly ExactChange[],
): Promise<ExactChange[]> {
  const pairs = changes.flatMap((change) => {
    const { before, after } = change;
    const isKept = before?.copy === "own" && after?.copy === "own";
    return isKept && before.id !== after.id ? { change, ids: [before.id, after.id] } : [];
  });
  const contents = new Map<string, Buffer>();
  const wanted = pairs.flatMap(({ ids }) => ids);
  for await (const { id, content } of readObjects(repository, wanted)) contents.set(id, content);
  return pairs.flatMap(({ change, ids }) => {
    const [old, now] = ids.map((id) => contents.get(id));
    return old && now && isOverwritten(old, now) ? change : [];
  });
}

export function isOverwritten(old: Buffer, now: Buffer): boolean {
  const kept = old.includes(0) ? keptBlocks(old, now) : keptWords(old, now);
  return kept.filter(Boolean).length < kept.length / 2;
}

function keptWords(old: Buffer, now: Buffer): boolean[] {
  const wordsOf = (content: Buffer): Set<string> =>
    new Set(content.toString("utf8", 0, MAX_TEXT_BYTES).match(/[\p{L}\p{N}_]+/gu));
  const remaining = wordsOf(now);
  return [...wordsOf(old)].map((word) => remaining.has(word));
}

/** A database changes in place. Its empty space says nothing, so that is not compared. */
function keptBlocks(old: Buffer, now: Buffer): boolean[] {
  const kept: boolean[] = [];
  const step = Math.max(BLOCK_BYTES, Math.ceil(old.length / MAX_BLOCKS));
  for (let at = 0; at < old.length; at += step) {
    const block = old.subarray(at, at + BLOCK_BYTES);
    if (block.some(Boolean)) kept.push(block.equals(now.subarray(at, at + block.length)));
  }
  return kept;
}
