import {
  appendFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { checkStore } from "../../src/doctor/state-checks";
import type { Commit } from "../../src/kernel/events";
import { History, type HistoryScope } from "../../src/kernel/views/history";
import { readChecked, writeChecked } from "../../src/store/checked-file";
import { HistoryIndex } from "../../src/store/history-index";
import { Journal } from "../../src/store/journal";
import { simulate } from "../simulation/simulate";

let scratch: string;
let commits: Commit[];

beforeAll(async () => {
  scratch = mkdtempSync(join(tmpdir(), "loopx-index-"));
  vi.stubEnv("LOOPX_STATE_DIR", join(scratch, "state"));
  commits = (await simulate({ seed: 1, hours: 60 })).commits.slice(0, 330);
});

afterAll(() => {
  vi.unstubAllEnvs();
  rmSync(scratch, { recursive: true });
});

/** With segments so small that a short history has many. */
function open(folder: string): Journal {
  const journal = new Journal(folder);
  return Object.assign(journal, { index: new HistoryIndex(journal.index.folder, 8000) });
}

/** One writer lives on, as autopilot does, and the others make one commit each. */
async function written(): Promise<string> {
  const folder = join(mkdtempSync(join(scratch, "project-")), ".loopx");
  const lasting = open(folder);
  for (const commit of commits)
    await (commit.seq % 3 ? lasting : open(folder)).commit(() => commit);
  return folder;
}

function replayed(folder: string): History {
  const history = new History();
  open(folder).replay({ event: (...seen) => history.record(...seen) });
  return history;
}

function filesOf(folder: string, kind: string): string[] {
  const index = open(folder).index.folder;
  return readdirSync(index).flatMap((name) => (name.endsWith(kind) ? join(index, name) : []));
}

/** Fails if the answer needed a replay. */
function lookUp(folder: string, scope: HistoryScope): History {
  const journal = open(folder);
  const rebuild = vi.spyOn(journal.index, "rebuild");
  const history = journal.history(scope);
  expect(rebuild).not.toHaveBeenCalled();
  return history;
}

test("writers keep it level, and each scope gives its share of a full replay", async () => {
  const folder = await written();
  const whole = replayed(folder);
  expect(filesOf(folder, ".segment").length).toBeGreaterThan(5);
  expect(filesOf(folder, ".catalogue")).toHaveLength(1);
  expect(lookUp(folder, {})).toEqual(whole);
  const turns = [...whole.turns.values()];
  const { goals, todos } = open(folder).read();
  for (const { id } of todos) {
    const found = lookUp(folder, { about: [id] });
    expect([...found.turns.values()]).toEqual(turns.filter(({ todo_id }) => todo_id === id));
    expect(found.evidence).toEqual(whole.evidence.filter(({ todo_id }) => todo_id === id));
  }
  for (const [id, gate] of whole.gates)
    expect([...lookUp(folder, { about: [id] }).gates.values()]).toEqual([gate]);
  for (const goalId of goals.keys()) {
    const entries = whole.entries.filter(({ goal_id }) => goal_id === goalId);
    expect(lookUp(folder, { goalId }).entries).toEqual(entries);
    const latest = lookUp(folder, { goalId, parts: ["entries"], latest: 30 });
    expect(latest.entries.slice(-30)).toEqual(entries.slice(-30));
  }
  const since = commits[200].at;
  expect(lookUp(folder, { since }).entries).toEqual(
    whole.entries.filter(({ at }) => Date.parse(at) >= since),
  );
  expect(lookUp(folder, { latest: 5 }).entries.length).toBeLessThan(whole.entries.length / 2);
});

test("a revert reaches whoever asks about the turn's todo", async () => {
  const folder = await written();
  const {
    turn_id: turnId,
    goal_id: goalId,
    todo_id,
  } = [...replayed(folder).turns.values()].find((turn) => turn.todo_id && !turn.reverted);
  const events = [{ type: "turn_reverted", goalId, turnId }] as const;
  await open(folder).commit(() => ({ at: Date.now(), actor: "owner", events }));
  expect(lookUp(folder, { about: [todo_id] }).turns.get(turnId).reverted).toBe(true);
});

test("an index that is lost, altered or another journal's is made again", async () => {
  const [folder, other] = [await written(), await written()];
  const whole = replayed(folder);
  const index = open(folder).index.folder;
  const harms = [
    () => rmSync(index, { recursive: true }),
    () => rmSync(filesOf(folder, ".segment")[2]),
    () => writeFileSync(filesOf(folder, ".segment")[2], "[]"),
    () => appendFileSync(filesOf(folder, ".catalogue")[0], " "),
    () => {
      rmSync(index, { recursive: true });
      renameSync(open(other).index.folder, index);
    },
  ];
  for (const harm of harms) {
    harm();
    const journal = open(folder);
    const rebuild = vi.spyOn(journal.index, "rebuild");
    expect(journal.history({})).toEqual(whole);
    expect(rebuild).toHaveBeenCalledOnce();
    expect(lookUp(folder, {})).toEqual(whole);
  }
});

test("doctor finds an index that is intact but wrong", async () => {
  const folder = await written();
  const finding = () => checkStore(open(folder)).find(({ check }) => check === "snapshot");
  expect(finding().repairable).toBe(false);
  const [path] = filesOf(folder, ".catalogue");
  const [layout] = readFileSync(path, "utf8").split(" ");
  const catalogue = readChecked<{ segments: [] }>(path, layout);
  writeChecked(path, layout, { ...catalogue, segments: catalogue.segments.slice(1) });
  expect(finding().repairable).toBe(true);
  open(folder).renewCompanions();
  expect(finding().repairable).toBe(false);
});
