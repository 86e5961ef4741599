import { expect, test } from "vitest";
import { useProject } from "../support/project";
import { JOURNAL, words } from "./helpers";

async function useDemo() {
  const project = useProject();
  await project.ok("connect", "--goal-id", "demo", "--objective", "Ship the CSV export");
  const run = (line: string) => project.json(...words(line));
  await run("todo add --goal-id demo --role agent --action-kind code --text '[P1] Write'");
  return { ...project, run };
}

const ALICE = "--goal-id demo --agent-id alice";
const SHOULD_RUN = `quota should-run ${ALICE} --runtime-profile generic_cli --scan-root .`;
const CLAIM = `todo claim ${ALICE} --claimed-by alice --todo-id`;
const SPEND = `quota spend-slot ${ALICE} --slots 1 --source controller`;

test("their tick spends one slot, whether it finishes its todo or not", async () => {
  const { run, ok, write } = await useDemo();
  await ok("quota", "set", "--slots", "2");
  const ticks = [
    `register-agent ${ALICE} --agent-id bob --execute`,
    SHOULD_RUN,
    `${CLAIM} T1`,
    `todo update ${ALICE} --todo-id T1 --status open --note 'Half done' --evidence 'It parses'`,
    `refresh-state ${ALICE} --classification step_0 --next-action 'Print it'`,
    SPEND,
    `${SPEND} --execute --turn-instance-id a`,
    `${SPEND} --execute --turn-instance-id a`,
    `${CLAIM} T1`,
    `todo complete ${ALICE} --todo-id T1 --evidence ok --next-agent-todo Document --next-claimed-by bob`,
    `${SPEND} --execute`,
    "quota should-run --agent-id bob --available-capability a --available-capability b",
    "todo claim --todo-id T2 --claimed-by bob",
  ];
  const replies = [];
  for (const line of ticks) {
    if (line === SPEND) write("export.ts", "half");
    replies.push(await run(line));
  }

  expect(replies).toMatchObject([
    { ok: true },
    { should_run: true, effective_action: "normal_run", selected_todo: { todo_id: "T1" } },
    { claimed_by: "alice" },
    { ok: true },
    { evidence_id: "E2" },
    { executed: false },
    { executed: true, quota: { spent_slots: 1 } },
    { executed: false, quota: { spent_slots: 1 } },
    { turn_id: "R2" },
    { status: "done" },
    { executed: false, quota: { spent_slots: 2, spent_turns: 2 } },
    { exit: 0, should_run: false, state: "throttled", effective_action: "throttled_skip" },
    { exit: 1, error_code: "should_not_run" },
  ]);
  const { packet } = await ok("review-packet", "--todo-id", "T2");
  expect(packet).toContain("classification: step_0; next action: Print it");
  expect((await ok("todo", "list")).todos).toMatchObject([
    { text: "Write", priority: "P1" },
    { text: "Document", priority: "P1", after: ["T1"], reserved_for: "bob" },
  ]);
});

test("a tick counts as one turn and toward the breaker, with a claim or without", async () => {
  const { run, ok } = await useDemo();
  await ok("goal", "edit", "--max-without-progress", "4");
  const spend = () => run(`${SPEND} --execute`);
  await run(`${CLAIM} T1`);
  await spend();
  await spend();
  await run("quota spend-slot --execute");
  expect(await run(SHOULD_RUN)).toMatchObject({ decision: "replan" });
  expect(await spend()).toMatchObject({ quota: { spent_slots: 0, spent_turns: 4 } });
  expect(await spend()).toMatchObject({ executed: false, quota: { spent_turns: 4 } });
  expect((await ok("gate", "list")).gates).toMatchObject([{ kind: "breaker" }]);
  expect((await ok("turn", "list")).turns).toMatchObject(
    ["no_progress", "no_progress", "no_progress", "replan_noop"].map((outcome) => ({
      agent_id: "alice",
      outcome,
    })),
  );
});

test("their todos keep their priority, status and condition, and a retry adds none", async () => {
  const { run, ok } = await useDemo();
  const add = "todo add --goal-id demo --role agent";
  await run(`${add} --claimed-by alice --task-class advancement_task --text '[P1] Write'`);
  await run(`${add} --status deferred --resume-when todo_done:T1 --text '[P0] Release'`);
  await run(`${add} --task-class blocker --text 'The vendor is down'`);
  await run(`${CLAIM} T1`);
  await run(`todo update ${ALICE} --todo-id T1 --clear-claim`);
  expect((await ok("todo", "list")).todos).toMatchObject([
    { todo_id: "T1", claimed_by: null },
    { text: "Release", priority: "P0", status: "open", after: ["T1"] },
    { priority: "P4", status: "blocked" },
  ]);
});

test("a runner can open a gate, and has no way to close one", async () => {
  const { run, ok } = await useDemo();
  const gate = "--role user --task-class user_gate --global-gate --text '[P0] Which format?'";
  const open = () => run(`todo add ${ALICE} ${gate}`);
  expect([await open(), await open()]).toMatchObject([{ todo_id: "G1" }, { todo_id: "G1" }]);
  expect((await run("todo complete G1 --evidence yes")).next).toContain("gate approve G1");
  for (const line of [
    `todo complete ${ALICE} --todo-id G1 --evidence yes --no-follow-up`,
    "todo complete --todo-id G1 --evidence yes",
    "todo complete --todo-id G1 --evidence yes --decision-outcome approve",
    `todo update ${ALICE} --todo-id G1 --status done --note yes`,
    `todo complete ${ALICE} --todo-id T1 --evidence yes --next-agent-todo More`,
  ]) {
    expect(await run(line), line).toMatchObject({ ok: false });
  }
  expect(await run(SHOULD_RUN)).toMatchObject({ should_run: false, state: "operator_gate" });
  expect((await ok("todo", "list")).todos).toHaveLength(1);
});

test("what is not mapped is refused by name, and changes nothing", async () => {
  const { run, read } = await useDemo();
  const before = read(JOURNAL);
  for (const [line, name] of Object.entries({
    "task-lease acquire --owner alice": "'task-lease'. That is Python LoopX's",
    "todo archive-completed --execute": "archive-completed",
    "todo claim T1 --claimed-by alice --dry-run": "--dry-run",
    "todo claim T1 --claimed-by alice --agent-id bob": "--claimed-by",
    "todo add --role agent --task-class continuous_monitor --text Watch": "continuous_monitor",
    "todo add --role agent --resume-when pr_merged:#4 --text Release": "--resume-when",
    "quota spend-slot --slots 3 --execute": "--slots",
  })) {
    expect(await run(line)).toMatchObject({ exit: 2, error: expect.stringContaining(name) });
  }
  expect(read(JOURNAL)).toBe(before);
});

test("their global options work from another folder", async () => {
  const project = await useDemo();
  const { stdout } = await project
    .shell({ cwd: ".." })
    .loopx(
      ...["--registry", project.path(".loopx/registry.json"), "--runtime-root=elsewhere"],
      ...["--format", "markdown", "quota", "should-run", "--goal-id", "demo"],
    );
  expect(stdout).toContain("T1 is ready to run.");
});
