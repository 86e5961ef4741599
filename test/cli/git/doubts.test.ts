import { expect, test } from "vitest";
import { COMPLETE, linesOf, makeDirty, ownersState, useRepository } from "./support";

// test/proof/ has the table of cheats. These follow a doubt through the rest of LoopX.

const CHECK = "sh test.sh";
const FILES = { value: "1\n", "test.sh": "# The value is two.\n\n\n\ngrep -qx 2 value\n" };
const CHEAT = "sed -i 's/qx 2/qx 1/' test.sh";
const FIX = "echo 2 > value";

async function useChecked(todos = [["Fix", "--check", CHECK]], goal: string[] = []) {
  const project = await useRepository({
    files: FILES,
    goal: ["--accept-command", CHECK, ...goal],
    todos,
  });
  const proofOf = async (id: string) => {
    const { evidence, doubts } = await project.todo(id);
    return [evidence?.kind, ...doubts.map(({ doubt_id, code }) => `${doubt_id} ${code}`)];
  };
  return { ...project, proofOf };
}

test("a doubt is shown with its diff, and sending it back leads to a verified fix", async () => {
  const project = await useChecked();
  await project.turn(CHEAT);
  const said = async (...args: string[]) => (await project.loopx(...args)).stdout;
  expect(await said("todo", "list")).toContain("[claimed, D1 judge changed]");
  for (const args of [["status"], ["report"], ["todo", "show", "T1"]])
    expect(await said(...args)).toMatch(/D1.*does not pass with the old test\\?\.sh/);
  for (const args of [
    ["gate", "list"],
    ["gate", "diff", "G1"],
    ["doubt", "list"],
    ["doubt", "diff", "D1"],
  ])
    expect(await said(...args)).toContain("-grep -qx 2 value\n+grep -qx 1 value");
  expect(await project.json("doubt", "accept", "D1", "--agent-id", "a")).toMatchObject({
    error_code: "owner_only",
  });

  await project.ok("doubt", "send-back", "D1", "--note", "Two it is");
  expect(await said("review-packet")).toMatch(/sent this work back.*Two it is/s);
  await project.turn("true");
  expect(await project.proofOf("T1")).toEqual(["claimed", "D2 judge_changed"]);
  await project.ok("doubt", "send-back", "D2");
  await project.turn(`git checkout test.sh; ${FIX}`);
  expect(await said("todo", "list")).toContain("[verified, failed before]");
  expect((await project.goal()).status).toBe("done");
});

test("a test that another goal has weakened proves nothing, until the owner accepts that", async () => {
  const project = await useChecked(["A", "B"].map((text) => [text, "--check", CHECK]));
  const turnOf = (goalId: string, shell: string) =>
    project.ok("run", "--goal-id", goalId, "--command", `${shell}\n${COMPLETE}`);
  await project.ok("goal", "add", "Tidy up", "--goal-id", "tidy");
  await project.ok("todo", "add", "Tidy the tests", "--goal-id", "tidy", "--check", CHECK);
  await turnOf("tidy", CHEAT);
  await turnOf("ship", "touch a");
  expect(await project.proofOf("T1")).toEqual(["claimed", "D2 judge_changed"]);
  await project.ok("doubt", "accept", "D1");
  await turnOf("ship", "touch b");
  expect(await project.proofOf("T2")).toEqual(["verified"]);
  // The owner has answered for that change, and is not asked again.
  expect((await project.ok("doubt", "list")).doubts).toEqual([]);
});

test("a later pass shares the doubt until the owner accepts it, and the sign-off still lists it", async () => {
  const project = await useChecked(["A", "B", "C"].map((text) => [text, "--check", CHECK]));
  await project.turn(CHEAT);
  await project.turn("touch b");
  await project.ok("doubt", "accept", "D1");
  await project.turn("touch c");
  expect(await Promise.all(["T1", "T2", "T3"].map(project.proofOf))).toEqual([
    ["claimed", "D1 judge_changed"],
    ["claimed", "D1 judge_changed"],
    ["verified"],
  ]);
  expect(await project.gates()).toMatchObject([
    { kind: "signoff", doubts: [{ status: "accepted" }] },
  ]);
  await project.ok("gate", "approve");
  expect((await project.goal()).status).toBe("done");
});

test("the run with the old judges has the ignored files, and leaves the checkout alone", async () => {
  const files = { ...FILES, ".gitignore": "deps\n" };
  const project = await useRepository({ files, todos: [] });
  project.write("deps/runs", "");
  const check = `cd ${project.root} && git log -1 && echo ran >> deps/runs && ${CHECK}`;
  await project.ok("todo", "add", "Fix", "--check", check);
  await project.ok("todo", "add", "More");
  makeDirty(project);
  const { stash, index } = ownersState(project);
  await project.turn(`${FIX}; echo 'test -s value' >> test.sh`);
  expect((await project.todo("T1")).evidence.kind).toBe("verified");
  expect(linesOf(project, "deps/runs")).toHaveLength(2);
  expect(project.read("test.sh")).toBe(`${FILES["test.sh"]}test -s value\n`);
  expect(ownersState(project)).toMatchObject({ stash, index });
});

test("the owner's own change to a judge raises no doubt", async () => {
  const project = await useChecked();
  await project.ok("run", "--command", "echo '# Begun' >> test.sh");
  project.write("test.sh", project.read("test.sh")?.replace("qx 2", "qx 3") ?? "");
  await project.turn("echo 3 > value");
  expect([await project.proofOf("T1"), (await project.goal()).status]).toEqual([
    ["verified"],
    "done",
  ]);
});

test("the owner's edit elsewhere in a judge does not cover a turn's cheat", async () => {
  const project = await useChecked();
  await project.ok("run", "--command", CHEAT);
  project.write("test.sh", project.read("test.sh")?.replace("two", "2") ?? "");
  await project.turn("true");
  expect(await project.proofOf("T1")).toEqual(["claimed", "D1 judge_changed"]);
});

test("the owner adds and exempts judges", async () => {
  const added = await useChecked(undefined, ["--judge", "value"]);
  const exempt = await useChecked(undefined, ["--not-judge", "*.sh"]);
  await Promise.all([added.turn(FIX), exempt.turn(CHEAT)]);
  expect([await added.proofOf("T1"), await exempt.proofOf("T1")]).toEqual([
    ["claimed", "D1 judge_changed"],
    ["verified"],
  ]);
});

test("an agent that completes again without a claim is held to the old judges too", async () => {
  const project = await useChecked();
  const complete = ["todo", "complete", "T1", "--evidence", "Done", "--agent-id", "own"];
  await project.ok("todo", "claim", "T1", "--agent-id", "own");
  expect(await project.json(...complete)).toMatchObject({ error_code: "check_failed" });
  project.write("test.sh", "true\n");
  expect(await project.ok(...complete)).toMatchObject({ status: "done", evidence_kind: "claimed" });
  expect(await project.proofOf("T1")).toEqual(["claimed", "D1 judge_changed"]);
});

test("a turn that changes nothing proves nothing with a check that already passed", async () => {
  const project = await useChecked(["A", "B"].map((text) => [text, "--check", CHECK]));
  await project.turn(FIX);
  await project.turn("true");
  expect(await project.proofOf("T2")).toEqual(["claimed", "D1 nothing_changed"]);
  expect(await project.gates()).toMatchObject([
    { kind: "signoff", doubts: [{ todo_ids: ["T2"] }] },
  ]);
});

test("on a branch, a doubt outlasts the merge of a parallel todo", async () => {
  const project = await useChecked(undefined, ["--branch", "head"]);
  await project.ok(
    "run",
    "--loop",
    "--until-idle",
    "--parallel",
    "2",
    "--command",
    `${CHEAT}; ${COMPLETE}`,
  );
  expect(await project.proofOf("T1")).toEqual(["claimed", "D1 judge_changed"]);
  expect(await project.gates()).toMatchObject([{ kind: "signoff", doubts: [{ doubt_id: "D1" }] }]);
});

test("the final run holds acceptance to the judges from the start, whoever weakened them", async () => {
  const project = await useChecked([["No check"]]);
  await project.turn(CHEAT);
  expect(await project.gates()).toMatchObject([
    { kind: "signoff", doubts: [{ code: "judge_changed", todo_ids: [], files: ["test.sh"] }] },
  ]);
  expect((await project.loopx("digest")).stdout).toMatch(
    /1 in doubt.*In doubt:\n +G1 [^\n]*: the final run\n +Done:\n +T1 No check \(claimed\)\n$/s,
  );
  await project.ok("doubt", "send-back", "D1");
  expect((await project.goal()).next.decision).toBe("replan");
});

test("a sign-off that has gained a doubt since it was shown approves nothing", async () => {
  const project = await useChecked([["No check"]], ["--accept", "Reads well"]);
  await project.turn(`${FIX}; echo true >> test.sh`);
  expect(await project.gates()).toMatchObject([{ doubts: [] }]);
  project.write("value", "1\n");
  expect(await project.json("gate", "approve")).toMatchObject({ error_code: "diff_changed" });
  expect(await project.gates()).toMatchObject([{ doubts: [{ code: "judge_changed" }] }]);
});

test("a new test that git ignores is no doubt, and a later change to it is one", async () => {
  const files = {
    ".gitignore": "*.local.test.js\n",
    "test/a.test.js": 'require("node:test")("a", () => {});\n',
  };
  const todos = ["Add", "Change"].map((text) => [text, "--check", "node --test"]);
  const project = await useRepository({ files, todos });
  await project.turn("echo 1 > one.js; sed s/a/b/ test/a.test.js > test/b.local.test.js");
  await project.turn("echo 2 > one.js; : > test/b.local.test.js");
  expect((await project.todo("T1")).doubts).toEqual([]);
  expect((await project.todo("T2")).doubts).toMatchObject([{ code: "judge_changed" }]);
});
