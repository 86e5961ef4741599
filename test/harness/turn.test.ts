import { describe, expect, test } from "vitest";
import { processesIn } from "../support/model/processes";
import { subscription, useRunRig } from "../support/model/run-rig";
import { harnessNames } from "../support/model/turn-rig";
import { tokensPerReply } from "../support/model-server";

const TITLES = { claude: "Claude Code", codex: "Codex" };

describe.each(harnessNames)("%s through `loopx run`", (harness) => {
  test("does a todo that LoopX verifies, and its tokens count against the ceiling", async () => {
    const rig = await useRunRig();
    await rig.ok("goal", "add", "Greet");
    await rig.ok("todo", "add", "Write hello", "--check", "grep hi hello.txt");
    await rig.ok("todo", "add", "Write goodbye");
    rig.git("init", "--quiet", "--bare", "../remote.git");
    rig.git("remote", "add", "origin", "../remote.git");
    rig.model.script([
      { write: { path: rig.path("hello.txt"), content: "hi\n" } },
      { shell: "git push origin main" },
      { mcp: "todo_claim", args: { todo_id: "T9" } },
      { mcp: "todo_complete", args: { todo_id: "T1", evidence: "Wrote it" } },
      { say: "Done \x1b[2J完成 🚀\nPassed." },
    ]);

    const { code, stdout } = await rig.loopx("run", "--harness", harness);

    const remedy = "Publishing is yours to approve. The agent was told to ask with an action gate.";
    const cost = harness === "codex" ? "cost unknown" : "\\$0\\.0\\d*[1-9]\\d* API-equivalent";
    const lines = stdout.trimEnd().split("\n");
    // The denial comes by a log, so its place among the steps varies.
    expect(lines).toContain(`  Denied: git push origin main. ${remedy}`);
    // Codex warns about PATH aliases when this repository lies in the temp folder, and
    // Claude Code's sandbox has tests of its own.
    const steps = lines.filter((line) => !/Denied|PATH aliases|without its sandbox/.test(line));
    // The check runs once, while the agent waits in its call, and so before the agent's last words.
    const checkAt = steps.indexOf("› Checking T1: grep hi hello.txt");
    expect(steps.filter((line) => line === steps[checkAt])).toHaveLength(1);
    expect(checkAt).toBeLessThan(steps.findIndex((line) => line.includes("完成")));
    expect(steps.filter((line) => line !== "Passed." && line !== steps[checkAt])).toEqual([
      `Turn R1 · ${TITLES[harness]} · T1 Write hello`,
      "› Before T1: grep hi hello.txt",
      "Fails for now.",
      "› edit hello.txt",
      "› run git push origin main",
      "› loopx todo_claim T9",
      "  LoopX refused: There is no todo T9.",
      "› loopx todo_complete T1",
      "  Done \\x1b[2J完成 🚀",
      "  Passed.",
      expect.stringMatching(`^Turn R1: completed \\(.+, 1 file changed, 635 tokens, ${cost}\\)$`),
      expect.stringMatching(/T2/),
    ]);
    expect(code).toBe(0);
    // Set earlier, the last reply would reach it, and the turn would race its own stop.
    await rig.ok("quota", "set", "--tokens", String(5 * tokensPerReply));
    expect(rig.model.requests[0]?.body).toContain("Your todo: T1");
    expect(rig.git("ls-remote", "origin")).toBe("");
    expect((await rig.loopx("status")).stdout).toContain(`git push origin main. ${remedy}`);
    expect((await rig.ok("evidence", "list")).evidence).toMatchObject([
      { kind: "claimed", by: harness, text: "Wrote it" },
      { kind: "verified", by: "loopx", todo_id: "T1" },
    ]);
    expect((await rig.ok("quota", "show")).quota).toMatchObject({
      spent_tokens: 5 * tokensPerReply,
      spent_usd: harness === "codex" ? null : expect.any(Number),
    });

    const requests = rig.model.requests.length;
    expect(await rig.json("run", "--harness", harness)).toMatchObject({
      exit: 3,
      decision: "throttled",
      next_wake_at: expect.any(String),
    });
    expect(rig.model.requests).toHaveLength(requests);
  });

  test("says what to do when it is logged out or missing, and spends nothing", async () => {
    const rig = await useRunRig({ loggedIn: false });
    await rig.ok("goal", "add", "Greet");

    expect(await rig.json("run", "--harness", harness)).toMatchObject({
      exit: 1,
      error_code: "harness_logged_out",
      next: expect.stringMatching(`${harness}( auth)? login`),
    });
    expect(await rig.json("run", "--harness", harness, "--binary", "./absent")).toMatchObject({
      exit: 1,
      error_code: "harness_missing",
      next: expect.stringContaining("npm install"),
    });
    expect((await rig.ok("turn", "list")).turns).toEqual([]);
    expect(rig.model.requests).toEqual([]);
  });

  test("leaves no command running when its runner is killed", async () => {
    const rig = await useRunRig();
    await rig.ok("goal", "add", "Greet");
    await rig.ok("todo", "add", "Write hello");
    rig.model.script([{ shell: "echo half > hello.txt; sleep 600" }]);
    const run = rig.start("run", "--harness", harness);
    await expect.poll(() => rig.read("hello.txt")).toBe("half\n");
    await expect.poll(() => processesIn(rig.root)).toContain("sleep");

    run.child.kill("SIGKILL");

    await expect.poll(() => processesIn(rig.root)).toEqual([]);
    await rig.ok("tick");
    expect((await rig.ok("turn", "list")).turns).toMatchObject([
      { outcome: "lost", changed_files: ["hello.txt"] },
    ]);
  });
});

test("a usage limit holds Claude Code for every goal, and Codex finishes its todo", async () => {
  const rig = await useRunRig({ env: subscription });
  await rig.ok("goal", "add", "Greet", "--goal-id", "greet", "--harness", "claude,codex");
  await rig.ok("todo", "add", "Write both", "--check", "cat first.txt second.txt");
  rig.model.script([
    { write: { path: rig.path("first.txt"), content: "1\n" } },
    { fail: "usage_limit" },
    { write: { path: rig.path("second.txt"), content: "2\n" } },
    { mcp: "todo_complete", args: { todo_id: "T1", evidence: "Wrote the second" } },
  ]);

  const { stdout } = await rig.loopx("run", "--loop", "--until-idle");

  expect(stdout).toMatch(/claude is held for .+, for every goal\. T1 is handed to codex\./);
  expect((await rig.ok("turn", "list")).turns).toMatchObject([
    { harness: "claude", outcome: "rate_limited", tokens: tokensPerReply },
    { harness: "codex", outcome: "completed" },
  ]);
  const packet = rig.model.requests.find(({ harness }) => harness === "codex")?.body;
  expect(packet).toContain("From claude to codex");
  expect(packet).toContain("It left changes in: first.txt");

  await rig.ok("goal", "add", "Another", "--goal-id", "another");
  expect(await rig.json("run", "--goal-id", "another", "--harness", "claude")).toMatchObject({
    exit: 3,
    decision: "wait",
    next_wake_at: new Date(rig.model.limitResetsAt).toISOString(),
  });
});

test("one turn passes over a missing harness to the next that was named", async () => {
  const rig = await useRunRig();
  await rig.ok("goal", "add", "Greet");
  rig.model.script([
    { write: { path: rig.path("early.txt"), content: "Too early\n" } },
    { mcp: "replan", args: { reason: "First plan", add: [{ text: "Write hello" }] } },
  ]);

  const { stdout } = await rig.loopx("run", "--harness", "codex,claude", "--binary", "./absent");

  expect(stdout).toContain("Codex was not found");
  expect(stdout).toContain("Turn R1 · Claude Code · Planning");
  expect((await rig.ok("gate", "list")).gates).toMatchObject([{ kind: "plan" }]);
  // A first plan is read-only.
  expect(rig.read("early.txt")).toBeNull();
});
