import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dist, type Project } from "../support/project";
import { outcomes, useGoal } from "./helpers";

const FINISH = 'loopx todo complete "$LOOPX_TODO_ID" --evidence "by $LOOPX_AGENT_ID"';

test("a named shell agent runs when it is asked for, or handed a todo", async () => {
  const project = await useGoal("Port", "Review");
  await project.ok("agent", "add", "crew", "--command", FINISH);
  expect((await project.loopx("run", "--agent", "crew")).stdout).toContain("crew (Shell command)");
  await project.ok("handoff", "T2", "--to", "crew", "--note", "Yours");
  expect(await project.ok("run")).toMatchObject({ agent_id: "crew", outcome: "completed" });
  expect((await project.ok("agent", "list")).agents).toEqual([
    { agent_id: "crew", harness: "shell", model: null, command: FINISH },
  ]);
});

test.each([
  ["--agent", "crew"],
  ["--command", "loopx handoff T1 --to reviewer --note Yours"],
])("a loop started with %s runs a handoff's receiver, on its own command", async (...flags) => {
  const project = await useGoal("Port");
  await project.ok(
    "agent",
    "add",
    "crew",
    "--command",
    "loopx handoff T1 --to reviewer --note Yours",
  );
  await project.ok("agent", "add", "reviewer", "--command", FINISH);
  const { turns } = await project.ok("run", ...flags, "--loop", "--until-idle");
  expect(turns).toMatchObject([{}, { agent_id: "reviewer", outcome: "completed" }]);
});

test("a handoff to a name that LoopX cannot start says so", async () => {
  const { ok } = await useGoal("Port");
  const handTo = async (to: string) =>
    (await ok("handoff", "T1", "--to", to, "--note", "Hi")).message;
  await ok("agent", "add", "reviewer", "--command", FINISH);
  expect(await handTo("reviwer")).toContain("cannot start reviwer");
  expect(await handTo("reviewer")).not.toContain("cannot start");
});

test("named agents and interactive turns refuse what cannot work", async () => {
  const project = await useGoal("Port");
  const expected = {
    "agent add reviewer --harness claude --model opus": "ok",
    "agent add codex --harness claude": "1 invalid_input",
    "agent add crew --harness shell": "1 invalid_input",
    "agent add crew --command ./crew.sh --agent-id claude": "1 owner_only",
    "run --agent reviewer --harness codex": "2 usage",
    "run --agent reviewer": "1 harness_missing",
    "run --agent reviewer --interactive": "2 usage",
    "run --harness pi --interactive": "2 usage",
    "agent remove reviewer": "ok",
    "run --agent reviewer --loop": "1 invalid_input",
  };
  expect(await outcomes(project, Object.keys(expected))).toEqual(expected);
  expect((await project.ok("turn", "list")).turns).toEqual([]);
});

test("Cursor's adapter reads the stream that its docs describe, from a stand-in", async () => {
  const project = await useGoal("Port");
  const usage = { inputTokens: 1000, outputTokens: 100, cacheReadTokens: 8000 };
  const stream = [
    { type: "system", subtype: "init" },
    {
      type: "tool_call",
      subtype: "started",
      tool_call: { writeToolCall: { args: { path: "a.ts" } } },
    },
    { type: "assistant", message: { content: [{ type: "text", text: "Ported." }] } },
    { type: "result", subtype: "success", is_error: false, result: "Ported.", usage },
  ];
  const prints = stream.map((line) => `echo '${JSON.stringify(line)}'`).join("\n");
  const script = `#!/bin/sh\necho "$@" > ../args\ncat > ../packet\ncp "$CURSOR_CONFIG_DIR/cli-config.json" ..\n${prints}\n${FINISH}\n`;
  project.write("../home/bin/cursor-agent", script, 0o755);
  const own = { maxMode: true, permissions: { allow: ["Mcp(*:*)"], deny: ["Shell(rm)"] } };
  project.write("../home/.cursor/cli-config.json", JSON.stringify(own));

  const { stdout } = await project.loopx("run", "--harness", "cursor", "--model", "gpt-5");

  expect(stdout).toMatch(/› edit a\.ts\n {2}Ported\.\n.*completed/s);
  expect(project.read("../args")).toMatch(/^--print --output-format stream-json .* --model gpt-5/);
  expect(stdout).toContain("1,100 tokens, $0.0033 API-equivalent, estimated");
  expect(project.read("../packet")).toContain("`loopx todo complete T1");
  expect(JSON.parse(project.read("../cli-config.json") ?? "")).toMatchObject({
    maxMode: true,
    permissions: { deny: ["Shell(rm)", "WebFetch(*)", "Mcp(*:*)"] },
  });
});

test.each([
  ["You've hit your usage limit", 1, { outcome: "rate_limited" }],
  ["Error: Authentication required", 1, { detail: expect.stringContaining("cursor-agent login") }],
  ["Connection error, retrying", 0, { outcome: "no_progress" }],
])("Cursor says %j only on stderr, and exits with %d", async (said, code, ending) => {
  const project = await useGoal("Port");
  project.write("../home/bin/cursor-agent", `#!/bin/sh\necho "${said}" >&2\nexit ${code}\n`, 0o755);
  expect(await project.json("run", "--harness", "cursor")).toMatchObject(ending);
});

test("a named agent may have the name of the ACP harness whose place it takes", async () => {
  const project = await useGoal("Port");
  await project.ok("agent", "add", "gemini", "--command", FINISH);
  await project.ok("handoff", "T1", "--to", "gemini", "--note", "Yours");
  await project.ok("goal", "edit", "--agent-command", "false");
  expect(await project.ok("run")).toMatchObject({ agent_id: "gemini", outcome: "completed" });
});

function runManualsRunner(project: Project, ...agent: string[]) {
  const manual = readFileSync(new URL("../../docs/other-hosts.md", import.meta.url), "utf8");
  project.write("../runner.mjs", /```js\n(.*?)```/s.exec(manual)?.[1] ?? "");
  const env = { ...project.env, PATH: `${join(dist, "bin")}:${project.env.PATH}` };
  return spawnSync("node", ["../runner.mjs", ...agent], {
    cwd: project.root,
    env,
    encoding: "utf8",
  });
}

test.each([
  ["loopx todo release T1", "open"],
  ["yes | head -c 1500000", "done"],
])("the manual's runner shows errors, and after `%s` the todo is %s", async (command, status) => {
  const project = await useGoal("Port");
  await project.ok("quota", "set", "--turns", "2");
  const { stderr } = runManualsRunner(project, "sh", "-c", `echo Careful >&2; ${command}`);
  expect(stderr).toMatch(/^(Careful\n)+$/);
  expect((await project.ok("todo", "list")).todos).toMatchObject([{ status }]);
});

test("the manual's custom runner works until a gate stops it", async () => {
  const project = await useGoal("Port", "Document", "Publish");
  await project.ok("gate", "open", "May it be published?", "--blocks", "T3");

  const { status, stdout } = runManualsRunner(project, "grep", "-A1", "Your todo");

  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining("G1 asks") });
  expect((await project.ok("todo", "list")).todos).toMatchObject([
    { status: "done", evidence: { text: expect.stringContaining("Port") } },
    { status: "done" },
    { status: "open" },
  ]);
  expect((await project.ok("quota", "show")).quota.spent_slots).toBe(2);
});
