import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  COMPLETE,
  linesOf,
  makeDirty,
  outcomes,
  ownersState,
  useRepository,
  waitFor,
} from "./support";

const BRANCH = ["--branch", "head"];
const subjects = (git: (...args: string[]) => string) =>
  git("log", "--format=%s", "main..loopx/ship").split("\n");

test("each finished todo is a commit on the goal's branch, and the owner merges it at a gate", async () => {
  const project = await useRepository({
    files: { ".gitignore": "deps/\n" },
    goal: [...BRANCH, "--setup", "mkdir deps", "--accept-command", "test -d deps && test -f b.txt"],
    todos: [["Add a", "--check", "test -f a.txt"], ["Add b"]],
  });
  makeDirty(project);
  const before = ownersState(project);
  expect(project.worktree.startsWith(project.root)).toBe(false);
  await project.turn("echo a > a.txt");
  expect((await project.shell({ cwd: project.worktree }).ok("todo", "list")).todos).toHaveLength(2);
  await project.turn("echo b > b.txt");
  expect(ownersState(project)).toEqual(before);
  expect(subjects(project.git)).toEqual(["Add b", "Add a"]);
  expect(project.read(".loopx/journal.jsonl")).not.toContain(project.env.HOME);
  expect(await project.goal()).toMatchObject({ status: "done", gates: [{ kind: "merge" }] });
  expect((await project.ok("gate", "diff", "G1")).files).toHaveLength(2);

  project.git("switch", "--quiet", "--create", "elsewhere");
  expect((await project.json("gate", "approve")).error).toContain("is on elsewhere, not main");
  project.git("switch", "--quiet", "main");
  await project.ok("gate", "approve");
  expect([project.read("b.txt"), project.read("README.md")]).toEqual(["b\n", "unstaged\n"]);
  expect([existsSync(project.worktree), await project.gates()]).toEqual([false, []]);
});

test("a branch can start from the uncommitted changes, and never takes a name that is in use", async () => {
  const project = await useRepository();
  makeDirty(project);
  project.git("branch", "loopx/ship");
  const before = ownersState(project);
  const { branch, folder } = await project.ok("goal", "branch", "--from", "uncommitted");
  expect([branch, project.read(join(folder, "untracked.txt"))]).toEqual([
    "loopx/ship-2",
    "untracked\n",
  ]);
  expect(ownersState(project)).toEqual(before);
  expect(await project.json("goal", "branch")).toMatchObject({ error_code: "has_branch" });
});

test("a revert on the branch is a commit, and the owner's own completion is committed too", async () => {
  const project = await useRepository({
    goal: BRANCH,
    todos: [["Add a", "--check", "test -f a.txt"]],
  });
  await project.turn("echo bad > a.txt");
  await project.ok("turn", "revert", "R1", "--yes");
  expect((await project.ok("todo", "claim", "T1")).message).toContain(project.worktree);
  project.write(join(project.worktree, "a.txt"), "good\n");
  expect(await project.ok("todo", "complete", "T1", "--evidence", "By hand")).toMatchObject({
    status: "done",
  });
  expect(subjects(project.git)).toEqual(["Add a", "Revert turn R1", "Add a"]);
});

test("a failing set-up pauses the goal with its output, and no agent starts", async () => {
  // Like npm, it gives the cause first and then its usage.
  const setUp = "echo no network | tr n N; seq 400; false";
  const project = await useRepository({ goal: ["--setup", setUp] });
  expect((await project.ok("goal", "branch", "--from", "head")).message).toContain("is paused");
  await project.ok("goal", "resume");
  expect(await project.turn(`touch ${project.path("../ran")}`)).toMatchObject({
    outcome: "failed",
  });
  expect(await project.goal()).toMatchObject({
    status: "paused",
    alerts: [{ text: expect.stringMatching(/No Network.*400/s) }],
    quota: { spent_turns: 0 },
  });
  expect(project.read("../ran")).toBeNull();
  await project.ok("goal", "edit", "--no-setup");
  await project.ok("goal", "resume");
  expect((await project.goal()).alerts).toEqual([]);
  expect(await project.turn("echo a > a.txt")).toMatchObject({ outcome: "completed" });
});

test("a worktree that has vanished comes back with its unfinished work", async () => {
  const project = await useRepository({ goal: BRANCH });
  await project.ok("run", "--command", "echo half > a.txt");
  rmSync(project.worktree, { recursive: true });
  await project.turn("echo whole >> a.txt");
  expect(project.git("show", "loopx/ship:a.txt")).toBe("half\nwhole");
  expect((await project.goal()).alerts).toMatchObject([
    { text: expect.stringContaining("vanished") },
  ]);
});

test("a todo whose worktree vanishes during its turn is not done", async () => {
  const project = await useRepository({ goal: BRANCH });
  await project.json("run", "--command", `echo a > a.txt; ${COMPLETE}; rm -rf "$PWD"`);
  expect(await project.todo("T1")).toMatchObject({ status: "open", column: "ready" });
  await project.turn("echo a > a.txt");
  expect(await outcomes(project)).toEqual(["failed", "completed"]);
});

test("a moved project goes on from its branch", async () => {
  const project = await useRepository({ goal: BRANCH });
  await project.ok("run", "--command", "echo half > a.txt");
  renameSync(project.root, project.path("../moved"));
  const moved = project.shell({ cwd: "../moved" });
  await moved.ok("run", "--command", `echo whole >> a.txt; ${COMPLETE}`);
  expect((await moved.ok("goal", "diff")).patch).toContain("+half\n+whole");
});

test("an agent's push runs once, on approval, and its todo waits for it", async () => {
  const project = await useRepository({ goal: BRANCH, todos: [["Fix"], ["Ship"]] });
  const remote = project.path("../remote.git");
  project.git("init", "--quiet", "--bare", remote);
  await project.turn("echo a > a.txt");
  const action = `git push ${remote} HEAD`;
  await project.ok("run", "--command", `loopx gate open "Push?" --action "${action}" --blocks T2`);
  expect(await project.gates()).toMatchObject([{ kind: "action", action }]);
  expect(project.git("ls-remote", remote)).toBe("");
  await project.ok("gate", "approve");
  expect(project.git("ls-remote", remote)).toContain(project.git("rev-parse", "loopx/ship"));
  expect((await project.loopx("review-packet")).stdout).toMatch(
    /verified\): Action G1 passed.*new branch/s,
  );
  expect((await project.ok("allow")).allowed).toEqual([]);
});

test("an action that fails, is cut off or is rejected never runs again by itself", async () => {
  const project = await useRepository();
  const action = `echo ran >> ../runs; test -e ../online && ${waitFor("../never")}; false`;
  await project.ok("gate", "open", "Deploy?", "--action", action, "--blocks", "T1");
  const approvals = await Promise.all([1, 2, 3].map(() => project.json("gate", "approve", "G1")));
  expect(approvals.map(({ error_code }) => error_code).sort()).toEqual([
    "action_failed",
    "gate_closed",
    "gate_closed",
  ]);

  project.write("../online", "");
  const approving = project.start("gate", "approve", "G2");
  await expect.poll(() => linesOf(project, "../runs")).toHaveLength(2);
  approving.child.kill("SIGKILL");
  await approving.result;
  expect(await project.ok("tick")).toMatchObject({ decision: "ask", gate_id: "G3" });
  expect((await project.gates())[0].details[0]).toContain("may or may not have taken effect");
  await project.ok("gate", "reject", "G3");
  await project.ok("tick");
  expect(linesOf(project, "../runs")).toHaveLength(2);
});

test("an approval does not travel with a copy of the project", async () => {
  const project = await useRepository();
  await project.ok("gate", "open", "Deploy?", "--action", "touch deployed");
  const run = project.start("run", "--command", `touch ../started; ${waitFor("../never")}`);
  await expect.poll(() => project.read("../started")).toBe("");
  expect((await project.ok("gate", "approve")).message).toContain("once the working tree is free");
  run.child.kill("SIGKILL");
  await run.result;
  renameSync(project.root, project.path("../copy"));
  const copy = project.shell({ cwd: "../copy" });
  await copy.ok("tick");
  expect((await copy.ok("gate", "list")).gates[0].details[0]).toContain("another copy");
  expect(project.read("../copy/deployed")).toBeNull();
});
