import {
  appendFileSync,
  closeSync,
  constants,
  existsSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  statSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { Commit } from "../kernel/events";
import type { State } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import type { History, HistoryScope } from "../kernel/views/history";
import { framed, ifExists, readRange, withFile } from "../machine/files";
import { unlessItFails } from "./best-effort";
import { type Cursor, followChain, startCursor, type Visitor } from "./chain";
import { EMPTY_DIGEST, extendDigest, matchesDigest, stampOf } from "./file-digest";
import { type Follow, HistoryIndex } from "./history-index";
import { ensureIgnored } from "./ignore-file";
import type { ChainLine } from "./line";
import { decodeLine, encodeLine, newNonce } from "./line";
import { type Marker, readMarker, removeMarker, writeMarker } from "./marker";
import { RollingBackup } from "./rolling-backup";
import { readSnapshot, type Snapshot, writeSnapshot } from "./snapshot";

const SNAPSHOT_EVERY_COMMITS = 50;
const SNAPSHOT_EVERY_BYTES = 256 * 1024;
/** A reader that had to replay more than this saves the snapshot, since no writer may come for days. */
const LONG_REPLAY_BYTES = 1024 * 1024;
const MAX_ATTEMPTS = 200;
const MAX_BACKOFF_MS = 200;

export type Proposal = Omit<Commit, "seq">;

/** The append-only truth of one workspace. It takes no lock: writers race, and losers retry. */
export class Journal {
  readonly path: string;
  readonly markerFolder: string;
  readonly snapshotPath: string;
  readonly backup: RollingBackup;
  readonly index: HistoryIndex;
  private latest: Snapshot | null = null;
  /** The file as it was when the bytes behind `latest` were last known to be unchanged. */
  private seen = { stamp: "", ino: 0n };
  /** The last snapshot that this process read or wrote. */
  private snapshot = startCursor();

  constructor(readonly folder: string) {
    this.path = join(folder, "journal.jsonl");
    this.markerFolder = join(folder, "head");
    this.snapshotPath = join(folder, "snapshot.json");
    // The ignore file of an older LoopX already covers names that start like the snapshot's.
    this.index = new HistoryIndex(`${this.snapshotPath}.history`);
    this.backup = new RollingBackup(dirname(folder));
  }

  /** A marker or a backup without a journal counts too: that is damage, not absence. */
  exists(): boolean {
    return (
      existsSync(this.path) ||
      readMarker(this.markerFolder) !== null ||
      this.backup.isOfThisFolder()
    );
  }

  create(): void {
    ensureIgnored(this.folder);
    // The marker folder comes last, because `append` takes it to mean that the ignore file exists.
    mkdirSync(this.markerFolder, { recursive: true });
    appendFileSync(this.path, "");
  }

  /** The result is never changed afterwards, and is the same object until the journal grows. */
  read(): State {
    const isFirst = this.latest === null;
    const head = this.catchUp({});
    if (isFirst && this.snapshot.lineEnd === 0 && head.lineEnd > LONG_REPLAY_BYTES)
      this.saveSnapshot(head);
    return head.state;
  }

  /** Reads every commit, whatever the snapshot holds. */
  replay(visitor: Visitor): State {
    return this.followToEnd(startCursor(), visitor).state;
  }

  readonly followToEnd: Follow = (from, visitor) =>
    this.reading((fd, marker) => readOn(fd, from, marker, visitor));

  history(scope: HistoryScope): History {
    this.catchUp({});
    return this.index.read(this.snapshot, this.followToEnd, scope);
  }

  /** The newest commit, as a place to `follow` from. */
  head(): Cursor {
    return this.catchUp({});
  }

  /**
   * Visits the events after `from`, in as many whole commits as fit `maxBytes`. Null, with none
   * visited, if that commit is no longer there.
   */
  follow(from: Cursor, event: NonNullable<Visitor["event"]>, maxBytes = Infinity): Cursor | null {
    return this.reading((fd, marker) => {
      if (!isAtItsOffset(fd, from)) return null;
      const end = from.lineEnd + maxBytes;
      if (fd === null || fstatSync(fd).size <= end) return readOn(fd, from, marker, { event });
      return followChain(from, readRange(fd, from.lineEnd, end), null, { event });
    });
  }

  /** Commits what `propose` makes of the latest state, asking again if another writer wins. */
  async commit(propose: (state: State) => Proposal): Promise<void> {
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt += 1) {
      const head = this.catchUp({});
      const { at, actor, events } = propose(head.state);
      if (events.length === 0) return;
      const commit = { seq: head.state.seq + 1, at, actor, events };
      if (this.append(commit, head.hash)) return;
      const backoffMs = Math.random() * Math.min(2 ** attempt, MAX_BACKOFF_MS);
      await new Promise((resolve) => setTimeout(resolve, backoffMs));
    }
    throw new Refusal("journal_busy", "Too many other writers kept winning.", "Try again.");
  }

  /** The chain without the lines of writers that lost. */
  lines(): ChainLine[] {
    const lines: ChainLine[] = [];
    this.replay({ commit: ({ seq, hash }, line) => lines.push({ seq, hash, line }) });
    return lines;
  }

  /** Refuses unless the lines extend the chain. Gives the text of those that it lacks. */
  rehearse(lines: readonly ChainLine[]): string {
    const head = this.catchUp({});
    const fresh = lines.filter(({ seq }) => seq > head.state.seq);
    const text = fresh.map(({ line }) => framed(line)).join("");
    followChain(head, Buffer.from(text), fresh.at(-1) ?? null, {});
    return text;
  }

  /** Appends commits that a team's server has ordered. Several processes may do so at once. */
  adopt(lines: readonly ChainLine[]): void {
    for (let text = this.rehearse(lines); text !== ""; text = this.rehearse(lines)) {
      const seq = (this.latest?.state.seq ?? 0) + 1;
      if (seq === 1 || !existsSync(this.markerFolder)) this.create();
      if (!this.write(text, seq)) continue;
      const head = this.catchUp({});
      this.acknowledge(head, { seq: head.state.seq, hash: head.hash, stamp: this.seen.stamp });
    }
  }

  /** Writes the marker, the snapshot and the backup afresh, from a reading of every commit. */
  renewCompanions(): void {
    const head = this.catchUp({}, { fromStart: true });
    const { seq } = head.state;
    if (seq === 0) return;
    this.create();
    writeMarker(this.markerFolder, { seq, hash: head.hash, stamp: this.seen.stamp });
    this.index.rebuild(this.followToEnd, { parts: [] });
    writeSnapshot(this.snapshotPath, head);
    unlessItFails(() => this.backUp(head));
  }

  private append(commit: Commit, prev: string): boolean {
    const nonce = newNonce();
    let failure: unknown;
    try {
      if (commit.seq === 1 || !existsSync(this.markerFolder)) this.create();
      if (!this.write(framed(encodeLine(commit, prev, nonce).line), commit.seq)) return false;
    } catch (error) {
      // The line may have landed all the same; only reading back can tell.
      failure = error;
    }
    // Known by its nonce, since a repair may have given it another hash meanwhile.
    const own: Marker[] = [];
    let head: Snapshot;
    try {
      head = this.catchUp({
        commit: (stored) => stored.nonce === nonce && own.push(stored),
      });
    } catch (error) {
      // The commit stands even if a later line, such as a seal, makes the read fail.
      if (own.length > 0) return true;
      throw error;
    }
    const [won] = own;
    if (!won && failure) throw failure;
    if (won) this.acknowledge(head, { seq: won.seq, hash: won.hash, stamp: this.seen.stamp });
    return won !== undefined;
  }

  /** Writes nothing if the file is no longer as it was read, as after a rival's commit or a restore. */
  private write(text: string, seq: number): boolean {
    return withFile(this.path, constants.O_WRONLY | constants.O_APPEND, (fd) => {
      const before = fstatSync(fd, { bigint: true });
      const isFirst = seq === 1 && before.size === 0n;
      if (!isFirst && stampOf(before) !== this.seen.stamp) return false;
      appendFileSync(fd, text);
      const after = fstatSync(fd, { bigint: true });
      if (Number(after.size - before.size) === Buffer.byteLength(text))
        this.seen = { stamp: stampOf(after), ino: after.ino };
      fsyncSync(fd);
      return true;
    });
  }

  private acknowledge(head: Snapshot, marker: Marker): void {
    unlessItFails(() => {
      writeMarker(this.markerFolder, marker);
      // In a journal that has just been restored, this marker would read as damage.
      if (statSync(this.path, { bigint: true }).ino !== this.seen.ino)
        removeMarker(this.markerFolder, marker);
    });
    unlessItFails(() => this.backUp(head));
    const snapshotDue =
      head.state.seq - this.snapshot.state.seq >= SNAPSHOT_EVERY_COMMITS ||
      head.lineEnd - this.snapshot.lineEnd >= SNAPSHOT_EVERY_BYTES;
    if (!snapshotDue) return;
    // The index first, since a reader can go on from an index that is ahead of the snapshot.
    unlessItFails(() => this.index.extend(this.snapshot, this.followToEnd));
    this.saveSnapshot(head);
  }

  private saveSnapshot(head: Snapshot): void {
    this.snapshot = head;
    unlessItFails(() => writeSnapshot(this.snapshotPath, head));
  }

  private backUp({ lineEnd }: Cursor): void {
    if (this.backup.extend(this.path, lineEnd)) return;
    // This throws on damage behind the snapshot, which must not take a good backup's place.
    this.replay({});
    this.backup.setAside();
    this.backup.extend(this.path, lineEnd);
  }

  private catchUp(visitor: Visitor, { fromStart = false } = {}): Snapshot {
    this.latest = this.reading((fd, marker) => {
      const blank = { ...startCursor(), digest: EMPTY_DIGEST };
      if (fd === null) return { ...blank, ...readOn(fd, blank, marker, visitor) };
      const stat = fstatSync(fd, { bigint: true });
      const stamp = stampOf(stat);
      // A writer that is looking for its own line must not skip it by way of a newer snapshot.
      const known = fromStart ? null : this.resumable(fd, stamp, marker, !visitor.commit);
      if (!known) this.snapshot = blank;
      const start = known ?? blank;
      const tail = readRange(fd, start.lineEnd, Number(stat.size));
      const cursor = followChain(start, tail, marker, visitor);
      this.seen = { stamp, ino: stat.ino };
      return { ...cursor, digest: extendDigest(fd, start.digest, cursor.lineEnd) };
    });
    return this.latest;
  }

  /** The newest cached state that was made from bytes which are still in the file. */
  private resumable(
    fd: number,
    stamp: string,
    marker: Marker | null,
    maySkip: boolean,
  ): Snapshot | null {
    if (this.latest && stamp === this.seen.stamp) return this.latest;
    // The whole history is hashed, unless the marker shows that the file is as its last writer left it.
    const holds = (snapshot: Snapshot): boolean =>
      isAtItsOffset(fd, snapshot) &&
      (stamp === marker?.stamp || matchesDigest(fd, snapshot.digest));
    if (this.latest && holds(this.latest)) return this.latest;
    const snapshot = maySkip ? readSnapshot(this.snapshotPath) : null;
    if (!snapshot || !holds(snapshot)) return null;
    this.snapshot = snapshot;
    return snapshot;
  }

  private reading<T extends Cursor | null>(
    read: (fd: number | null, marker: Marker | null) => T,
  ): T {
    // These come first: read later, they could tell of a commit newer than the bytes in hand.
    const marker = readMarker(this.markerFolder);
    const hadCommits = marker === null && this.backup.isOfThisFolder();
    const fd = ifExists(() => openSync(this.path, "r"));
    try {
      const cursor = read(fd, marker);
      if (hadCommits && cursor?.state.seq === 0) throw removed();
      return cursor;
    } finally {
      if (fd !== null) closeSync(fd);
    }
  }
}

function readOn(fd: number | null, from: Cursor, marker: Marker | null, visitor: Visitor): Cursor {
  const tail = fd === null ? Buffer.alloc(0) : readRange(fd, from.lineEnd, fstatSync(fd).size);
  return followChain(from, tail, marker, visitor);
}

function isAtItsOffset(fd: number | null, { hash, lineStart, lineEnd }: Cursor): boolean {
  if (lineEnd === 0 || fd === null) return lineEnd === 0;
  return decodeLine(readRange(fd, lineStart, lineEnd).toString().trim())?.hash === hash;
}

function removed(): Refusal {
  return new Refusal(
    "journal_damaged",
    ".loopx/ was removed, as `git clean -xfd` does, but this machine has a backup of it.",
    "Bring it back with `loopx restore-state`, or start afresh with `loopx connect --fresh`.",
    { removed: true },
  );
}
