import { join } from "node:path";
import { idsOf, type Trace } from "../kernel/views/traces";
import { readRange, replaceFile, withFile } from "../machine/files";
import { hashOf } from "../machine/hash";

/** The traces of one part and one goal within a segment. A tuple, because there are thousands. */
type Block = readonly [
  part: Trace["part"],
  goalId: string | null,
  count: number,
  /** What `idsOf` gives for its traces, with spaces between. */
  ids: string,
  start: number,
  end: number,
  hash: string,
];

/** A stretch of the history, in a file that is named by its contents and so never changes. */
export interface Segment {
  readonly name: string;
  /** The latest time in it, which is not the last if the clock was set back. */
  readonly latestAt: number;
  readonly blocks: readonly Block[];
}

/** The place in its segment comes first, so that several blocks can be put back in order. */
type Placed = readonly [place: number, trace: Trace];

export function writeSegment(folder: string, traces: readonly Trace[]): Segment {
  const groups = new Map<string, [Placed, ...Placed[]]>();
  traces.forEach((trace, place) => {
    const key = `${trace.part} ${trace.goalId}`;
    if (!groups.get(key)?.push([place, trace])) groups.set(key, [[place, trace]]);
  });
  const texts: Buffer[] = [];
  let end = 0;
  const blocks = [...groups.values()].map((group): Block => {
    const [[, { part, goalId }]] = group;
    const ids = [...new Set(group.flatMap(([, trace]) => idsOf(trace)))].join(" ");
    const text = Buffer.from(`${JSON.stringify(group)}\n`);
    texts.push(text);
    end += text.length;
    return [part, goalId, group.length, ids, end - text.length, end, hashOf(text)];
  });
  const name = `${hashOf(JSON.stringify(blocks))}.segment`;
  replaceFile(join(folder, name), Buffer.concat(texts));
  return { name, latestAt: Math.max(...traces.map(({ at }) => at)), blocks };
}

/** Throws if the file is missing or altered. */
export function readBlocks(folder: string, { name, blocks }: Segment): Trace[] {
  const placed = withFile(join(folder, name), "r", (fd) =>
    blocks.flatMap(([, , , , start, end, hash]): Placed[] => {
      const text = readRange(fd, start, end);
      if (hashOf(text) !== hash) throw new Error(`${name} is altered`);
      return JSON.parse(text.toString());
    }),
  );
  return placed.sort(([a], [b]) => a - b).map(([, trace]) => trace);
}
