import { expect, test } from "vitest";
import * as op from "../../../src/kernel/operations";
import { nearestCeiling, quotaLines, quotaView } from "../../../src/kernel/views/quota";
import { CHANGED, HOUR, Kernel, MINUTE, START, times } from "../../support/kernel";

const view = (kernel: Kernel) => quotaView(kernel.context, kernel.goal);
const manyTodos = (): Kernel => Kernel.with(times(45, () => "Todo"));

test("by default, 40 turns with progress use up a day", () => {
  const kernel = manyTodos();
  times(40, () => kernel.complete());
  expect(kernel.decision()).toMatchObject({ code: "quota_slots", wakeAt: START + 24 * HOUR });
});

test("by default, 60 turns of any kind do, even those that the breaker ignores", () => {
  const kernel = manyTodos();
  times(60, () => kernel.turn([], { ending: "stopped" }));
  expect(kernel.says()).toBe("throttled quota_turns");
});

test.each([
  ["slots", 2],
  ["turns", 2],
  ["minutes", 15],
  ["tokens", 1500],
  ["usd", 0.75],
])("a ceiling on %s holds until enough has left the rolling window", (ceiling, limit) => {
  const kernel = manyTodos();
  kernel.owner(op.setQuota, { [ceiling]: limit, window_hours: 5 });
  const cost = { activeMs: 10 * MINUTE, tokens: 1000, usd: 0.5 };
  kernel.complete(true, cost);
  kernel.pass(HOUR);
  kernel.complete(true, cost);
  expect(kernel.decision()).toMatchObject({ code: `quota_${ceiling}`, wakeAt: START + 5 * HOUR });
  kernel.pass(4 * HOUR - 1);
  expect(kernel.decision().decision).toBe("throttled");
  kernel.pass(1);
  kernel.complete(true, cost);
  expect(kernel.decision().wakeAt).toBe(START + 6 * HOUR);
});

test("with several ceilings used up, it names the one that ends last", () => {
  const kernel = manyTodos();
  kernel.owner(op.setQuota, { slots: 2, tokens: 500 });
  kernel.complete(true, { tokens: 1 });
  kernel.pass(HOUR);
  kernel.complete(true, { tokens: 900 });
  expect(kernel.decision()).toMatchObject({ code: "quota_tokens", wakeAt: START + 25 * HOUR });
});

test("a ceiling of zero has no end, until the owner raises it", () => {
  const kernel = manyTodos();
  kernel.owner(op.setQuota, { usd: 0 });
  expect(kernel.decision()).toMatchObject({ code: "quota_usd", wakeAt: null });
  kernel.owner(op.setQuota, { usd: null });
  expect(kernel.says()).toBe("run T1");
});

test("a clock that is set back frees nothing", () => {
  const kernel = manyTodos();
  kernel.owner(op.setQuota, { slots: 1 });
  kernel.complete();
  kernel.pass(-48 * HOUR);
  expect(kernel.says()).toBe("throttled quota_slots");
});

test.each([
  [CHANGED, "progressed", 1, 1],
  [{}, "no_progress", 0, 1],
  [{ ending: "error" }, "failed", 0, 1],
  [{ ending: "timed_out", ...CHANGED }, "timed_out", 0, 1],
  [{ ending: "usage_limit" }, "rate_limited", 0, 1],
  [{ ending: "lost" }, "lost", 0, 1],
  [{ ending: "logged_out" }, "failed", 0, 0],
  [{ ending: "logged_out", tokens: 10 }, "failed", 0, 1],
] as const)(
  "a turn reserves a slot; after %j it is %s, with %i slots and %i turns spent",
  (report, outcome, slots, turns) => {
    const kernel = Kernel.with(["One"]);
    const agent = kernel.launch();
    expect(view(kernel).spent_slots).toBe(1);
    expect(kernel.settle(agent, report)).toBe(outcome);
    expect(view(kernel)).toMatchObject({ spent_slots: slots, spent_turns: turns });
  },
);

test("a turn that outlasts the window still holds its slot", () => {
  const kernel = manyTodos();
  kernel.launch();
  kernel.pass(30 * HOUR);
  expect(view(kernel).spent_slots).toBe(1);
});

test.each([
  [[], "$0.00"],
  [[null], "unknown"],
  [[null, 1.5], "$1.50, and unknown for 1 turn"],
  [[0, null], "unknown"],
])("costs of %j are shown as %j, never as a false zero", (costs, shown) => {
  const kernel = manyTodos();
  for (const usd of costs) kernel.complete(true, { usd });
  expect(quotaLines(view(kernel)).at(-1)).toEqual(["Dollars (API-equivalent)", shown]);
});

test("a ceiling of dollars bounds a model with no price, whose dollars stay unknown", () => {
  const kernel = manyTodos();
  kernel.owner(op.setQuota, { usd: 5 });
  kernel.complete(true, { tokens: 100_000, usd: null });
  expect(kernel.says()).toBe("run T2");
  kernel.complete(true, { tokens: 70_000, usd: null });
  expect([kernel.says(), view(kernel).spent_usd]).toEqual(["throttled quota_usd", null]);
});

test.each([
  ["tokens", 150_000, "~160,000/150,000 tokens", "160000 of 150000"],
  ["usd", 4.5, "~$4.80/$4.50", "$4.80 of $4.50"],
])(
  "a ceiling of %s counts the minutes of an agent that reports nothing, and says so",
  (ceiling, limit, gauge, line) => {
    const kernel = manyTodos();
    const unreported = { activeMs: 8 * MINUTE, tokens: null, usd: null };
    kernel.owner(op.setQuota, { [ceiling]: limit });
    kernel.complete(true, unreported);
    expect(kernel.says()).toBe("run T2");
    kernel.complete(true, unreported);
    expect(kernel.says()).toBe(`throttled quota_${ceiling}`);
    expect(kernel.goal.alerts).toMatchObject([
      { text: expect.stringContaining("each full minute of such a turn counts as 10,000 tokens") },
    ]);
    expect(nearestCeiling(view(kernel)).text).toBe(gauge);
    expect(quotaLines(view(kernel)).flat()).toContain(`${line}, with an assumed rate for 2 turns`);
  },
);

test.each([
  [0, 0],
  [10, 100_000],
])("a claim that lapses after a last write at %i minutes counts as %i tokens", (last, tokens) => {
  const kernel = manyTodos();
  const chat = { kind: "agent", id: "chat", turnId: null, because: "" } as const;
  kernel.owner(op.setQuota, { usd: 5 });
  kernel.as(chat, op.claimTodo, { todo_id: "T1" });
  kernel.pass(last * MINUTE);
  kernel.as(chat, op.addNote, { text: "Still here" });
  kernel.pass(5 * HOUR);
  kernel.owner(op.addTodo, { text: "For tonight" });
  expect(kernel.outcomes).toEqual(["lost"]);
  expect(view(kernel)).toMatchObject({ counted_tokens: tokens, throttled_until: null });
  expect(kernel.goal.alerts).toHaveLength(tokens ? 1 : 0);
});

test("the view shows a ceiling as used up only when should-run says so", () => {
  const kernel = Kernel.with(["One", "Two"]);
  kernel.owner(op.setQuota, { turns: 3, minutes: 10 });
  const spend = {
    startedAt: START,
    slot: true,
    imported: true,
    activeMs: 0,
    tokens: null,
    usd: null,
  };
  const origin = { goalId: "theirs", fingerprint: "", aliases: {} };
  const spending = times(4, () => spend);
  kernel.loopx((draft) => draft.emit({ type: "goal_imported", goalId: "g", origin, spending }));
  kernel.complete(true, { activeMs: 10 * MINUTE - 1 });
  expect(kernel.says()).toBe("run T2");
  expect(view(kernel)).toMatchObject({
    spent_slots: 5,
    spent_turns: 1,
    spent_minutes: 9.99,
    turns_with_unknown_usd: 1,
  });
});
