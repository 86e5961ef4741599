import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { addGoal, addTodo, allowCommand } from "../../src/kernel/operations";
import { OWNER } from "../../src/kernel/state";
import { readSnapshot } from "../../src/store/snapshot";
import { Workspace } from "../../src/store/workspace";

let root: string;
let workspace: Workspace;

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), "loopx-store-"));
  vi.stubEnv("LOOPX_STATE_DIR", join(root, "state"));
  workspace = new Workspace(root);
  await workspace.commit(OWNER, addGoal.ruleFor({ objective: "Move the API to v2" }));
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

const add = (text: string, to = workspace) => to.commit(OWNER, addTodo.ruleFor({ text }));
const textsIn = (of: Workspace) => [...of.context().state.todos.values()].map(({ text }) => text);

/** Commits the rule, with a rival's commit landing between its first decision and its write. */
async function commitAfterLosing<Result>(rule: Parameters<typeof workspace.commit<Result>>[1]) {
  let rival: Promise<unknown> | undefined;
  const result = await workspace.commit(OWNER, (draft) => {
    rival ??= add("Rival", new Workspace(root));
    return rule(draft);
  });
  await rival;
  return result;
}

test("a writer that loses decides again on the winner's state", async () => {
  expect(await commitAfterLosing(addTodo.ruleFor({ text: "Loser" }))).toMatchObject({
    todo_id: "T2",
  });
  expect(textsIn(new Workspace(root))).toEqual(["Rival", "Loser"]);
});

test("a writer that loses is not misled by the allowance that it recorded", async () => {
  await workspace.commit(OWNER, allowCommand.ruleFor({ command: "npm test" }));
  await commitAfterLosing(allowCommand.ruleFor({ command: "npm test", remove: true }));
  expect(workspace.context().machine.isAllowed("npm test")).toBe(false);
  expect(workspace.history().entries.at(-1)?.text).toBe("Revoked: npm test");
});

test("a long-lived reader notices an edit to a line that it has already read", async () => {
  await add("Port");
  const { path } = workspace.journal;
  const intact = readFileSync(path, "utf8");
  writeFileSync(path, intact.replace("to v2", "to v3"));
  // Some file systems' clocks are too coarse to tell two writes this close apart.
  utimesSync(path, 0, 0);
  expect(() => workspace.context()).toThrow("commit 1 is missing or altered");
  writeFileSync(path, intact);
  expect(textsIn(workspace)).toEqual(["Port"]);
});

test("a snapshot gives the state that a full replay does, and spares that replay", async () => {
  for (let n = 0; n < 60; n += 1) await add(`Todo ${n}`);
  const { journal } = new Workspace(root);
  const parse = vi.spyOn(JSON, "parse");
  const state = journal.read();
  const parsed = parse.mock.calls.length;
  parse.mockRestore();
  expect(parsed).toBeLessThan(20);
  expect(state).toEqual(journal.replay({}));
});

test("a reader of a long journal with no snapshot leaves one for the next", async () => {
  await workspace.commit(OWNER, (draft) => {
    for (let n = 0; n < 300; n += 1) addTodo.ruleFor({ text: "Long ".repeat(700) })(draft);
  });
  const { snapshotPath } = workspace.journal;
  rmSync(snapshotPath);
  const state = new Workspace(root).journal.read();
  expect(readSnapshot(snapshotPath)?.state).toEqual(state);
});

test("a snapshot that cannot be written fails no commit, and leaves no litter", async () => {
  mkdirSync(join(root, ".loopx", "snapshot.json"));
  for (let n = 0; n < 55; n += 1) await add(`Todo ${n}`);
  expect(textsIn(new Workspace(root))).toHaveLength(55);
  expect(readdirSync(join(root, ".loopx")).sort()).toEqual([
    ".gitignore",
    "head",
    "journal.jsonl",
    "snapshot.json",
    "snapshot.json.history",
  ]);
});
