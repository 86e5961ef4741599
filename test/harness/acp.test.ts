import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nodeForPi } from "../../scripts/lib/harness-needs.mjs";
import { driverOf } from "../../src/harness/driver";
import type { HarnessName } from "../../src/kernel/harnesses";
import { quoteForSh } from "../../src/process/quote";
import { useRunRig } from "../support/model/run-rig";
import { tokensPerReply } from "../support/model-server";

const OBJECTIVE = "Ship the export API";
const PLAN = { mcp: "replan", args: { reason: "A first plan", add: [{ text: "Build it" }] } };
const READY = ["gemini", "copilot", ...(nodeForPi() ? ["qwen"] : [])];

async function useGoal() {
  const rig = await useRunRig();
  await rig.ok("goal", "add", OBJECTIVE);
  const write = (path: string) => ({ write: { path: rig.path(path), content: "hi\n" } });
  return { ...rig, write };
}

test.each(READY)("%s does a whole turn, within its level and behind the guard", async (harness) => {
  const rig = await useGoal();
  await rig.ok("goal", "edit", "--work-effort", "high");
  await rig.ok("todo", "add", "Greet", "--check", "grep hi hello.txt");
  const outside = join(rig.home.path, "outside.txt");
  rig.model.script([
    rig.write("hello.txt"),
    { shell: "git push" },
    { write: { path: outside, content: "no\n" } },
    { mcp: "todo_complete", args: { todo_id: "T1", evidence: "Wrote it" } },
    { say: "I added the greeting." },
  ]);

  const { stdout } = await rig.loopx("run", "--harness", harness);

  expect(stdout).toMatch(
    /› edit hello.txt\n.*› run git push\n.*› loopx todo_complete.*I added the greeting/s,
  );
  expect(stdout).not.toContain("Blocked dangerous");
  const { turns } = await rig.ok("turn", "list");
  expect(turns).toMatchObject([
    { harness, outcome: "completed", tokens: 5 * tokensPerReply, changed_files: ["hello.txt"] },
  ]);
  expect(turns[0].denied).toContainEqual(expect.objectContaining({ call: "git push" }));
  expect(existsSync(outside)).toBe(false);
  expect(rig.model.requests.map((request) => request.harness)).toEqual(Array(5).fill(harness));
  const { tools, ...prompt } = JSON.parse(rig.model.requests[0]?.body ?? "");
  expect(JSON.stringify(prompt)).toContain(OBJECTIVE);
  expect(JSON.stringify(tools)).toMatch(/"name":"\w*loopx[-_]+todo_complete"/);
  expect(JSON.stringify(tools)).not.toMatch(/"name":"\w*web_/);
});

test.each(READY)(
  "%s changes nothing in a first plan, and reports a rejected key",
  async (harness) => {
    const rig = await useGoal();
    rig.model.script([
      rig.write("early.txt"),
      { shell: "touch early.txt" },
      PLAN,
      { fail: "unauthorized" },
    ]);

    const turn = await rig.json("run", "--harness", harness);

    const { loginAdvice } = await driverOf(harness as HarnessName);
    expect(turn).toMatchObject({
      outcome: "failed",
      changed_files: [],
      detail: expect.stringContaining(loginAdvice),
    });
    expect((await rig.ok("gate", "list")).gates).toMatchObject([{ kind: "plan" }]);
  },
);

test("OpenCode, as any ACP command, is denied a write at read-only, and then does the work", async () => {
  const rig = await useGoal();
  const command = `${quoteForSh(join(rig.home.path, "bin/opencode"))} acp`;
  await rig.ok("agent", "add", "open", "--acp", command, "--model", "anthropic/claude-haiku-4-5");
  rig.model.script([rig.write("early.txt"), PLAN, { say: "Planned." }]);

  expect(await rig.ok("run", "--agent", "open")).toMatchObject({
    harness: "acp",
    changed_files: [],
    denied: [{ call: "edit early.txt", remedy: expect.stringContaining("only look") }],
  });
  expect(rig.read("early.txt")).toBeNull();
  expect(rig.model.requests.at(-1)?.body).toContain("LoopX denied `edit early.txt`");
  expect(JSON.parse(rig.model.requests.at(-1)?.body ?? "").model).toBe("claude-haiku-4-5");

  await rig.ok("gate", "approve");
  rig.model.script([
    rig.write("hello.txt"),
    { shell: "git push" },
    { mcp: "todo_complete", args: { todo_id: "T1", evidence: "Wrote it" } },
  ]);
  expect(await rig.ok("run", "--agent", "open")).toMatchObject({
    outcome: "completed",
    changed_files: ["hello.txt"],
    denied: [{ call: "git push" }],
    tokens: null,
    usd: expect.any(Number),
  });
});

test("a stopped agent is asked to cancel, and so still tells what it has used", async () => {
  const rig = await useGoal();
  await rig.ok("todo", "add", "Greet");
  rig.model.script([rig.write("hello.txt"), { hang: true }]);
  const running = rig.json("run", "--harness", "copilot", "--model", "claude-haiku-4-5");
  await expect.poll(() => rig.model.requests.length, { timeout: 120_000 }).toBe(2);

  await rig.ok("stop");

  expect(await running).toMatchObject({
    outcome: "stopped",
    tokens: tokensPerReply,
    usd_estimated: true,
  });
});
