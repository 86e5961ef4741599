import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import type { Project } from "../../support/project";
import { COMPLETE, linesOf, outcomes, untilSaid, useGoal, waitFor } from "./support";

/** In one step, so that no poll reads it half written. */
function setValue(project: Project, value: string): void {
  project.write("../next", value);
  renameSync(project.path("../next"), project.path("../value"));
}

/** Adds a monitor that reads `../value`. `pollsOf` sets that, and returns once a poll has been recorded. */
async function watch(project: Project, command: string, ...flags: string[]) {
  const counted = `value=$(cat ../value); echo "$value $LOOPX_LAST_SUCCESS_AT" >> ../polls; ${command}`;
  await project.ok("monitor", "add", "watch", "--every", "1s", "--command", counted, ...flags);
  return async function pollsOf(...values: string[]): Promise<void> {
    for (const value of values) {
      setValue(project, value);
      const before = linesOf(project, "../polls").length;
      await expect
        .poll(async () => (await project.ok("tick")) && linesOf(project, "../polls").length)
        .toBeGreaterThan(before);
    }
  };
}

async function evidenceOf(project: Project): Promise<string[]> {
  const { evidence } = await project.ok("evidence", "list");
  return evidence.map(({ text }: { text: string }) => text.replace("Monitor M1 (watch): ", ""));
}

const monitorOf = async (project: Project) => (await project.ok("monitor", "list")).monitors[0];

test.each([
  ["changed", "echo $value; date +%N >&2", "a b b a", [/to "b"/, /to "a"/]],
  ["fails", "exit $value", "1 1 0 2", [/exit code 1/, /exit code 2/]],
  ["above:2", "echo Rate; echo $value%", "2 2.5 9 1 3", [/2.5 is above 2/, /3 is above 2/]],
  ["below:0", "echo $value", "0 -1 -2", [/-1 is below 0/]],
])("--when %s fires once per change", async (when, command, values, expected) => {
  const project = await useGoal([]);
  const pollsOf = await watch(project, command, "--when", when);
  await pollsOf(...values.split(" "));
  expect(await evidenceOf(project)).toEqual(expected.map((text) => expect.stringMatching(text)));
});

test("a broken poll alerts, hides no change, and is told when it last succeeded", async () => {
  const project = await useGoal([]);
  const command = '[ $value != out ] || { echo "Login expired" >&2; exit 4; }; echo $value';
  const pollsOf = await watch(project, command);
  await pollsOf("a");
  const { last_success_at } = await monitorOf(project);

  await pollsOf("out");
  expect(await monitorOf(project)).toMatchObject({ status: "broken", last_success_at });
  expect((await project.loopx("status")).stdout).toContain(
    "cannot poll: exit code 4. Login expired",
  );
  expect(await evidenceOf(project)).toEqual([]);

  await pollsOf("b");
  expect(await evidenceOf(project)).toEqual(['the output changed to "b".']);
  expect(linesOf(project, "../polls")).toEqual([
    "a ",
    `out ${last_success_at}`,
    `b ${last_success_at}`,
  ]);
});

test.each([
  ["sleep 600", "1s", "timed out after 1s"],
  ["no-such-tool", "1m", "exit code 127"],
])("`%s` is a broken poll, not a failure to act on", async (command, timeout, problem) => {
  const project = await useGoal([]);
  const flags = ["--every", "1h", "--when", "fails", "--timeout", timeout];
  await project.ok("monitor", "add", "watch", "--command", command, ...flags);
  await project.ok("tick");
  expect((await monitorOf(project)).problem).toContain(problem);
  expect(await evidenceOf(project)).toEqual([]);
});

test("--then notifies, adds a todo, opens a gate and owes a replan", async () => {
  const project = await useGoal(["Deploy"]);
  const reactions = ["notify", "todo", "gate:T1", "replan"].flatMap((each) => ["--then", each]);
  const pollsOf = await watch(project, "echo $value", "--when", "above:2", ...reactions);

  await pollsOf("5");

  expect((await project.loopx("status")).stdout).toMatch(/Alerts.*5 is above 2/);
  expect((await project.ok("todo", "list")).todos).toMatchObject([
    { todo_id: "T1" },
    { todo_id: "T2", text: "Respond to Monitor M1 (watch)" },
  ]);
  expect((await project.ok("gate", "list")).gates).toMatchObject([{ blocks: ["T1"] }]);
  expect(await project.ok("quota", "should-run")).toMatchObject({ decision: "replan" });
});

test("autopilot polls without an agent until --then resume gives it work", async () => {
  const project = await useGoal(["Merge"]);
  setValue(project, "pending");
  await watch(project, "echo $value", "--then", "resume:T1");
  const run = project.start("run", "--loop", "--command", `cat > ../packet; ${COMPLETE}`);
  await expect.poll(() => linesOf(project, "../polls").length).toBeGreaterThan(1);
  expect(await outcomes(project)).toEqual([]);

  setValue(project, "green");

  await untilSaid(run, "Turn R1: completed");
  expect(project.read("../packet")).toContain('the output changed to "green"');
});

test("a slow poll that another runner has overtaken does not fire", async () => {
  const project = await useGoal([]);
  const pollsOf = await watch(project, `[ -z "$SLOW" ] || ${waitFor("../go")}; echo $value`);
  await pollsOf("a");
  const slow = project.shell({ env: { SLOW: "1" } }).start("run", "--loop", "--command", "true");
  await expect.poll(() => linesOf(project, "../polls")).toHaveLength(2);

  await pollsOf("b");
  project.write("../go", "");

  await expect.poll(() => linesOf(project, "../polls").length).toBeGreaterThan(3);
  expect(await evidenceOf(project)).toEqual(['the output changed to "b".']);
  expect(slow.child.exitCode).toBeNull();
});
