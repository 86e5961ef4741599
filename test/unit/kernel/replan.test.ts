import { describe, expect, test } from "vitest";
import * as op from "../../../src/kernel/operations";
import { type Call, CHANGED, Kernel, selfDriven, times } from "../../support/kernel";

const doubt: Call = [op.addClaimedEvidence, { text: "The API moved.", invalidates: ["T1"] }];
const keep: Call = [op.replan, { reason: "It still holds.", keep: ["T1"] }];
const add: Call = [op.replan, { reason: "More is needed.", add: [{ text: "More" }] }];

const TRIGGERS: Record<string, (kernel: Kernel) => unknown> = {
  evidence: (kernel) => kernel.as(selfDriven("bob"), ...doubt),
  owner: (kernel) => kernel.owner(op.editGoal, { objective: "Ship it on Windows too" }),
  stall: (kernel) => times(3, () => kernel.turn()),
  acceptance: (kernel) => [kernel.complete(), kernel.accept(false)],
};

function triggeredBy(trigger: string): Kernel {
  const kernel = Kernel.with(["One"], { accept_commands: ["make"] });
  TRIGGERS[trigger]?.(kernel);
  return kernel;
}

describe.each([
  ["evidence", "replan plan_invalidated", "E1 invalidates T1: The API moved.", null],
  ["owner", "replan plan_invalidated", "The owner changed the goal's objective.", null],
  ["stall", "replan work_stalled", "has stalled after 3 turns without progress", "replan_noop"],
  ["acceptance", "replan acceptance_failed", "2 tests failed", "todo_closed"],
])("a replan triggered by %s", (trigger, owed, reason, keeping) => {
  test("is told why", () => {
    const kernel = triggeredBy(trigger);
    expect(kernel.says()).toBe(owed);
    expect(kernel.packet()).toContain(reason);
  });

  test("is answered by a change", () => {
    const kernel = triggeredBy(trigger);
    expect([kernel.turn([add]), kernel.decision().decision]).toEqual(["replanned", "run"]);
  });

  test("is answered by a question", () => {
    const kernel = triggeredBy(trigger);
    expect(kernel.turn([[op.askOwner, { question: "Which way?" }]])).toBe("asked");
    expect([kernel.says(), kernel.goal.replanCauses]).toEqual(["ask question_gate", []]);
  });

  test(`${keeping ? "cannot" : "can"} keep the todos as they are`, () => {
    const kernel = triggeredBy(trigger);
    expect(kernel.refusal(kernel.launch(), ...keep)).toBe(keeping);
  });

  test("that changes nothing takes no slot, and is still owed", () => {
    const kernel = triggeredBy(trigger);
    expect(kernel.turn([[op.addNote, { text: "I thought about it." }]], CHANGED)).toBe(
      "replan_noop",
    );
    if (trigger === "acceptance") kernel.accept(false);
    expect([kernel.goal.spending.at(-1)?.slot, kernel.says()]).toEqual([false, owed]);
  });
});

test("one replan can add, split and retire", () => {
  const kernel = Kernel.with(["One", "Two"]);
  kernel.owner(...doubt);
  const replace = [
    { todo_id: "T1", with: [{ text: "Half", after: ["#1"] }, { text: "The rest" }] },
  ];
  kernel.turn([
    [op.replan, { reason: "See E1.", add: [{ text: "New" }], replace, retire: ["T2"] }],
  ]);
  expect(kernel.statuses).toEqual(["superseded", "cancelled", "open", "open", "open"]);
  expect(kernel.todo("T4").after).toEqual(["T3"]);
});

test("a replan that oversteps in one part changes nothing", () => {
  const kernel = Kernel.with(["One"]);
  kernel.owner(op.askOwner, { question: "Go on?", blocks: ["T1"] });
  kernel.owner(...doubt);
  const change = { reason: "Around it.", add: [{ text: "New" }], retire: ["T1"] };
  expect(kernel.refusal(kernel.launch(), op.replan, change)).toBe("owner_only");
  expect(kernel.statuses).toEqual(["open"]);
});

test("side work added beside a gated todo runs, and the gated todo does not", () => {
  const kernel = Kernel.with(["One"]);
  kernel.owner(op.askOwner, { question: "Go on?", blocks: ["T1"] });
  kernel.owner(...doubt);
  kernel.turn([add]);
  expect([kernel.says(), kernel.complete(), kernel.says()]).toEqual([
    "run T2",
    "completed",
    "ask question_gate",
  ]);
});

test("a replan does not answer what came up after its packet was written", () => {
  const kernel = triggeredBy("evidence");
  const agent = kernel.launch();
  kernel.owner(op.editGoal, { constraints: ["No new dependencies"] });
  kernel.as(agent, ...keep);
  kernel.settle(agent);
  expect(kernel.goal.replanCauses).toMatchObject([{ trigger: "owner" }]);
});

test.each<[string, Call]>([
  ["evidence that invalidates nothing", [op.addClaimedEvidence, { text: "It is slow." }]],
  ["a change of quota", [op.setQuota, { slots: 5 }]],
  ["a change of harness", [op.editGoal, { harnesses: ["claude"] }]],
  ["the same objective again", [op.editGoal, { objective: "Ship it" }]],
])("%s owes no replan", (_change, call) => {
  const kernel = Kernel.with(["One"]);
  kernel.owner(...call);
  expect(kernel.says()).toBe("run T1");
});
