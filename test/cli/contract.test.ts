import { cpSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Project, useProject } from "../support/project";
import { outcomes, useGoal, words } from "./helpers";

/** Every file under the folder, with its content and modification time. */
function filesIn(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return Object.fromEntries(
    paths.map((path) => {
      const stat = statSync(join(folder, path));
      return [path, `${stat.mtimeMs} ${stat.isFile() ? readFileSync(join(folder, path)) : ""}`];
    }),
  );
}

const run = (project: Project, line: string) => project.ok(...words(line));

describe("JSON output", () => {
  test("gives the new id, and lists hold the promised keys", async () => {
    const project = useProject();
    expect([
      await run(project, "goal add 'Move the API to v2' --accept Reviewed --protect test/**"),
      await run(project, "todo add Port --priority p1 --scope src/**"),
      await run(project, "todo add --text Document --after t1"),
      await run(project, "gate open 'Which database?' --blocks T2 --option Postgres"),
      await run(project, "monitor add ci --every 5m --command true --for 48h"),
      await run(project, "todo claim --todo-id T1 --agent-id codex"),
      await run(project, "todo complete T1 --evidence Ported --agent-id codex"),
    ]).toMatchObject([
      { ok: true, goal_id: "move-api-v2" },
      { ok: true, todo_id: "T1" },
      { ok: true, todo_id: "T2" },
      { ok: true, gate_id: "G1" },
      { ok: true, monitor_id: "M1" },
      { ok: true, claimed_by: "codex", turn_id: "R1" },
      { ok: true, status: "done", evidence_kind: "claimed" },
    ]);
    expect((await run(project, "todo list")).todos).toMatchObject([
      { todo_id: "T1", text: "Port", status: "done", priority: "P1", claimed_by: null },
      { todo_id: "T2", text: "Document", status: "open", priority: "P2", claimed_by: null },
    ]);
    expect((await run(project, "gate list")).gates).toMatchObject([
      { gate_id: "G1", kind: "question", question: "Which database?", choice: null },
    ]);
    await run(project, "gate approve --gate-id G1 --choice 1");
    await run(project, "todo claim T2 --agent-id claude");
    expect((await run(project, "gate list")).gates).toEqual([]);
    expect((await run(project, "turn list")).turns).toMatchObject([
      { turn_id: "R1", outcome: "completed" },
      { turn_id: "R2", outcome: null },
    ]);
  });

  test("--format json works before, inside and after the command", async () => {
    const project = await useGoal("Port");
    const [before, ...others] = await Promise.all(
      [
        "--format json quota should-run",
        "quota --format json should-run",
        "quota should-run --format=json",
      ].map((line) => project.loopx(...words(line))),
    );
    expect(others).toEqual([before, before]);
    expect(JSON.parse(before?.stdout ?? "")).toEqual({
      ok: true,
      should_run: true,
      decision: "run",
      state: "eligible",
      reason_code: "todo_runnable",
      reason: "T1 is ready to run.",
      recommended_action: expect.stringContaining("loopx run"),
      requires_user_action: false,
      goal_id: "api",
      gate_id: null,
      selected_todo: { todo_id: "T1", text: "Port", reserved_for: null },
      quota: { allowed_slots: 40, spent_slots: 0 },
      next_wake_at: null,
    });
  });

  test("a turn's own output leaves stdout to the one object", async () => {
    const project = await useGoal("Port");
    const { stdout, stderr } = await project.loopx(
      ...words("run --command 'echo hi' --format json"),
    );
    expect(JSON.parse(stdout)).toMatchObject({ ok: true, turn_id: "R1" });
    expect(stderr).toContain("hi");
  });
});

test("the remaining commands succeed, as JSON and as text", async () => {
  const project = await useGoal("One", "Two", "Three");
  const writes = [
    "connect",
    "goal edit --constraint 'No new dependencies' --harness shell",
    "todo update T1 --priority P0 --check true",
    "todo claim T1",
    "todo release T1 --note Later",
    "handoff T1 --to claude --note 'Half done'",
    "todo supersede T2 Reads Writes",
    "todo cancel T3",
    "todo reopen T3",
    "note Careful --todo-id T1",
    "note --remove N1",
    "evidence add 'v1 is going away' --invalidates T3",
    "replan --reason E1 --retire T3",
    "monitor add ci --cron '0 9 * * 1' --prompt 'Anything new?'",
    "monitor remove M1",
    "monitor restore M1",
    "monitor remove M2",
    "allow 'npm run' --prefix",
    "quota set --slots 5 --turns 9 --window-hours 12 --minutes 60 --tokens 1000 --usd 2.5",
    "gate open Sure? --reminder",
    "gate reject",
    "todo complete T1 --evidence Done",
    "alert dismiss",
    "stop",
  ];
  expect(await outcomes(project, writes)).toEqual(
    Object.fromEntries(writes.map((line) => [line, "ok"])),
  );
  const reads = {
    status: "api: Move the API to v2",
    history: "Handed T1 to claude: Half done",
    allow: "prefix  npm run",
    tick: "Yes (replan)",
    "review-packet": "- No new dependencies",
    "goal list": "api  active  1/3 done  Move the API to v2",
    "goal show api": "Harnesses    shell",
    "todo list --status done": "T1  P0  done  One  [verified]",
    "todo show T2": "superseded; it was replaced by T4, T5",
    "gate list --all": "G1 (question, rejected): Sure?",
    "evidence list": "E1 claimed by owner: v1 is going away",
    "monitor list --all": "M1 (ended): ci",
    "quota show": "$0.00 of $2.50",
    "turn list": "No turns yet.",
  };
  for (const [line, text] of Object.entries(reads)) {
    expect(await project.loopx(...words(line)), line).toEqual({
      code: 0,
      stdout: expect.stringContaining(text),
      stderr: "",
    });
  }
});

describe("exit codes", () => {
  test("are 0 for a plain no, 1 for a refusal, 2 for bad usage and 3 for a no that matters", async () => {
    const project = await useGoal("Port");
    const exitOf = async (line: string) => (await project.loopx(...words(line))).code;
    expect(await exitOf("quota should-run --exit-code")).toBe(0);
    await project.ok("goal", "pause");
    const expected = {
      "quota should-run": 0,
      "todo show T9": 1,
      todo: 2,
      "quota should-run --exit-code": 3,
      "tick --exit-code": 3,
      "--goal-id api run --command true": 3,
    };
    for (const [line, code] of Object.entries(expected))
      expect(await exitOf(line), line).toBe(code);
  });

  test("a refusal in text goes to stderr, with its code and what to do", async () => {
    const project = await useGoal();
    expect(await project.loopx("todo", "claim", "T9")).toEqual({
      code: 1,
      stdout: "",
      stderr: "There is no todo T9. [unknown_todo]\nRun `loopx todo list` to see the ids.\n",
    });
  });
});

describe("should-run", () => {
  test.each([
    ["Chinese", "漢"],
    ["characters that JSON escapes", "\u007f"],
  ])("stays under 1 KB with the longest ids and %s", async (_name, character) => {
    const project = useProject();
    const text = character.repeat(4000);
    const longestId = "𠮷".repeat(64);
    await project.ok("goal", "add", text, "--goal-id", longestId);
    await project.ok("todo", "add", text);
    await project.ok("handoff", "T1", "--to", longestId, "--note", text);
    const answers = [await project.loopx(...words("quota should-run --format json"))];
    await project.ok("gate", "open", text);
    answers.push(await project.loopx(...words("quota should-run --format json")));
    expect(answers.map(({ stdout }) => JSON.parse(stdout).decision)).toEqual(["run", "ask"]);
    for (const { stdout } of answers) expect(Buffer.byteLength(stdout)).toBeLessThan(1000);
  });

  test("writes nothing, like every reader, even when a claim has lapsed", async () => {
    const project = await useGoal("Port");
    await run(project, "goal edit --turn-timeout 1ms");
    await run(project, "todo claim T1 --agent-id gone");
    const scratch = dirname(project.root);
    const before = filesIn(scratch);
    expect(await run(project, "quota should-run")).toMatchObject({ decision: "run" });
    expect((await run(project, "turn list")).turns).toMatchObject([{ outcome: "lost" }]);
    expect(filesIn(scratch)).toEqual(before);
  });

  test("tells an agent to go on inside its turn, and to stop once that has ended", async () => {
    const project = await useGoal("Port");
    await project.ok("run", "--command", "loopx status --format json > ../status.json");
    const [{ next }] = JSON.parse(project.read("../status.json") ?? "").goals;
    expect(next).toMatchObject({ should_run: true, reason_code: "own_turn" });
    const straggler = project.shell({ env: { LOOPX_AGENT_ID: "shell", LOOPX_TURN_ID: "R1" } });
    expect(await straggler.ok("quota", "should-run")).toMatchObject({
      should_run: false,
      reason_code: "turn_ended",
    });
  });
});

describe("several goals", () => {
  test("need --goal-id unless an id or LOOPX_GOAL_ID implies one", async () => {
    const project = await useGoal("Port");
    await run(project, "goal add Docs --goal-id docs");
    const expected = {
      "todo add Write": "1 goal_required",
      "todo add Write --goal-id docs": "ok",
      "todo add Test --after T1": "ok",
      "todo show T1 --goal-id docs": "1 wrong_goal",
      "goal pause api --goal-id docs": "2 usage",
    };
    expect(await outcomes(project, Object.keys(expected))).toEqual(expected);
    const inDocs = project.shell({ env: { LOOPX_GOAL_ID: "docs" } });
    await inDocs.ok("todo", "add", "Publish");
    expect((await inDocs.ok("todo", "list")).todos).toMatchObject([
      { text: "Write" },
      { text: "Publish" },
    ]);
    expect((await project.loopx("todo", "list")).stdout).toContain("T2  docs  P2  open  Write");
  });
});

describe("the workspace", () => {
  test("is found from a subfolder or LOOPX_WORKSPACE, and never made by accident", async () => {
    const project = await useGoal();
    project.write("src/deep/file", "");
    await project.shell({ cwd: "src/deep" }).ok("todo", "add", "From below");
    const named = project.shell({ cwd: "..", env: { LOOPX_WORKSPACE: project.root } });
    expect((await named.ok("todo", "list")).todos).toMatchObject([{ text: "From below" }]);
    const lost = [
      project.shell({ cwd: ".." }),
      project.shell({ env: { LOOPX_WORKSPACE: "gone" } }),
    ];
    for (const shell of lost) {
      expect(await shell.json("todo", "add", "Lost")).toMatchObject({
        error_code: "not_connected",
      });
    }
    expect(readdirSync(project.path(".."))).not.toContain(".loopx");
  });

  test("ignores itself, holds no absolute path, and works when copied or moved", async () => {
    const project = await useGoal("Port");
    await run(project, "todo add Test --check true");
    await run(project, "monitor add ci --every 5m --command true");
    await run(project, "tick");
    await project.ok("run", "--command", "loopx todo complete T1 --evidence Done");
    expect(project.git("status", "--porcelain")).toBe("");
    expect(JSON.stringify(filesIn(project.path(".loopx")))).not.toContain(dirname(project.root));

    cpSync(project.root, project.path("../copy"), { recursive: true });
    renameSync(project.root, project.path("../moved"));
    const [copy, moved] = [project.shell({ cwd: "../copy" }), project.shell({ cwd: "../moved" })];
    await copy.ok("todo", "cancel", "T2");
    // Commands are allowed per path, so the check waits for the owner again.
    expect(await moved.ok(...words("todo complete T2 --evidence Done"))).toMatchObject({
      status: "open",
    });
    await moved.ok("allow", "true");
    await moved.ok("tick");
    expect((await moved.ok("todo", "list")).todos).toMatchObject([
      { status: "done" },
      { status: "done", evidence: { kind: "verified" } },
    ]);
  });
});

test("an archived goal is out of the way until it is unarchived or resumed", async () => {
  const project = useProject({ git: "none" });
  const listed = async (...flags: string[]) =>
    (await project.ok("goal", "list", ...flags)).goals.map(({ goal_id }) => goal_id);
  await project.ok("goal", "add", "Mistake");
  await project.ok("gate", "open", "Really?");
  await project.ok("goal", "add", "Ship");
  await project.ok("goal", "archive", "mistake");
  expect([await listed(), await listed("--all")]).toEqual([["ship"], ["mistake", "ship"]]);
  expect((await project.ok("gate", "list")).gates).toEqual([]);
  expect((await project.ok("todo", "add", "Work")).goal_id).toBe("ship");

  await project.ok("goal", "archive");
  expect((await project.ok("quota", "should-run")).decision).toBe("paused");
  await project.ok("goal", "unarchive", "ship");
  await project.ok("goal", "resume", "mistake");
  expect((await project.ok("status")).goals).toMatchObject([
    { status: "active" },
    { status: "paused" },
  ]);
});
