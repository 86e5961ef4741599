import { applyEvent, EVENT_TYPES } from "../kernel/apply";
import type { Commit, Event } from "../kernel/events";
import type { State } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import { copyState, emptyState } from "../kernel/state";
import { oneLine } from "../kernel/text";
import {
  decodeLine,
  FORMAT_VERSION,
  forEachLine,
  isSeal,
  laterVersionOf,
  type StoredCommit,
} from "./line";
import type { Marker } from "./marker";

/** The state after some commit, and where that commit's line lies in the journal. */
export interface Cursor {
  readonly state: State;
  readonly hash: string;
  readonly lineStart: number;
  readonly lineEnd: number;
}

export interface Visitor {
  /** Called with the state as it is before the event. */
  event?(state: State, event: Event, commit: Commit): void;
  /** Called with the state as it is after the commit, which later commits go on to change. */
  commit?(commit: StoredCommit, line: string, state: State): void;
}

export function startCursor(): Cursor {
  return { state: emptyState(), hash: "", lineStart: 0, lineEnd: 0 };
}

/**
 * Follows the chain through `tail`, the bytes after the cursor. The first valid line that extends
 * the chain wins; torn lines and the lines of writers that lost are passed over.
 */
export function followChain(
  from: Cursor,
  tail: Buffer,
  marker: Marker | null,
  visitor: Visitor,
): Cursor {
  let cursor = from;
  forEachLine(tail, (line, start, end) => {
    if (isSeal(line)) throw damaged("a repair or restore is under way, or was cut short");
    const commit = readCommit(line);
    const { seq } = cursor.state;
    if (!commit || commit.seq <= seq) return;
    if (commit.seq > seq + 1) throw damaged(`commit ${seq + 1} is missing or altered`);
    if (commit.prev !== cursor.hash)
      throw damaged(`commit ${commit.seq} does not follow commit ${seq}`);
    if (commit.seq === marker?.seq && commit.hash !== marker.hash) throw notAsAcknowledged(marker);
    const state = cursor === from ? copyState(from.state) : cursor.state;
    fold(state, commit, visitor);
    visitor.commit?.(commit, line, state);
    const { lineEnd: offset } = from;
    cursor = { state, hash: commit.hash, lineStart: offset + start, lineEnd: offset + end };
  });
  const { seq } = cursor.state;
  if (marker && marker.seq > seq) throw damaged(`commit ${seq + 1} is missing or altered`);
  if (marker?.seq === seq && marker.hash !== cursor.hash) throw notAsAcknowledged(marker);
  return cursor;
}

/** Like `decodeLine`, but refuses what a later LoopX wrote: taking that for damage would lose it. */
export function readCommit(line: string): StoredCommit | null {
  const version = laterVersionOf(line);
  if (version !== null)
    throw newerFormat(`format ${version}; this LoopX reads up to ${FORMAT_VERSION}`);
  const commit = decodeLine(line);
  for (const event of commit?.events ?? []) {
    if (typeof event?.type !== "string") return null;
    if (!EVENT_TYPES.has(event.type))
      throw newerFormat(`the event ${oneLine(event.type, 40)}, which this LoopX does not know`);
  }
  return commit;
}

function fold(state: State, commit: StoredCommit, visitor: Visitor): void {
  state.seq = commit.seq;
  try {
    for (const event of commit.events) {
      visitor.event?.(state, event, commit);
      applyEvent(state, event, commit.at);
    }
  } catch (error) {
    throw damaged(`commit ${commit.seq} makes no sense (${Refusal.from(error).message})`);
  }
}

function notAsAcknowledged({ seq }: Marker): Refusal {
  return damaged(`commit ${seq} is not the one that was acknowledged`);
}

function damaged(cause: string): Refusal {
  return new Refusal(
    "journal_damaged",
    `.loopx/journal.jsonl is damaged: ${cause}. Nothing will run or be written.`,
    "Run `loopx doctor --repair`, or LoopX: Doctor in the editor. It keeps the damaged file.",
    { cause },
  );
}

function newerFormat(what: string): Refusal {
  return new Refusal("newer_format", `The journal has ${what}.`, "Update LoopX.");
}
