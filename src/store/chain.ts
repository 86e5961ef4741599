import { createHash, type Hash } from "node:crypto";
import { applyEvent } from "../kernel/apply";
import type { Commit, Event } from "../kernel/events";
import type { State } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import { copyState, emptyState } from "../kernel/state";
import { decodeLine, FORMAT_VERSION, type StoredCommit, versionOf } from "./line";
import type { Marker } from "./marker";

/** The state after some commit, and where that commit's line lies in the journal. */
export interface Cursor {
  readonly state: State;
  readonly hash: string;
  readonly lineStart: number;
  readonly lineEnd: number;
  /** Has taken in every byte before `lineEnd`. It is shared, so copy it before use. */
  readonly bytesRead: Hash;
}

export interface Visitor {
  /** Called with the state as it is before the event. */
  event?(state: State, event: Event, commit: Commit): void;
  commit?(commit: StoredCommit): void;
}

export function startCursor(): Cursor {
  return {
    state: emptyState(),
    hash: "",
    lineStart: 0,
    lineEnd: 0,
    bytesRead: createHash("sha256"),
  };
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
  for (let start = 0, end = 0; start < tail.length; start = end + 1) {
    const newline = tail.indexOf(0x0a, start);
    end = newline === -1 ? tail.length : newline;
    // Trimming drops the carriage returns and byte order mark that an editor may have added.
    const line = tail.toString("utf8", start, end).trim();
    if (line === "") continue;
    if (versionOf(line) > FORMAT_VERSION) throw newerFormat(versionOf(line));
    const commit = decodeLine(line);
    const { seq } = cursor.state;
    if (!commit || commit.seq <= seq) continue;
    if (commit.seq > seq + 1) throw damaged(`commit ${seq + 1} is missing or altered`);
    if (commit.prev !== cursor.hash)
      throw damaged(`commit ${commit.seq} does not follow commit ${seq}`);
    if (commit.seq === marker?.seq && commit.hash !== marker.hash) throw notAsAcknowledged(marker);
    const state = cursor === from ? copyState(from.state) : cursor.state;
    fold(state, commit, visitor);
    cursor = {
      ...from,
      state,
      hash: commit.hash,
      lineStart: from.lineEnd + start,
      lineEnd: from.lineEnd + end,
    };
  }
  const { seq } = cursor.state;
  if (marker && marker.seq > seq) throw damaged(`commit ${seq + 1} is missing or altered`);
  if (marker?.seq === seq && marker.hash !== cursor.hash) throw notAsAcknowledged(marker);
  if (cursor === from) return from;
  const followed = tail.subarray(0, cursor.lineEnd - from.lineEnd);
  return { ...cursor, bytesRead: from.bytesRead.copy().update(followed) };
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
  visitor.commit?.(commit);
}

function notAsAcknowledged({ seq }: Marker): Refusal {
  return damaged(`commit ${seq} is not the one that was acknowledged`);
}

function damaged(cause: string): Refusal {
  return new Refusal(
    "journal_damaged",
    `.loopx/journal.jsonl is damaged: ${cause}. Nothing will run or be written.`,
    "Undo the change to that file or restore a copy of it. To start afresh, move .loopx aside.",
  );
}

function newerFormat(version: number): Refusal {
  const message = `.loopx/journal.jsonl has format ${version}; this LoopX reads up to ${FORMAT_VERSION}.`;
  return new Refusal("newer_format", message, "Update LoopX.");
}
