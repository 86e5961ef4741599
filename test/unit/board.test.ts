import fc from "fast-check";
import { expect, test } from "vitest";
import { Past } from "../../src/extension/past";
import { diff, patched } from "../../src/extension/patch";
import { applyEvent } from "../../src/kernel/apply";
import { raiseDoubt } from "../../src/kernel/rules/doubts";
import { emptyState, getGoal, getTodo } from "../../src/kernel/state";
import { allTodos, boardView } from "../../src/kernel/views/board";
import { Chronicle } from "../../src/kernel/views/chronicle";
import { columnsOf, tally } from "../../src/kernel/views/columns";
import { costOf, digestOf } from "../../src/kernel/views/digest";
import { staleFiles } from "../../src/kernel/views/staleness";
import { trajectoryOf } from "../../src/kernel/views/trajectory";
import { Workspace } from "../../src/store/workspace";
import { scaleOf } from "../../webview/trajectory/scale";
import { Kernel } from "../support/kernel";
import { largeHistory } from "../support/large-history";
import { useProject } from "../support/project";
import { storeCommits } from "../support/stored-commits";

const HOUR = 3_600_000;
const sent = <T>(value: T): T => JSON.parse(JSON.stringify(value));

async function loaded(todos: number, turns: number) {
  const project = useProject({ git: "none" });
  const commits = largeHistory({ todos, turns, now: Date.now() });
  await storeCommits(project, commits);
  const workspace = new Workspace(project.root);
  const past = new Past(workspace);
  await past.load();
  past.catchUp();
  const context = workspace.context();
  return { project, commits, workspace, past, context, goal: getGoal(context.state, "api") };
}

test("a patch turns any screen into any other", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 1, 2, "a", true),
      fc.array(tie("value"), { maxLength: 4 }),
      fc.dictionary(fc.constantFrom("value", "keys", "items"), tie("value")),
    ),
  }));
  fc.assert(
    fc.property(value.map(sent), value.map(sent), (before, after) => {
      const patch = diff(before, after);
      expect(patch ? patched(before, sent(patch)) : before).toEqual(after);
      expect(diff(after, sent(after))).toBeNull();
    }),
    { numRuns: 2000 },
  );
});

test("a new card at the top of a full column is all that is sent", async () => {
  const { context, goal } = await loaded(200, 0);
  const todos = allTodos(boardView(context, goal));
  const columns = (shown: typeof todos) =>
    columnsOf(shown, { query: "", filter: "all", shown: {} }, () => false);
  const patch = JSON.stringify(diff(columns(todos.slice(1)), columns(todos)));
  expect(patch.match(/Port route \d+/g)).toEqual(["Port route 1"]);
});

test("a cancelled todo stands under Done, and is not counted as done", async () => {
  const { project, workspace, goal } = await loaded(3, 0);
  await project.ok("todo", "complete", "T1", "--evidence", "Ported");
  await project.ok("todo", "cancel", "T2");
  const todos = allTodos(boardView(workspace.context(), goal));
  const done = columnsOf(todos, { query: "", filter: "all", shown: {} }, () => false).at(-1);
  expect(done && tally(done.total, done.dropped)).toBe("1 · 1 dropped");
});

test("a history read in slices and then followed equals a replay, also after the journal is replaced", async () => {
  const { project, commits, workspace, past } = await loaded(300, 1000);
  await project.ok("todo", "add", "One more");
  past.catchUp();
  expect(past.chronicle.history).toEqual(workspace.history());

  const other = useProject({ git: "none" });
  await storeCommits(other, commits.slice(0, 5));
  await other.ok("backup-state", "../backup");
  await project.ok("restore-state", other.path("../backup"), "--force");
  past.catchUp();
  expect(past.isLoaded).toBe(false);
  await past.load();
  expect(past.chronicle.history).toEqual(workspace.history());
});

test("evidence is stale once a later turn has changed its files, unless git knows better", async () => {
  const { context, past } = await loaded(2001, 2001 * 4);
  const stale = (id: string, changes: object = {}, changed: string[] | null = null) =>
    staleFiles(
      context.state,
      { ...getTodo(context.state, id), ...changes },
      past.chronicle,
      () => changed,
    );
  const stage = { kind: "done", proof: { tree: "abc" } };
  expect([stale("T1"), stale("T2"), stale("T2001")]).toEqual([["src/routes/1.ts"], [], []]);
  expect(stale("T2000", { scope: ["src"] })).toEqual(["src/routes/1.ts"]);
  expect(stale("T2000", { scope: ["docs/**"] })).toEqual([]);
  expect(stale("T1", { stage }, ["README.md"])).toEqual([]);
});

test("a crowded lane is merged into marks that zoom in, and then every turn has its own", async () => {
  const { context, past, goal } = await loaded(300, 1000);
  const marksIn = (range: Parameters<typeof trajectoryOf>[3]) =>
    trajectoryOf(context, past.chronicle, goal, range).lanes.find(({ name }) => name === "codex")
      ?.marks ?? [];
  const merged = marksIn(null).find(({ id }) => id === null) ?? null;
  expect(marksIn(null).length).toBeLessThanOrEqual(121);
  expect(new Set(marksIn(merged).map(({ id }) => id?.[0]))).toEqual(new Set(["R"]));
});

test("the digest counts what ended since, and an unknown cost is never zero", async () => {
  const { context, past } = await loaded(10, 40);
  expect(
    digestOf(context.state, past.chronicle.history, "api", context.now - 2.1 * HOUR),
  ).toMatchObject({
    verified: 2,
    cost: { turns: 8, minutes: 80, usd: 4 },
  });
  const unpriced = [...past.chronicle.history.turns.values()].map((turn) => ({
    ...turn,
    usd: null,
  }));
  expect(costOf(unpriced)).toMatchObject({ usd: null, turns_with_unknown_usd: 40 });
});

test.each([
  [
    [99.9, 99.97],
    [99.9, 99.95, 100],
  ],
  [
    [1500, 1504],
    [1500, 1502, 1504],
  ],
  [
    [0, 1],
    [0, 1],
  ],
  [
    [-3, -3],
    [-3, -2],
  ],
])("a plot of %j has the axis %j", (values, ticks) => {
  expect(scaleOf(values).ticks).toEqual(ticks);
});

test("the digest names a doubt and a failed turn, and a plot counts the turns whose cost is unknown", () => {
  const kernel = Kernel.with(["One"]);
  kernel.turn([], { ending: "timed_out" });
  kernel.pass(HOUR);
  kernel.complete(true, { usd: 2 });
  kernel.loopx((draft) =>
    raiseDoubt(draft, "g", { code: "flaky", command: "test", todoIds: ["T1"] }),
  );
  const [state, chronicle] = [emptyState(), new Chronicle()];
  for (const commit of kernel.store.commits)
    for (const event of commit.events) {
      chronicle.record(state, event, commit);
      applyEvent(state, event, commit.at);
    }
  expect(digestOf(state, chronicle.history, "g", 0).highlights).toMatchObject([
    { kind: "doubt", id: "T1" },
    { text: "Turn R1 on T1 timed out" },
  ]);
  const { plots } = trajectoryOf(kernel.context, chronicle, kernel.goal, null);
  expect(plots.find(({ unit }) => unit === "usd")).toMatchObject({
    unknown_turns: 1,
    samples: [[kernel.now, 2]],
  });
});
