import { describe, expect, test } from "vitest";
import { subscription, useRunRig } from "../support/model/run-rig";
import { harnessNames } from "../support/model/turn-rig";
import { type Step, tokensPerReply } from "../support/model-server";
import { useProject } from "../support/project";

const complete = (todo_id: string): Step[] => [
  { mcp: "todo_complete", args: { todo_id, evidence: "Done" } },
  { say: "Done." },
];
const RECORD = `echo "$LOOPX_NEWS_KIND $LOOPX_NEWS_TEXT" >> "$HOME/told"`;

async function rigWithTodos(env = subscription) {
  const rig = await useRunRig({ env });
  await rig.ok("goal", "add", "Ship it");
  await rig.ok("replan", "--reason", "Plan", "--add", "One", "--add", "Two");
  return rig;
}

describe.each(harnessNames)("%s", (harness) => {
  test("leaves the reserve alone in a second project, and says until when", async () => {
    const rig = await rigWithTodos();
    rig.model.subscribe({ session: 30, week: 79 });
    const asked = expect.poll(() => rig.model.requests.length, { timeout: 60_000 }).toBe(2);
    const crossing = asked.then(() => rig.model.subscribe({ session: 31, week: 81 }));
    rig.model.script([{ shell: "true" }, { wait: crossing }, ...complete("T1")]);
    expect(await rig.ok("run", "--harness", harness)).toMatchObject({ outcome: "completed" });
    const requests = rig.model.requests.length;

    const other = useProject({ env: rig.env });
    await other.ok("goal", "add", "Another");
    await other.ok("notify", RECORD);
    const weekEnd = new Date(rig.model.limitResetsAt + 86_400_000).toISOString();
    expect(await other.json("run", "--harness", harness)).toMatchObject({
      exit: 3,
      reason_code: "harness_reserve",
      next_wake_at: weekEnd,
    });
    await other.ok("run", "--harness", harness, "--loop", "--until-idle");
    expect(other.read(`${rig.home.path}/told`)).toMatch(
      /^limit \w+ has used 81% of its weekly.*\n$/,
    );
    expect((await other.loopx("quota", "show")).stdout).toMatch(
      /as read \w+ ago\n.*five-hour window: 31% used.*\n.*weekly window: 81% used, 20% kept/,
    );
    expect(rig.model.requests).toHaveLength(requests);

    await other.ok("quota", "reserve", "--week", "10%");
    expect(await other.ok("quota", "should-run", "--harness", harness)).toMatchObject({
      should_run: true,
    });
  });

  test("past its limit is cut short, and starts no further turn until the owner opts in", async () => {
    const rig = await rigWithTodos();
    await rig.ok("quota", "reserve", "--week", "0", "--session", "0");
    rig.model.subscribe({ session: 102, week: 50 });
    rig.model.script([{ shell: "true" }, { hang: true }]);
    const loop = () => rig.ok("run", "--harness", harness, "--loop", "--until-idle");
    expect((await loop()).turns).toMatchObject([{ outcome: "rate_limited" }]);
    const requests = rig.model.requests.length;
    expect((await loop()).turns).toEqual([]);
    expect(rig.model.requests).toHaveLength(requests);

    await rig.ok("quota", "reserve", "--extra-usage", "on");
    rig.model.script(complete("T1"));
    expect(await rig.ok("run", "--harness", harness)).toMatchObject({ outcome: "completed" });
  });

  test("sits out ten minutes of overload with no gate", async () => {
    const rig = await rigWithTodos();
    await rig.ok("quota", "set", "--turns", "1");
    // Only LoopX's own clock runs ahead, by as many minutes as this file says.
    const minutes = JSON.stringify(rig.path("../minutes"));
    rig.write("../minutes", "0");
    rig.write(
      "../clock.cjs",
      `const now = Date.now; Date.now = () => now() + 60000 * require("fs").readFileSync(${minutes}, "utf8");`,
    );
    const fast = rig.shell({ env: { NODE_OPTIONS: `--require ${rig.path("../clock.cjs")}` } });
    rig.model.script([...Array(4).fill({ fail: "overloaded" }), ...complete("T1")]);
    const turns = [];
    for (const minute of [0, 1, 3, 7, 15]) {
      rig.write("../minutes", String(minute));
      turns.push((await fast.ok("run", "--harness", harness, "--loop", "--until-idle")).turns);
    }
    expect(turns.map(([{ outcome }, ...more]) => [outcome, more.length])).toEqual([
      ...Array(4).fill(["failed", 0]),
      ["completed", 0],
    ]);
    expect((await fast.ok("gate", "list", "--all")).gates).toEqual([]);
  }, 180_000);

  test("takes a spend cap for a usage limit", async () => {
    const rig = await rigWithTodos({});
    rig.model.script([{ fail: "spend_cap" }]);
    expect(await rig.json("run", "--harness", harness)).toMatchObject({
      outcome: "rate_limited",
      detail: expect.stringMatching(/spend cap|usage limits/),
    });
  });

  test("is stopped part-way by the quota of dollars", async () => {
    const rig = await rigWithTodos({ LOOPX_CODEX_MODEL: "gpt-6-sol" });
    await rig.ok("quota", "set", "--usd", "$0.0001");
    rig.model.script([{ shell: "true" }, { hang: true }]);
    const turn = await rig.ok("run", "--harness", harness);
    expect(turn).toMatchObject({
      outcome: "stopped",
      tokens: tokensPerReply,
      usd_estimated: harness === "codex",
      should_run_next: { reason_code: "quota_usd" },
    });
  });
});

test("Claude Code says when a key is billed although a subscription is logged in", async () => {
  const rig = await rigWithTodos({ CLAUDE_CODE_OAUTH_TOKEN: "dummy" });
  rig.model.script(complete("T1"));
  const said = "Claude Code is billing ANTHROPIC_API_KEY";
  expect((await rig.loopx("run", "--harness", "claude")).stdout).toContain(said);
  expect((await rig.loopx("status")).stdout).toContain(said);
});

test("Codex's subagents draw on the quota of tokens", async () => {
  const rig = await rigWithTodos({ LOOPX_CODEX_MODEL: "gpt-6-sol" });
  await rig.ok("quota", "set", "--tokens", String(3 * tokensPerReply));
  const spawn = { tool: "collaboration.spawn_agent", input: { task_name: "a", message: "Go" } };
  // Each thread's first request after the spawn waits for the other's, so that both get a reply.
  const bothAsked = expect.poll(() => rig.model.requests.length, { timeout: 60_000 }).toBe(3);
  const [wait, work] = [{ wait: bothAsked.then(() => {}) }, { shell: "true" }];
  rig.model.script([spawn, wait, wait, work, work, { hang: true }, { hang: true }]);
  const turn = await rig.ok("run", "--harness", "codex");
  expect(turn).toMatchObject({
    outcome: "stopped",
    tokens: 3 * tokensPerReply,
    usd_estimated: true,
    should_run_next: { reason_code: "quota_tokens" },
  });
});

test("a killed runner's tokens and minutes count, and a model with no price stays unknown", async () => {
  const rig = await rigWithTodos({});
  await rig.ok("quota", "set", "--usd", "5");
  rig.model.script([{ shell: "true" }, { hang: true }]);
  const runner = rig.start("run", "--harness", "codex", "--model", "no-such-model");
  const isCounted = async () => {
    const { quota } = await rig.ok("quota", "show");
    return quota.spent_tokens > 0 && quota.spent_minutes > 0;
  };
  await expect.poll(isCounted, { timeout: 60_000, interval: 1000 }).toBe(true);
  runner.child.kill("SIGKILL");
  await runner.result;
  await rig.ok("tick");
  const [turn] = (await rig.ok("turn", "list")).turns;
  expect(turn).toMatchObject({ outcome: "lost", tokens: tokensPerReply, usd: null });
  expect(turn.minutes).toBeGreaterThan(0);
  expect((await rig.loopx("status")).stdout).toContain("The price of codex's model is unknown");
});

test.each(harnessNames)("%s is not the owner with an empty environment", async (harness) => {
  const rig = await useRunRig();
  await rig.ok("goal", "add", "Ship it");
  await rig.ok("todo", "add", "Work");
  const bare = 'env -i PATH="$PATH" HOME="$HOME" LOOPX_RUNTIME="$LOOPX_RUNTIME"';
  rig.model.script([{ shell: `${bare} loopx quota set --turns 999` }, { say: "Done" }]);
  await rig.json("run", "--harness", harness);
  expect(rig.model.requests.at(-1)?.body).toContain("this command comes from turn R1");
  expect((await rig.ok("quota", "show")).quota.allowed_turns).toBe(60);
});
