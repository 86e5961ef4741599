import { expect, onTestFinished, test } from "vitest";
import { processesIn } from "../../support/model/processes";
import { type Project, useProject } from "../../support/project";
import { COMPLETE, linesOf, outcomes, untilSaid, useGoal, waitFor } from "./support";

const loop = (agent: string, ...flags: string[]): string[] => [
  ...["run", "--loop", "--command", agent],
  ...flags,
];
const autopilotOf = async (project: Project): Promise<string> =>
  (await project.ok("status")).autopilot;

test("says what it will do and what already fails, then works until acceptance passes", async () => {
  const project = useProject();
  await project.ok("goal", "add", "Ship it", "--goal-id", "ship", "--accept-command", "cat T1 T2");
  for (const text of ["One", "Two"]) await project.ok("todo", "add", text);

  const { code, stdout } = await project.loopx(...loop(`: > "$LOOPX_TODO_ID"; ${COMPLETE}`));

  expect(stdout).toContain("ship: 2 todos open. At most 60 more turns now");
  expect(stdout).toMatch(/Acceptance at the start: cat T1 T2\n.*Fails for now.*Turn R1/s);
  expect(stdout).toMatch(/^\[\d{4}-\d\d-\d\d \d\d:\d\d\]$/m);
  expect(stdout).toContain("Autopilot has finished, after 2 turns.");
  expect(code).toBe(0);
});

test("waits at a gate, and wakes on the approval with the answer in the packet", async () => {
  const project = await useGoal(["Work"]);
  await project.ok("gate", "open", "Which database?");
  expect(await project.ok(...loop("exit 1", "--until-idle"))).toMatchObject({
    ended: "idle",
    turns: [],
  });
  const run = project.start(...loop(`cat > ../packet; ${COMPLETE}`));
  await untilSaid(run, "Which database?");
  expect(project.read("../packet")).toBeNull();

  await project.ok("gate", "approve", "--note", "Use SQLite");

  await untilSaid(run, "Turn R1: completed");
  expect(project.read("../packet")).toContain("Use SQLite");
});

test("--stop-by ends the loop, and a turn that is still running", async () => {
  const project = await useGoal(["Work"]);
  expect(await project.ok(...loop("sleep 600", "--stop-by", "3s"))).toMatchObject({
    ended: "stop_by",
  });
  expect(await outcomes(project)).not.toContain(null);
  await expect.poll(() => processesIn(project.root)).toEqual([]);
});

test("--detach outlives its parent, and obeys `loopx stop`", async () => {
  const project = await useGoal(["One", "Two"]);
  onTestFinished(async () => void (await project.loopx("stop")));
  const agent = `${waitFor("../$LOOPX_TODO_ID")}; ${COMPLETE}`;
  const { log } = await project.ok(...loop(agent, "--detach"));

  project.write("../T1", "");
  await expect.poll(() => outcomes(project)).toEqual(["completed", null]);
  await project.ok("stop");

  await expect.poll(() => processesIn(project.root)).toEqual([]);
  expect(await outcomes(project)).toEqual(["completed", "stopped"]);
  expect(project.read(log)).toContain("Autopilot was stopped, after 2 turns.");
});

test("--detach refuses a missing harness at once, even while the work is gated", async () => {
  const project = await useGoal(["Work"]);
  onTestFinished(async () => void (await project.loopx("stop")));
  await project.ok("gate", "open", "Go?");
  expect(await project.json("run", "--loop", "--detach", "--harness", "codex")).toMatchObject({
    exit: 1,
    error_code: "harness_missing",
  });
  expect(await autopilotOf(project)).toBe("off");
});

test("an autopilot that cannot go on leaves an alert", async () => {
  const project = await useGoal(["Work"]);
  expect((await project.loopx("run", "--loop", "--harness", "codex")).code).toBe(1);
  expect((await project.loopx("status")).stdout).toContain(
    "Autopilot ended early. Codex was not found",
  );
});

test("two autopilots take turns in one working tree, within one quota", async () => {
  const project = await useGoal(["One", "Two", "Three", "Four"]);
  await project.ok("quota", "set", "--slots", "3");
  const agent = `echo in >> ../log; ${COMPLETE}; echo out >> ../log`;

  await Promise.all([1, 2].map(() => project.ok(...loop(agent, "--until-idle"))));

  expect(linesOf(project, "../log").join(" ")).toBe("in out in out in out");
  expect(await project.ok("quota", "should-run")).toMatchObject({ decision: "throttled" });
});

test("Pause lets the running turn finish, and holds across a restart", async () => {
  const project = await useGoal(["One", "Two"]);
  const agent = `${waitFor("../go")}; ${COMPLETE}`;
  const first = project.start(...loop(agent));
  await untilSaid(first, "Turn R1");
  await project.ok("goal", "pause");
  project.write("../go", "");
  await untilSaid(first, "paused");
  first.child.kill("SIGKILL");
  await first.result;
  expect(await autopilotOf(project)).toBe("interrupted");

  const second = project.start(...loop(agent));
  await untilSaid(second, "paused");
  expect(await outcomes(project)).toEqual(["completed"]);
  await project.ok("goal", "resume");
  await untilSaid(second, "Turn R2: completed");

  await project.ok("stop");
  expect((await second.result).code).toBe(0);
  expect(await autopilotOf(project)).toBe("off");
});

test("a closed terminal leaves autopilot interrupted, until it is stopped", async () => {
  const project = await useGoal(["Work"]);
  const run = project.start("--format", "json", ...loop("while sleep 0.1; do echo working; done"));
  await untilSaid(run, "working");
  for (const stream of [run.child.stdout, run.child.stderr]) stream?.destroy();
  run.child.kill("SIGHUP");
  await run.result;

  expect(run.child.signalCode).toBe("SIGHUP");
  expect((await project.ok("turn", "show")).turn.detail).toContain("Its terminal closed");
  expect(await autopilotOf(project)).toBe("interrupted");
  await project.ok("stop");
  expect(await autopilotOf(project)).toBe("off");
});

test("goals get turns in turn", async () => {
  const project = await useGoal(["One", "Two", "Three"]);
  await project.ok("goal", "add", "Document it", "--goal-id", "docs");
  for (const text of ["Four", "Five"]) await project.ok("todo", "add", text, "--goal-id", "docs");

  await project.ok(...loop(`echo "$LOOPX_GOAL_ID" >> ../goals; ${COMPLETE}`, "--until-idle"));

  expect(linesOf(project, "../goals")).toEqual(["ship", "docs", "ship", "docs", "ship"]);
});

test("idle sleep is held off for as long as autopilot runs", async () => {
  const project = await useGoal(["Work"]);
  await project.ok("goal", "pause");
  const standIn = `#!/bin/sh\ncd '${project.path("../tools")}'\necho "$1 $ELECTRON_RUN_AS_NODE" > asked\nexec sleep 600\n`;
  for (const tool of ["systemd-inhibit", "caffeinate"]) project.write(`../tools/${tool}`, standIn);
  const run = project.shell({ env: { ELECTRON_RUN_AS_NODE: "1" } }).start(...loop(COMPLETE));
  await expect.poll(() => processesIn(project.path("../tools"))).toEqual(["sleep"]);
  expect(project.read("../tools/asked")).toMatch(/^(--what=idle|-i) \n$/);

  run.child.kill("SIGKILL");

  await expect.poll(() => processesIn(project.path("../tools"))).toEqual([]);
});

test.each([
  ["does nothing", "true"],
  ["changes files", 'echo "$LOOPX_TURN_ID" >> work.txt'],
])("an agent that %s and never writes back meets a gate within 5 turns", async (_, agent) => {
  const project = await useGoal(["First"]);
  const more = Array.from({ length: 30 }, (_, index) => ["--add", `Todo ${index}`]).flat();
  await project.ok("replan", "--reason", "More work", ...more);

  const { turns } = await project.ok(...loop(agent, "--until-idle"));

  expect(turns).toHaveLength(5);
  expect((await project.ok("gate", "list")).gates).toMatchObject([{ kind: "breaker" }]);
});
