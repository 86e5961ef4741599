import { describe, expect, test } from "vitest";
import * as op from "../../../src/kernel/operations";
import { type Call, CHANGED, HOUR, Kernel, selfDriven, times } from "../../support/kernel";

const note: Call = [op.addNote, { text: "Getting there." }];
const manyTodos = (): Kernel => Kernel.with(times(50, () => ({ check: "npm test" })));

/** How many times the deed is done before the breaker opens, and what it then says. */
function untilBreaker(kernel: Kernel, deed: (index: number) => unknown): [number, string?] {
  for (let done = 1; done <= 20; done += 1) {
    deed(done);
    const gate = kernel.gates.find(({ kind }) => kind === "breaker");
    if (gate) return [done, gate.question];
  }
  return [Infinity];
}

describe("a todo stalls", () => {
  test("after three turns in a row without progress, and other work goes on", () => {
    const kernel = Kernel.with(["One", "Two"]);
    expect(times(4, () => [kernel.says(), kernel.turn()][0])).toEqual([
      "run T1",
      "run T1",
      "run T1",
      "run T2",
    ]);
  });

  test("only if they are in a row", () => {
    const kernel = Kernel.with(["One"]);
    for (const report of [{}, {}, CHANGED, {}, {}]) kernel.turn([note], report);
    expect(kernel.says()).toBe("run T1");
  });

  test.each<Call>([
    [op.addNote, { todo_id: "T1", text: "Try the other parser." }],
    [op.updateTodo, { todo_id: "T1", text: "One, said better" }],
    [op.reopenTodo, { todo_id: "T1" }],
  ])("until the owner steps in (%#)", (...call) => {
    const kernel = Kernel.with(["One"]);
    times(3, () => kernel.turn());
    kernel.owner(...call);
    expect(kernel.says()).toBe("run T1");
  });
});

describe("the breaker opens", () => {
  test.each<[string, (kernel: Kernel) => unknown, number, string]>([
    ["does nothing", (kernel) => kernel.turn(), 5, "no progress"],
    ["fails its checks", (kernel) => kernel.complete(false, CHANGED), 5, "no progress"],
    ["times out", (kernel) => kernel.turn([], { ending: "timed_out" }), 5, "no progress"],
    ["changes files in silence", (kernel) => kernel.turn([], CHANGED), 5, "did not write back"],
    [
      "is busy and never finishes",
      (kernel) => kernel.turn([note], CHANGED),
      12,
      "completed no todo",
    ],
    [
      "only adds todos",
      (kernel) => kernel.turn([[op.addTodo, { text: "More" }]]),
      12,
      "completed no todo",
    ],
    [
      "has a failing harness",
      (kernel) => kernel.turn([], { ending: "error" }),
      3,
      "harness failed",
    ],
  ])("on an agent that %s, however many todos there are", (_agent, deed, turns, says) => {
    const kernel = manyTodos();
    expect(untilBreaker(kernel, () => deed(kernel))).toEqual([
      turns,
      expect.stringContaining(says),
    ]);
  });

  test("though each todo is replaced by a new one", () => {
    const kernel = Kernel.with(["One"]);
    const replace = (n: number) =>
      kernel.turn([[op.supersedeTodo, { todo_id: `T${n}`, text: ["Again"] }]]);
    expect(untilBreaker(kernel, replace)[0]).toBe(12);
  });

  test("on a self-driven agent that claims and vanishes", () => {
    const kernel = manyTodos();
    const vanish = (n: number) => {
      kernel.as(selfDriven("bob"), op.claimTodo, { todo_id: `T${n}` });
      kernel.pass(HOUR);
    };
    expect(untilBreaker(kernel, vanish)[0]).toBe(5);
  });

  test("at the goal's own limit", () => {
    const kernel = Kernel.with(["One"], { max_without_progress: 2 });
    expect(untilBreaker(kernel, () => kernel.turn())[0]).toBe(2);
  });
});

describe("exhausted plans", () => {
  const exhaust = (kernel: Kernel, ...verdicts: boolean[]): void => {
    kernel.owner(op.addTodo, { text: "Try again" });
    kernel.complete();
    kernel.accept(...verdicts);
  };
  const started = (...verdicts: boolean[]): Kernel => {
    const kernel = Kernel.with([], { accept_commands: ["a", "b", "c"] });
    kernel.accept(...verdicts);
    return kernel;
  };

  test("open the breaker at three with no criterion gained", () => {
    const kernel = started(true);
    expect(untilBreaker(kernel, () => exhaust(kernel, true))).toEqual([
      3,
      "3 plans ran out with no acceptance criterion gained. Keep going?",
    ]);
  });

  test("count afresh after a gain, which winning back a lost criterion is not", () => {
    const kernel = started();
    expect(untilBreaker(kernel, (plan) => exhaust(kernel, plan % 2 === 0))[0]).toBe(5);
  });

  test("are judged against the criteria that the goal has now", () => {
    const kernel = started(true, true);
    kernel.owner(op.editGoal, { accept_commands: ["x", "y", "z"] });
    exhaust(kernel, true);
    expect(kernel.goal.streaks.exhaustedPlans).toBe(0);
  });
});

describe("nothing stalls or trips on", () => {
  test.each(["usage_limit", "offline", "stopped"] as const)("%s", (ending) => {
    const kernel = Kernel.with(["One"]);
    times(15, () => [kernel.turn([], { ending }), kernel.pass(3 * HOUR)]);
    expect(kernel.says()).toBe("run T1");
  });

  test("prompt monitors", () => {
    const kernel = Kernel.with();
    kernel.owner(op.addMonitor, { name: "News", every: "1h", prompt: "Any news?" });
    times(15, () => [kernel.turn(), kernel.pass(HOUR)]);
    expect(kernel.says()).toBe("run M1");
  });
});
