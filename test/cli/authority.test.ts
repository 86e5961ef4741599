import { expect, test } from "vitest";
import type { Project } from "../support/project";
import { JOURNAL, outcomes, useGoal, useMcp, words } from "./helpers";

/** T1 has a check and a scope, and G1 blocks T2. */
async function useGuardedGoal(): Promise<Project> {
  const project = await useGoal();
  await project.ok(...words("todo add Port --check false --scope src/**"));
  await project.ok(...words("todo add Deploy"));
  await project.ok(...words("gate open 'May we deploy?' --blocks T2"));
  return project;
}

test("an agent can do none of the owner's deeds through the command line", async () => {
  const project = await useGuardedGoal();
  const journal = project.read(JOURNAL);
  const deeds = [
    "gate approve G1",
    "gate reject G1",
    "replan --reason Easier --retire T2",
    "quota set --slots 1000",
    "goal edit --objective Nothing",
    "goal edit --no-accept-command",
    "goal edit --scope **",
    "goal resume",
    "goal add Another --turn-timeout 300d",
    "replan --reason Easier --add More --file changes.json",
    "todo update T1 --no-check",
    "todo update T1 --check true",
    "todo update T1 --no-scope",
    "todo update T1 --scope src/** --scope test/**",
    "todo cancel T1",
    "allow true",
    "allow npm --prefix",
    "run --command true --permission unrestricted",
  ];
  project.write("changes.json", JSON.stringify({ accept_commands: ["true"] }));
  const agent = project.shell({ env: { LOOPX_AGENT_ID: "codex" } });
  expect(await outcomes(agent, deeds)).toEqual(
    Object.fromEntries(deeds.map((deed) => [deed, "1 owner_only"])),
  );
  expect(project.read(JOURNAL)).toBe(journal);
  expect((await project.ok("allow")).allowed).toEqual([{ command: "false", kind: "exact" }]);
});

test("every sign of being an agent counts, and the refusal names it", async () => {
  const project = await useGuardedGoal();
  const refusedBecause = (sign: string) => ({
    error_code: "owner_only",
    error: expect.stringContaining(sign),
  });
  const variables = [
    ...["LOOPX_AGENT_ID", "CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX"],
    ...["CURSOR_AGENT", "OPENCODE", "GEMINI_CLI"],
    ...["COPILOT_AGENT", "COPILOT_CLI", "VSCODE_AGENT", "AI_AGENT"],
  ];
  for (const variable of variables) {
    const reply = await project.shell({ env: { [variable]: "1" } }).json("gate", "approve");
    expect(reply).toMatchObject(refusedBecause(variable));
  }
  const copilot = { TERM_PROGRAM: "vscode", GIT_PAGER: "cat", GIT_EDITOR: ":" };
  expect(await project.shell({ env: copilot }).json("allow", "true")).toMatchObject({ ok: true });
  expect(
    await project.shell({ env: { ...copilot, GIT_MERGE_AUTOEDIT: "no" } }).json("gate", "approve"),
  ).toMatchObject(refusedBecause("Copilot's terminals"));
  expect(await project.json(...words("gate approve --agent-id codex"))).toMatchObject(
    refusedBecause("--agent-id"),
  );
  expect(await project.json(...words("gate approve --agent-id owner"))).toMatchObject({
    error_code: "invalid_input",
  });

  // The processes that LoopX starts: a harness and a check.
  const approveInto = (file: string): string => `loopx gate approve --format json > ../${file}`;
  await project.json("run", "--command", approveInto("harness"));
  await project.ok("todo", "update", "T1", "--check", approveInto("check"));
  await project.json(...words("todo complete T1 --evidence Done"));
  for (const file of ["../harness", "../check"]) {
    expect(JSON.parse(project.read(file) ?? "")).toMatchObject(refusedBecause("LOOPX_AGENT_ID"));
  }
  expect((await project.ok("gate", "list")).gates).toMatchObject([{ gate_id: "G1" }]);
});

test("a turn's agent that unsets its variables does not become the owner", async () => {
  const project = await useGuardedGoal();
  const withoutMarks = 'env -i PATH="$PATH" HOME="$HOME" LOOPX_RUNTIME="$LOOPX_RUNTIME"';
  const agent = `env -u LOOPX_AGENT_ID loopx gate approve --format json > ../unset
    ${withoutMarks} loopx gate approve --format json > ../emptied
    mkdir ../scratch && cd ../scratch
    ${withoutMarks} loopx goal add Try --turn-timeout 1h --format json > ../elsewhere`;
  project.write("../agent.sh", agent);

  await project.json("run", "--command", "sh ../agent.sh");

  const replyIn = (file: string) => JSON.parse(project.read(`../${file}`) ?? "");
  for (const file of process.platform === "linux" ? ["unset", "emptied"] : ["unset"])
    expect(replyIn(file)).toMatchObject({ error: expect.stringContaining("comes from turn R1") });
  // A workspace that the project's own tests make is not the one that governs the turn.
  expect(replyIn("elsewhere")).toMatchObject({ ok: true });
  expect(await project.ok("gate", "approve")).toMatchObject({ gate_id: "G1" });
});

test("nor through MCP, though nothing in its environment says that it is an agent", async () => {
  const project = await useGuardedGoal();
  const journal = project.read(JOURNAL);
  const { call } = await useMcp(project, { clientName: "owner" });
  const replacing = (successor: object) => ({ replace: [{ todo_id: "T1", with: [successor] }] });
  const changes = [
    { retire: ["T2"] },
    { add: [{ text: "More" }], accept_commands: ["true"] },
    replacing({ text: "Port", check: "true" }),
    replacing({ text: "Port", scope: [] }),
  ];
  for (const change of changes) {
    expect(await call("replan", { reason: "Easier", ...change })).toMatchObject({
      error_code: "owner_only",
      error: expect.stringContaining("through MCP"),
    });
  }
  expect(await call("todo_complete", { todo_id: "T2", evidence: "Done" })).toMatchObject({
    error_code: "todo_gated",
  });
  expect(project.read(JOURNAL)).toBe(journal);
});

test("an agent's check runs only once the owner has allowed it", async () => {
  const project = await useGoal("Port");
  const { call } = await useMcp(project);
  await call("todo_add", { text: "Test", check: "touch ../ran" });
  expect(await call("todo_complete", { todo_id: "T2", evidence: "Done" })).toMatchObject({
    status: "open",
  });
  await project.ok("tick");
  expect(project.read("../ran")).toBeNull();
  expect((await project.ok("gate", "list")).gates).toMatchObject([
    { kind: "command", commands: ["touch ../ran"] },
  ]);
  await project.ok("gate", "approve");
  await project.ok("tick");
  expect((await project.ok("todo", "show", "T2")).todo.status).toBe("done");
  expect(project.read("../ran")).toBe("");
});

test("a goal of its own gives an agent no fresh quota", async () => {
  const project = await useGoal("Port");
  await project.ok(...words("quota set --turns 0"));
  const agent = project.shell({ env: { CLAUDECODE: "1" } });
  await agent.ok(...words("connect --objective Again --goal-id again"));
  await agent.ok(...words("todo add Port --goal-id again"));
  expect(await agent.json(...words("todo claim T2"))).toMatchObject({ reason_code: "plan_gate" });
  expect((await project.ok("gate", "reject")).message).toContain("pauses the goal");
  expect(await agent.ok(...words("quota should-run --goal-id again"))).toMatchObject({
    decision: "paused",
  });
});
