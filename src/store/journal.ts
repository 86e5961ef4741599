import { appendFileSync, closeSync, existsSync, fstatSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Commit } from "../kernel/events";
import type { State } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import { type Cursor, followChain, startCursor, type Visitor } from "./chain";
import { appendLine, ifExists, readRange, replaceFile } from "./files";
import { decodeLine, encodeLine } from "./line";
import { readMarker, writeMarker } from "./marker";
import { readSnapshot, writeSnapshot } from "./snapshot";

const SNAPSHOT_EVERY_COMMITS = 50;
const SNAPSHOT_EVERY_BYTES = 256 * 1024;
const MAX_ATTEMPTS = 200;
const MAX_BACKOFF_MS = 200;

export type Proposal = Omit<Commit, "seq">;

/** The append-only truth of one workspace. It takes no lock: writers race, and losers retry. */
export class Journal {
  readonly path: string;
  private readonly markerFolder: string;
  private readonly snapshotPath: string;
  private cursor: Cursor | null = null;
  private seen = { size: -1, mtimeMs: 0 };
  private snapshotAt = { seq: 0, lineEnd: 0 };

  constructor(readonly folder: string) {
    this.path = join(folder, "journal.jsonl");
    this.markerFolder = join(folder, "head");
    this.snapshotPath = join(folder, "snapshot.json");
  }

  /** Markers without a journal count too: that is a damaged workspace, not an absent one. */
  exists(): boolean {
    return existsSync(this.path) || readMarker(this.markerFolder) !== null;
  }

  create(): void {
    const ignore = join(this.folder, ".gitignore");
    if (!existsSync(ignore)) replaceFile(ignore, "*\n");
    // After the ignore file, because this folder is the sign that both are there.
    mkdirSync(this.markerFolder, { recursive: true });
    appendFileSync(this.path, "");
  }

  /** The result is never changed afterwards, and is the same object until the journal grows. */
  read(): State {
    return this.catchUp({}).state;
  }

  /** Reads every commit, whatever the snapshot holds. */
  replay(visitor: Visitor): State {
    return this.readFrom(() => startCursor(), visitor).state;
  }

  /** The newest commit, as a place to `follow` from. */
  head(): Cursor {
    return this.catchUp({});
  }

  /** Visits the events after `from`. Null, with none visited, if that commit is no longer there. */
  follow(from: Cursor, visit: NonNullable<Visitor["event"]>): Cursor | null {
    let holds = from.lineEnd === 0;
    const startAt = (fd: number): Cursor => {
      holds = isAtItsOffset(fd, from);
      return holds ? from : startCursor();
    };
    const cursor = this.readFrom(startAt, { event: (...seen) => holds && visit(...seen) });
    return holds ? cursor : null;
  }

  /** Commits what `propose` makes of the latest state, asking again if another writer wins. */
  async commit(propose: (state: State) => Proposal): Promise<void> {
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt += 1) {
      const head = this.catchUp({});
      const proposal = propose(head.state);
      if (proposal.events.length === 0) return;
      if (this.append({ ...proposal, seq: head.state.seq + 1 }, head.hash)) return;
      await sleep(Math.random() * Math.min(2 ** attempt, MAX_BACKOFF_MS));
    }
    throw new Refusal("journal_busy", "Too many other writers kept winning.", "Try again.");
  }

  private append(commit: Commit, prev: string): boolean {
    const { line, hash } = encodeLine(commit, prev);
    let failure: unknown;
    try {
      if (!existsSync(this.markerFolder)) this.create();
      appendLine(this.path, line);
    } catch (error) {
      // The line may have landed all the same; only reading back can tell.
      failure = error;
    }
    let won = false;
    const head = this.catchUp({
      commit(stored) {
        won ||= stored.hash === hash;
      },
    });
    if (!won && failure) throw failure;
    if (won) this.acknowledge(head, commit.seq, hash);
    return won;
  }

  private acknowledge(head: Cursor, seq: number, hash: string): void {
    const snapshotDue =
      head.state.seq - this.snapshotAt.seq >= SNAPSHOT_EVERY_COMMITS ||
      head.lineEnd - this.snapshotAt.lineEnd >= SNAPSHOT_EVERY_BYTES;
    try {
      writeMarker(this.markerFolder, { seq, hash });
      if (!snapshotDue) return;
      writeSnapshot(this.snapshotPath, head);
      this.snapshotAt = { seq: head.state.seq, lineEnd: head.lineEnd };
    } catch {
      // The commit is synced and visible, so reporting a failure would invite a duplicate.
    }
  }

  private catchUp(visitor: Visitor): Cursor {
    this.cursor = this.readFrom((fd, stat) => {
      const editedInPlace = stat.size === this.seen.size && stat.mtimeMs !== this.seen.mtimeMs;
      this.seen = stat;
      if (this.cursor && !editedInPlace && isAtItsOffset(fd, this.cursor)) return this.cursor;
      this.cursor = null;
      // A writer that is looking for its own line must not skip it by way of a newer snapshot.
      const snapshot = visitor.commit ? null : readSnapshot(this.snapshotPath, fd);
      const start = snapshot ?? startCursor();
      this.snapshotAt = { seq: start.state.seq, lineEnd: start.lineEnd };
      return start;
    }, visitor);
    return this.cursor;
  }

  private readFrom(
    startAt: (fd: number, stat: { size: number; mtimeMs: number }) => Cursor,
    visitor: Visitor,
  ): Cursor {
    // The marker comes first: read later, it could name a commit newer than the bytes in hand.
    const marker = readMarker(this.markerFolder);
    const fd = ifExists(() => openSync(this.path, "r"));
    if (fd === null) return followChain(startCursor(), Buffer.alloc(0), marker, visitor);
    try {
      const stat = fstatSync(fd);
      const start = startAt(fd, stat);
      return followChain(start, readRange(fd, start.lineEnd, stat.size), marker, visitor);
    } finally {
      closeSync(fd);
    }
  }
}

function isAtItsOffset(fd: number, { hash, lineStart, lineEnd }: Cursor): boolean {
  return (
    lineEnd === 0 || decodeLine(readRange(fd, lineStart, lineEnd).toString().trim())?.hash === hash
  );
}
