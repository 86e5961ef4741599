import { expect, test } from "vitest";
import { BRANCH, COMPLETE, linesOf, outcomes, useRepository } from "./support";

const UNTIL_IDLE = ["run", "--loop", "--until-idle", "--command"];
const has = (word: string) => ["--check", `grep -q ${word} words`];

test("a todo that later work has undone is opened again, and is told why", async () => {
  const project = await useRepository({
    todos: [
      ["A", ...has("a")],
      ["B", ...has("b")],
    ],
  });
  await project.turn("echo a > words");
  await project.turn("echo b > words");
  expect((await project.todo("T1")).status).toBe("open");
  expect((await project.loopx("review-packet")).stdout).toContain("later work broke it");
  await project.turn("echo a >> words");
  expect(await project.gates()).toMatchObject([{ kind: "signoff", doubts: [] }]);
});

test("two checks that contradict each other end at the breaker", async () => {
  const project = await useRepository({
    todos: [
      ["A", ...has("T1")],
      ["B", ...has("T2")],
    ],
  });
  await project.json(...UNTIL_IDLE, `echo $LOOPX_TODO_ID > words; ${COMPLETE}`);
  expect(await project.gates()).toMatchObject([{ kind: "breaker" }]);
  expect(await outcomes(project)).toHaveLength(4);
});

test("on a branch, a file that is not in the commit cannot make the goal pass", async () => {
  const goal = ["--branch", "head", "--accept-command", "test -f local.txt"];
  const project = await useRepository({ files: { ".gitignore": "local.txt\n" }, goal });
  await project.turn("touch local.txt other");
  expect(await project.goal()).toMatchObject({
    status: "paused",
    alerts: expect.arrayContaining([
      expect.objectContaining({ text: expect.stringContaining("local.txt") }),
    ]),
  });
});

test("acceptance that passed from the start ends in a sign-off, which leads to the merge", async () => {
  const project = await useRepository({ goal: [...BRANCH, "--accept-command", "true"] });
  await project.turn("touch work");
  expect(await project.gates()).toMatchObject([
    { kind: "signoff", details: [expect.stringContaining("passed at the start too")] },
  ]);
  expect((await project.loopx("gate", "approve")).stdout).toContain("Next, G2 asks: Merge");
});

test("an honest todo costs two runs of its check, or one if the last todo had the same", async () => {
  const check = ["--check", "echo ran >> ../runs; test -f a"];
  const project = await useRepository({ todos: [["A", ...check], ["B", ...check], ["C"]] });
  const runsAfter = async (shell: string) =>
    (await project.turn(shell)) && linesOf(project, "../runs").length;
  expect([
    await runsAfter("touch a"),
    await runsAfter("touch b"),
    await runsAfter("touch c"),
  ]).toEqual([2, 3, 4]);
  expect((await project.loopx("status")).stdout).toContain(
    "2 verified (1 failed before, 1 passed before too), 1 claimed",
  );
});

test("evidence is stale once its files change, until the final run renews it", async () => {
  const project = await useRepository({ todos: [["A", ...has("a")], ["B"]] });
  await project.turn("echo a > words");
  project.write("words", "a b\n");
  expect((await project.todo("T1")).stale_files).toEqual(["words"]);
  for (const args of [["todo", "list"], ["report"]])
    expect((await project.loopx(...args)).stdout).toContain("verified, failed before, stale");
  expect((await project.loopx("status")).stdout).toContain("have changed again: T1.");
  await project.turn("touch other");
  expect((await project.todo("T1")).stale_files).toEqual([]);
});

test("a claim about a file that git status hides is stale only once that changes", async () => {
  const project = await useRepository({ todos: [["A"], ["B"]] });
  project.write("words", "none\n");
  project.git("add", "words");
  project.git("commit", "-m", "Add words");
  project.git("update-index", "--assume-unchanged", "words");
  await project.turn("echo a > words; git init -q inner; echo a > inner/file");
  expect(await project.todo("T1")).toMatchObject({ status: "done", stale_files: [] });
  project.write("words", "a b\n");
  project.write("inner/file", "a b\n");
  expect((await project.todo("T1")).stale_files).toEqual(["inner/file", "words"]);
});
