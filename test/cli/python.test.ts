import { expect, test } from "vitest";
import { useProject } from "../support/project";
import {
  pythonTodo,
  RUNTIME,
  STATE_FILE,
  stateFile,
  writePythonWorkspace,
} from "../support/python-workspace";

const PAINT = pythonTodo(" ", "[P1] Paint the door", "door", "validation_command=touch%20ran");

test("their goal is shown read-only, imported once, and never written", async () => {
  const project = useProject();
  const state = stateFile([PAINT]);
  writePythonWorkspace(project, state);
  const untracked = project.git("status", "--porcelain", "--untracked-files=all");
  expect((await project.shell({ cwd: ".codex" }).ok("status")).goals).toMatchObject([
    {
      goal_id: "shop",
      read_only: true,
      todos: [{ text: "Paint the door" }],
      next: { should_run: false },
    },
  ]);
  expect(await project.json("todo", "add", "Sweep")).toMatchObject({
    error_code: "read_only_goal",
  });
  expect(await project.json("import", "--agent-id", "ana")).toMatchObject({
    error_code: "owner_only",
  });
  const preview = await project.ok("import", "--dry-run");
  expect(project.read(".loopx/journal.jsonl")).toBe(null);

  expect((await project.ok("import")).imported).toEqual(preview.imported);
  const journal = project.read(".loopx/journal.jsonl");
  expect(journal?.trim().split("\n")).toHaveLength(1);
  expect(await project.ok("import")).toMatchObject({ imported: [], warnings: [] });
  expect([project.read(".loopx/journal.jsonl"), project.read(STATE_FILE)]).toEqual([
    journal,
    state,
  ]);
  expect(project.git("status", "--porcelain", "--untracked-files=all")).toBe(untracked);

  await project.ok("todo", "add", "Sweep", "--after", "todo_door");
  await project.json("todo", "complete", "todo_door", "--evidence", "red");
  expect(await project.ok("quota", "should-run")).toMatchObject({ decision: "ask", gate_id: "G1" });
  expect(project.read("ran")).toBe(null);

  project.write(STATE_FILE, `\ufeff${state.replaceAll("\n", "\r\n")}`);
  expect((await project.ok("status")).warnings).toEqual([]);
  project.write(STATE_FILE, stateFile([PAINT, "- [ ] Hang the sign"]));
  expect((await project.ok("status")).warnings).toEqual([expect.stringContaining("has changed")]);
  await project.ok("import", "--dismiss-changes");
  expect((await project.ok("status")).warnings).toEqual([]);
});

test("spend in the window is carried, less what was voided", async () => {
  const project = useProject({ git: "none" });
  writePythonWorkspace(project, stateFile([PAINT]), { quota: { compute: 0.01, window_hours: 5 } });
  const ago = (hours: number): string => new Date(Date.now() - hours * 3_600_000).toISOString();
  const mistaken = ago(2);
  const runs = [
    [ago(9), "spent", { slots: 5 }],
    [ago(3), "spent", { slots: 3 }],
    [mistaken, "spent", { slots: 1 }],
    [ago(1), "voided", { voided_run_generated_at: mistaken }],
  ] as const;
  const rows = runs.map(([generated_at, kind, quota_event], index) => {
    project.write(`${RUNTIME}/goals/shop/runs/${index}.json`, JSON.stringify({ quota_event }));
    return JSON.stringify({
      generated_at,
      classification: `quota_slot_${kind}`,
      json_path: `/old/${index}.json`,
    });
  });
  project.write(`${RUNTIME}/goals/shop/runs/index.jsonl`, `${rows.join("\n")}\n{torn`);
  await project.ok("import");
  expect(await project.ok("quota", "should-run")).toMatchObject({
    decision: "throttled",
    quota: { allowed_slots: 3, spent_slots: 3 },
  });
});

test("a projection of 2.x is marked, and needs the override", async () => {
  const project = useProject({ git: "none" });
  writePythonWorkspace(
    project,
    stateFile([PAINT, "  <!-- loopx:todo-archive-pointer todo_id=todo_other -->"]),
  );
  expect((await project.loopx("status")).stdout).toContain(
    "shop (Python LoopX, read-only, partial)",
  );
  expect(await project.json("import")).toMatchObject({ error_code: "partial_source" });
  expect((await project.ok("import", "--allow-partial")).imported[0].aliases).toEqual({
    todo_door: "T1",
  });
});

test("another tool's .loopx/ causes no error, and keeps its files", async () => {
  const project = useProject();
  const theirs = {
    ".loopx/registry.json": '{"goals":[{"id":"x"}]}',
    ".loopx/.gitignore": "cache/\n",
  };
  for (const [name, text] of Object.entries(theirs)) project.write(name, text);
  expect(await project.json("import")).toMatchObject({ error_code: "nothing_to_import" });
  await project.ok("connect", "--objective", "Ship it");
  expect((await project.ok("status")).goals).toMatchObject([{ objective: "Ship it" }]);
  expect((await project.loopx("doctor", "--repair")).stdout).toContain(
    "does not keep the journal out of git",
  );
  expect(Object.keys(theirs).map(project.read)).toEqual(Object.values(theirs));
});
