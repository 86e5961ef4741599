import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { Context, State } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import { isGone } from "../kernel/rules/recovery";
import { count, listSome } from "../kernel/text";
import { autopilotStatus } from "../kernel/views/goal";
import { History } from "../kernel/views/history";
import { type Cursor, followChain, startCursor } from "../store/chain";
import type { Journal } from "../store/journal";
import { readMarker } from "../store/marker";
import { bytesOf, salvageOf } from "../store/replace-journal";
import { readSnapshot } from "../store/snapshot";
import { type Finding, fine, problem, repairable, warning } from "./finding";

/** Reads every commit, and so finds damage that the snapshot spares other commands from seeing. */
export function checkStore(journal: Journal): Finding[] {
  // These are read before the journal. Read after it, they could hold a commit that it did not.
  const snapshot = readSnapshot(journal.snapshotPath);
  const backup = headOfBackup(journal);
  const marker = readMarker(journal.markerFolder);
  const hashes = [""];
  let atSnapshot: unknown;
  const replayed = new History();
  let state: State;
  try {
    state = journal.replay({
      event: (...seen) => replayed.record(...seen),
      commit({ seq, hash }, _line, after) {
        hashes.push(hash);
        if (seq === snapshot?.state.seq) atSnapshot = asData(after);
      },
    });
  } catch (error) {
    return [explainFailure(journal, Refusal.from(error))];
  }
  const snapshotAgrees = snapshot && isDeepStrictEqual(asData(snapshot.state), atSnapshot);
  return [
    state.seq > 0 && !marker
      ? repairable("journal", "No marker names the last acknowledged commit.", "writes one.")
      : fine("journal", `${count(state.seq, "commit")}, all intact.`),
    snapshotAgrees ? checkIndex(journal, snapshot, replayed, state.seq) : checkUnusable(journal),
    checkBackup(journal, backup, hashes, marker?.seq ?? 0),
  ];
}

function checkUnusable({ snapshotPath }: Journal): Finding {
  return existsSync(snapshotPath)
    ? repairable("snapshot", "It is unreadable, or disagrees with the journal.", "renews it.")
    : fine("snapshot", "There is none yet.");
}

/** An index that cannot be used is no fault, since the next reader makes it again. */
function checkIndex(journal: Journal, snapshot: Cursor, replayed: History, seq: number): Finding {
  const indexed = journal.index.lookUp(snapshot, journal.followToEnd, {});
  // A commit since the replay would be in one and not the other.
  const isComparable = indexed && journal.read().seq === seq;
  return !isComparable || isSameHistory(indexed, replayed)
    ? fine("snapshot", "It agrees with the journal.")
    : repairable("snapshot", "Its index of the history disagrees with the journal.", "renews it.");
}

/** Record by record, since copies of a year's whole history would take a gigabyte. */
function isSameHistory(one: History, other: History): boolean {
  return (Object.keys(one) as (keyof History)[]).every((part) => {
    const recordsIn = (history: History): object[] => [...(history[part] as Iterable<object>)];
    const [ones, others] = [recordsIn(one), recordsIn(other)];
    const isSame = (record: object, at: number): boolean =>
      isDeepStrictEqual(asData(record), asData(others[at] ?? {}));
    return ones.length === others.length && ones.every(isSame);
  });
}

/** As it would be stored, where a key that is undefined is absent. */
function asData(record: object): unknown {
  return JSON.parse(
    JSON.stringify(record, (_key, value) => (value instanceof Map ? [...value] : value)),
  );
}

function explainFailure(journal: Journal, { code, message, next, facts }: Refusal): Finding {
  if (code !== "journal_damaged") return problem(code, warning("journal", message, next));
  if ("removed" in facts)
    return problem(code, { ...warning("journal", message, next), repairable: true });
  const { recovered, lost } = salvageOf(journal);
  const effect =
    lost.length === 0
      ? `recovers all ${count(recovered, "commit")}`
      : `recovers ${count(recovered, "commit")}, but not commit ${listSome(lost.map(String))},`;
  return problem(code, repairable("journal", message, `${effect} and keeps the damaged file.`));
}

/** Null if it is damaged. */
export function headOfBackup({ backup }: Journal): { seq: number; hash: string } | null {
  try {
    const bytes = bytesOf(backup.path);
    const { state, hash, lineEnd } = followChain(startCursor(), bytes, null, {});
    // An unreadable line that ends in a newline is damage. Without one, it is still being written.
    return /\S\s*\n/.test(bytes.toString("utf8", lineEnd)) ? null : { seq: state.seq, hash };
  } catch {
    return null;
  }
}

function checkBackup(
  { backup }: Journal,
  head: ReturnType<typeof headOfBackup>,
  hashes: readonly string[],
  acknowledged: number,
): Finding {
  const renews = "writes a new one, and keeps this one beside it.";
  if (!head) return repairable("backup", `${backup.path} is damaged or unreadable.`, renews);
  if (hashes[head.seq] !== head.hash) {
    const message = `${backup.path} has commits that the journal has not. Was .loopx/ replaced by an older copy?`;
    const remedy =
      "`loopx restore-state --force` goes back to the backup. The next write sets it aside.";
    return warning("backup", message, remedy);
  }
  if (head.seq >= acknowledged)
    return fine("backup", `${count(head.seq, "commit")} in ${backup.path}`);
  const message = `The rolling backup lacks the last ${count(acknowledged - head.seq, "commit")}.`;
  return repairable("backup", message, `brings it up to date, if ${backup.folder} can be written.`);
}

export function checkTurns(context: Context): Finding[] {
  const { turns, probes } = context.state;
  const lost = [
    ...[...turns.values()].filter((turn) => isGone(context, turn)).map(({ id }) => `turn ${id}`),
    ...[...probes.values()]
      .filter((probe) => isGone(context, probe))
      .map(({ subject }) => `the probe of ${subject}`),
  ];
  const effect = "records that as lost. Changed files stay as they are.";
  const holders =
    lost.length > 0
      ? repairable("turns", `Nothing holds ${listSome(lost)} any more.`, effect)
      : fine("turns", `${count(turns.size, "turn")} running, none lost.`);
  if (autopilotStatus(context) !== "interrupted") return [holders];
  const remedy = "Start it again with `loopx run --loop`, or dismiss it with `loopx stop`.";
  return [holders, warning("turns", "Autopilot's process ended without being stopped.", remedy)];
}
