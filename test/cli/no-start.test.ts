import { expect, test } from "vitest";
import type { Project } from "../support/project";
import { JOURNAL, useGoal, useMcp, words } from "./helpers";

const AGENT = ["--command", "touch ../started"];

const HOLDS: Record<string, (project: Project) => unknown> = {
  ask: (project) => project.ok("gate", "open", "Which database?"),
  paused: (project) => project.ok("goal", "pause"),
  throttled: (project) => project.ok("quota", "set", "--turns", "0"),
  unhealthy: (project) =>
    project.write(JOURNAL, project.read(JOURNAL)?.replace("Port", "Sort") ?? ""),
};

test("the agent of these tests does start when nothing holds the goal", async () => {
  const project = await useGoal("Port");
  await project.ok("run", ...AGENT);
  expect(project.read("../started")).toBe("");
});

test.each(Object.keys(HOLDS))("no route starts a turn while the answer is %s", async (decision) => {
  const project = await useGoal("Port");
  await HOLDS[decision]?.(project);
  const damaged = decision === "unhealthy";
  const error_code = damaged ? "journal_damaged" : "should_not_run";
  const mcp = await useMcp(project);
  const no = { should_run: false, decision };
  expect(await project.ok("quota", "should-run")).toMatchObject(no);
  expect(await mcp.call("status")).toMatchObject(no);

  for (const flags of [[], ["--todo-id", "T1"], ["--agent-id", "other"]]) {
    expect(await project.json("run", ...AGENT, ...flags)).toMatchObject({ exit: 3, error_code });
  }
  for (const line of ["todo claim T1", "todo complete T1 --evidence Done"]) {
    expect(await project.json(...words(line), "--agent-id", "self")).toMatchObject({
      exit: 1,
      error_code,
    });
  }
  expect(await mcp.call("todo_claim", { todo_id: "T1" })).toMatchObject({ error_code });
  expect(await mcp.call("todo_complete", { todo_id: "T1", evidence: "Done" })).toMatchObject({
    error_code,
  });

  const loop = ["run", ...AGENT, "--loop", "--until-idle"];
  expect(await project.json(...loop)).toMatchObject({ exit: damaged ? 3 : 0 });
  expect(await project.json(...loop, "--detach")).toMatchObject({ exit: damaged ? 3 : 0 });
  if (!damaged) {
    await expect.poll(async () => (await project.ok("status")).autopilot).toBe("off");
    expect((await project.ok("turn", "list")).turns).toEqual([]);
  }
  expect(project.read("../started")).toBeNull();
});

test("a gate on one todo holds that todo alone", async () => {
  const project = await useGoal("Port", "Document");
  await project.ok("gate", "open", "Which database?", "--blocks", "T1");
  expect(await project.json("run", ...AGENT, "--todo-id", "T1")).toMatchObject({
    exit: 3,
    gate_id: "G1",
  });
  expect(project.read("../started")).toBeNull();
  expect(await project.ok("run", ...AGENT)).toMatchObject({ todo_id: "T2" });
});
