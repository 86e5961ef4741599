import { describe, expect, test } from "vitest";
import * as op from "../../../src/kernel/operations";
import { OWNER } from "../../../src/kernel/state";
import { type Call, Kernel, selfDriven } from "../../support/kernel";

const isAllowed = (kernel: Kernel, command: string): boolean =>
  kernel.context.machine.isAllowed(command);

describe.each<[string, Call]>([
  ["check", [op.addTodo, { text: "Two", check: "./x" }]],
  ["added check", [op.updateTodo, { todo_id: "T1", check: "./x" }]],
  ["replanned check", [op.replan, { reason: "So.", add: [{ text: "Two", check: "./x" }] }]],
  ["monitor", [op.addMonitor, { name: "X", every: "5m", command: "./x" }]],
  ["acceptance command", [op.addGoal, { objective: "More", accept_commands: ["./x"] }]],
])("a new %s", (_use, call) => {
  test.each([
    ["the owner's is allowed at once", OWNER, true, []],
    ["an agent's waits at a gate", selfDriven("bob"), false, ["./x"]],
  ])("%s", (_rule, actor, allowed, gated) => {
    const kernel = Kernel.with(["One"]);
    kernel.as(actor, ...call);
    expect([isAllowed(kernel, "./x"), kernel.gates.flatMap(({ commands }) => commands)]).toEqual([
      allowed,
      gated,
    ]);
  });
});

test.each([
  ["npm test", true],
  ["npm test -- parser", true],
  ["npm  'test' \"a b\" src/*.ts", true],
  ["npm", false],
  ["npm testing", false],
  ["'npm test'", false],
  ["CI=1 npm test", false],
  ["npm test && deploy", false],
  ["npm test; deploy", false],
  ["npm test | tee log", false],
  ["npm test > log", false],
  ["npm test $(deploy)", false],
  ["npm test `deploy`", false],
  ["npm test\ndeploy", false],
  ["npm test %PATH%", false],
])("the prefix `npm test` covers %j: %s", (command, expected) => {
  const kernel = Kernel.with();
  kernel.owner(op.allowCommand, { command: "npm test", prefix: true });
  expect(isAllowed(kernel, command)).toBe(expected);
});

test("a command allowed exactly covers no further arguments", () => {
  expect(isAllowed(Kernel.with([{ check: "npm test" }]), "npm test -- -u")).toBe(false);
});

test("a prefix must be plain words", () => {
  const input = { command: "npm test &&", prefix: true };
  expect(Kernel.with().refusal(OWNER, op.allowCommand, input)).toBe("invalid_input");
});

test("a revoked command stops running, and is asked about again", () => {
  const kernel = Kernel.with([{ check: "npm test" }]);
  kernel.owner(op.allowCommand, { command: "npm test", remove: true });
  expect([kernel.complete(), kernel.dueProbes, kernel.says()]).toEqual([
    "asked",
    [],
    "ask command_gate",
  ]);
});
