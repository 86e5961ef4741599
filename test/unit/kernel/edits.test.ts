import { describe, expect, test } from "vitest";
import { answerForRun } from "../../../src/app/next-turn";
import * as op from "../../../src/kernel/operations";
import { OWNER } from "../../../src/kernel/state";
import { allTodos, boardView } from "../../../src/kernel/views/board";
import { headlineOf } from "../../../src/kernel/views/headline";
import { nearestCeiling, quotaView } from "../../../src/kernel/views/quota";
import { HOUR, Kernel } from "../../support/kernel";

const T1 = { todo_id: "T1" };
const order = ({ context, goal }: Kernel) =>
  allTodos(boardView(context, goal)).map(({ todo_id, priority }) => `${todo_id} ${priority}`);

describe("an edit that says what it started from", () => {
  test("keeps what both sides added to a list, and drops what either removed", () => {
    const kernel = Kernel.with([], { constraints: ["a", "b", "c"] });
    kernel.owner(op.editGoal, { constraints: ["b", "c", "theirs"] });
    const base = { constraints: ["a", "b", "c"] };
    kernel.owner(op.editGoal, { constraints: ["mine", "a", "b"], base });
    expect(kernel.goal.constraints).toEqual(["mine", "b", "theirs"]);
  });

  test.each([
    [op.editGoal, {}, "objective", "Ship it", "Theirs", "Mine"],
    [op.editGoal, {}, "turn_timeout", "30m", "1h", "45m"],
    [op.setQuota, {}, "usd", null, 5, 9],
    [op.updateTodo, T1, "check", null, "theirs", "mine"],
  ])(
    "is refused if another has changed the same value: %#",
    (edit, target, key, old, theirs, mine) => {
      const kernel = Kernel.with(["One"]);
      kernel.owner(edit, { ...target, [key]: theirs, base: { [key]: old } });
      const from = (base: unknown) =>
        kernel.refusal(OWNER, edit, { ...target, [key]: mine, base: { [key]: base } });
      expect([from(old), from(theirs)]).toEqual(["would_overwrite", null]);
    },
  );
});

describe("a deferred todo", () => {
  test.each([{}, { status: "deferred" }])("keeps its timer when it gets a reason: %j", (more) => {
    const kernel = Kernel.with(["One"]);
    kernel.owner(op.updateTodo, { ...T1, for: "2h" });
    kernel.owner(op.updateTodo, { ...T1, ...more, reason: "After lunch" });
    expect(kernel.todo("T1")).toMatchObject({
      reason: "After lunch",
      deferral: { until: "time", at: kernel.now + 2 * HOUR },
    });
  });

  test("keeps its monitor when it gets a reason", () => {
    const kernel = Kernel.with(["One"]);
    const monitor = { name: "CI", command: "ci", every: "5m", reactions: ["resume:T1"] };
    kernel.owner(op.addMonitor, monitor);
    kernel.owner(op.updateTodo, { ...T1, status: "deferred", reason: "CI is red" });
    expect(kernel.store.state.monitors.get("M1")?.live).toBe(true);
  });
});

describe("a move", () => {
  test("goes no further than just past the todo that it names", () => {
    const kernel = Kernel.with([{ priority: "P0" }, "Two", "Three", "Four"]);
    kernel.owner(op.moveTodo, { todo_id: "T2", after: "T3" });
    expect(order(kernel)).toEqual(["T1 P0", "T3 P2", "T2 P2", "T4 P2"]);
    kernel.owner(op.moveTodo, { todo_id: "T4", before: "T3" });
    expect(order(kernel)).toEqual(["T1 P0", "T4 P2", "T3 P2", "T2 P2"]);
  });

  test("past a reserved todo is refused, since that runs first anyway", () => {
    const kernel = Kernel.with(["One", "Two"]);
    kernel.owner(op.handOff, { ...T1, to: "codex", note: "Yours" });
    for (const move of [
      { todo_id: "T2", before: "T1" },
      { ...T1, after: "T2" },
    ])
      expect(kernel.refusal(OWNER, op.moveTodo, move)).toBe("already_claimed");
  });
});

test.each([
  [{}, "answer_required"],
  [{ choice: "A" }, null],
  [{ note: "Neither" }, null],
])("approving a gate that has choices with %j gives %s", (answer, refusal) => {
  const kernel = Kernel.with(["One"]);
  kernel.owner(op.askOwner, { question: "Which?", options: ["A", "B"] });
  expect(kernel.refusal(OWNER, op.approveGate, answer)).toBe(refusal);
});

describe("a card", () => {
  const card = ({ context, goal }: Kernel) => allTodos(boardView(context, goal))[0];

  test("whose deferral has run out can be deferred again, and stands with whoever claims it", () => {
    const kernel = Kernel.with(["One"]);
    kernel.owner(op.updateTodo, { ...T1, for: "1h" });
    kernel.pass(HOUR);
    expect(card(kernel)).toMatchObject({
      column: "ready",
      actions: expect.arrayContaining(["defer"]),
    });
    kernel.owner(op.claimTodo, T1);
    expect(card(kernel)?.column).toBe("needs_you");
  });

  test("is not shown as running while its check is only due", () => {
    const kernel = Kernel.with([{ check: "npm test" }]);
    kernel.owner(op.completeTodo, { ...T1, evidence: "Done" });
    expect(card(kernel)).toMatchObject({
      column: "waiting",
      actions: expect.arrayContaining(["runChecks"]),
    });
  });
});

test("a running agent is told the owner's new notes at its next call, and not the old ones", () => {
  const kernel = Kernel.with(["One"]);
  kernel.owner(op.addNote, { text: "In the packet" });
  const agent = kernel.launch();
  kernel.owner(op.addNote, { ...T1, text: "Mind the tests" });
  const { message } = kernel.as(agent, op.completeTodo, { ...T1, evidence: "Done" });
  expect([message.includes("Mind the tests"), message.includes("In the packet")]).toEqual([
    true,
    false,
  ]);
});

test.each([
  [{}, "0/40 slots"],
  [{ turns: 2 }, "0/2 turns"],
  [{ turns: 2, usd: 0 }, "$0.00/$0.00"],
])("with the quota %j, the nearest ceiling reads %s", (ceilings, text) => {
  const kernel = Kernel.with(["One"]);
  kernel.owner(op.setQuota, { window_hours: 24, ...ceilings });
  expect(nearestCeiling(quotaView(kernel.context, kernel.goal)).text).toBe(text);
});

test("Run's answer passes over a todo that is reserved for an agent it cannot start", () => {
  const kernel = Kernel.with(["One", "Two"]);
  const next = () => answerForRun("/no-such-project", kernel.context, "g").selected_todo?.todo_id;
  kernel.owner(op.handOff, { ...T1, to: "my-chat", note: "Yours" });
  expect(next()).toBe("T2");
  kernel.owner(op.handOff, { ...T1, to: "codex", note: "Yours" });
  expect(next()).toBe("T1");
});

test("a done goal whose merge was declined is not shown as finished with", () => {
  const kernel = Kernel.with(["One"]);
  kernel.loopx((draft) => {
    const branch = { name: "loopx/g", base: "main", start: "a", tip: "b", decided: "a" };
    draft.emit({ type: "branch_set", goalId: "g", branch });
    draft.emit({ type: "goal_status_set", goalId: "g", status: "done" });
  });
  kernel.owner(op.rejectGate);
  expect(headlineOf(boardView(kernel.context, kernel.goal), "off").status).toBe("unmerged");
});
