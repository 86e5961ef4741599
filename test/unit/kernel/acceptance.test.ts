import { describe, expect, test } from "vitest";
import type { Actor } from "../../../src/kernel/model";
import * as op from "../../../src/kernel/operations";
import { OWNER } from "../../../src/kernel/state";
import { type Call, Kernel, selfDriven } from "../../support/kernel";

const finished = (goal: object): Kernel => {
  const kernel = Kernel.with(["One"], goal);
  kernel.complete();
  return kernel;
};
const command = { accept_commands: ["make"] };

test("acceptance runs once at the start, to show what fails, and finishes nothing", () => {
  const kernel = Kernel.with(["One"], { accept_commands: ["lint", "make"] });
  kernel.accept(true, false);
  expect([kernel.says(), kernel.dueProbes]).toEqual(["run T1", []]);
  expect(kernel.packet()).toContain("`make` passes (last run: failed)");
});

test.each([
  ["before any work", 0, "ask signoff_gate"],
  ["after some work", 1, "done goal_done"],
])("a passing command that is given %s leads to the right end", (_, doneBefore, expected) => {
  const kernel = Kernel.with(["One", "Two"], { accept_commands: ["mkae"] });
  kernel.accept(false);
  if (doneBefore) kernel.complete();
  kernel.owner(op.editGoal, command);
  expect(kernel.dueProbes).toEqual(doneBefore ? [] : ["acceptance of g"]);
  if (!doneBefore) kernel.accept(true);
  kernel.turn([[op.replan, { reason: "It holds.", keep: ["T2"] }]]);
  for (let done = doneBefore; done < 2; done += 1) kernel.complete();
  kernel.accept(true);
  expect(kernel.says()).toBe(expected);
});

test("a pass at the start does not count at the end", () => {
  const kernel = Kernel.with(["One"], command);
  kernel.accept(true);
  kernel.complete();
  expect([kernel.says(), kernel.dueProbes]).toEqual(["wait acceptance_due", ["acceptance of g"]]);
});

test.each([
  [command, [true], "done goal_done"],
  [{ accept_commands: ["lint", "make"] }, [true, false], "replan acceptance_failed"],
  [{ ...command, accept: ["It reads well"] }, [true], "ask signoff_gate"],
  [{ ...command, accept: ["It reads well"] }, [false], "replan acceptance_failed"],
])("with every todo closed, %j giving %j leads to %s", (goal, verdicts, expected) => {
  const kernel = finished(goal);
  kernel.accept(...verdicts);
  expect(kernel.says()).toBe(expected);
});

test.each([
  [{}, []],
  [{ accept: ["It reads well"] }, ["It reads well"]],
])("with no commands, %j waits for the owner to sign off %j", (goal, details) => {
  expect(finished(goal).gates).toMatchObject([{ kind: "signoff", details }]);
});

test("an agent that retires every todo has not finished the goal", () => {
  const kernel = Kernel.with(["One"], command);
  kernel.as(selfDriven("bob"), op.replan, { reason: "All done.", retire: ["T1"] });
  expect(kernel.says()).toBe("wait acceptance_due");
});

test("an open question keeps a passing goal from finishing, and a reminder does not", () => {
  const kernel = finished(command);
  kernel.owner(op.askOwner, { question: "Renew the certificate", reminder: true });
  kernel.owner(op.askOwner, { question: "Really?" });
  kernel.accept(true);
  expect(kernel.goal.status).toBe("active");
  kernel.owner(op.approveGate, { gate_id: "G2" });
  expect(kernel.goal.status).toBe("done");
});

test("changing the criteria runs them again, with no replan", () => {
  const kernel = finished(command);
  kernel.accept(false);
  kernel.owner(op.editGoal, { accept_commands: ["make quick"] });
  expect(kernel.says()).toBe("wait acceptance_due");
});

test("failed acceptance waits on a live monitor, and runs again when it fires", () => {
  const kernel = finished(command);
  kernel.owner(op.addMonitor, { name: "Merge", every: "5m", command: "pr state" });
  kernel.poll("open");
  kernel.accept(false);
  expect(kernel.says()).toBe("wait watching");
  kernel.poll("merged");
  kernel.accept(true);
  expect([kernel.goal.status, kernel.store.state.monitors.get("M1")?.live]).toEqual([
    "done",
    false,
  ]);
});

test.each<[string, Call, string[]]>([
  ["gated", [op.askOwner, { question: "Go on?" }], ["acceptance of g"]],
  ["throttled", [op.setQuota, { slots: 0 }], ["acceptance of g"]],
  ["paused", [op.pauseGoal, {}], []],
])("while the goal is %s, the probes due are as listed", (_state, call, due) => {
  const kernel = finished(command);
  kernel.owner(...call);
  expect(kernel.dueProbes).toEqual(due);
});

describe("a done goal", () => {
  const done = (): Kernel => {
    const kernel = finished(command);
    kernel.accept(true);
    return kernel;
  };

  test.each<[Call, string]>([
    [[op.addTodo, { text: "More" }], "run T2"],
    [[op.reopenTodo, { todo_id: "T1" }], "run T1"],
  ])("is reopened by the owner's todo, and must pass again (%#)", (call, expected) => {
    const kernel = done();
    kernel.owner(...call);
    expect([kernel.says(), kernel.complete(), kernel.says()]).toEqual([
      expected,
      "completed",
      "wait acceptance_due",
    ]);
  });

  test.each<[string, Actor, Call]>([
    ["an agent's todo", selfDriven("bob"), [op.addTodo, { text: "More" }]],
    ["an agent's question", selfDriven("bob"), [op.askOwner, { question: "More?" }]],
    ["a monitor", OWNER, [op.addMonitor, { name: "CI", every: "5m", command: "ci" }]],
    ["resuming", OWNER, [op.resumeGoal, {}]],
  ])("refuses %s", (_what, actor, call) => {
    expect(done().refusal(actor, ...call)).toBe("goal_done");
  });
});

test.each([
  [{ text: "An easier one" }, "ask signoff_gate"],
  [{ text: "Another way", check: "npm test" }, "done goal_done"],
])("an agent that retires the owner's checked todo for %j gets %s", (todo, expected) => {
  const kernel = Kernel.with([{ check: "npm test" }], command);
  kernel.turn([[op.replan, { reason: "Simpler", retire: ["T1"], add: [todo] }]]);
  kernel.complete();
  kernel.accept(true);
  expect(kernel.says()).toBe(expected);
  for (const { details } of kernel.gates)
    expect(details).toEqual(['codex retired T1 ("Simpler"), so your check never passed: npm test']);
});

test.each([
  [{ accept_commands: ["make", "lint"] }, "wait acceptance_due"],
  [{ objective: "Ship it, spelt better" }, "done goal_done"],
])("editing a done goal with %j leads to %s", (change, expected) => {
  const kernel = finished(command);
  kernel.accept(true);
  kernel.owner(op.editGoal, change);
  expect(kernel.says()).toBe(expected);
});
