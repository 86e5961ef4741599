import { describe, expect, test } from "vitest";
import * as op from "../../../src/kernel/operations";
import { getMonitor, OWNER } from "../../../src/kernel/state";
import { monitorView } from "../../../src/kernel/views/monitor";
import { type Call, HOUR, Kernel, MINUTE, START, times } from "../../support/kernel";

function watching(monitor: object = {}, todos = ["One"]): Kernel {
  const kernel = Kernel.with(todos);
  kernel.owner(op.addMonitor, { name: "CI", every: "5m", command: "ci", ...monitor });
  return kernel;
}

const view = (kernel: Kernel) => monitorView(kernel.context, getMonitor(kernel.store.state, "M1"));
const fired = (kernel: Kernel): number =>
  kernel.events.filter(({ type }) => type === "monitor_triggered").length;
const nextInMinutes = (kernel: Kernel): number =>
  (Date.parse(view(kernel).next_at ?? "") - kernel.now) / MINUTE;

test.each([
  ["changed", ["a", "a", "b", "b", "a"], [0, 0, 1, 1, 2]],
  ["above:5", ["5", "6", "9", "1", "5.5%"], [0, 1, 1, 1, 2]],
  ["below:-1", ["-2", "-3", "0", "log\n-2"], [1, 1, 1, 2]],
  ["fails", [0, 1, 2, 0, 1], [0, 1, 1, 1, 2]],
])("%s fires once per change: %j gives %j", (when, polls, expected) => {
  const kernel = watching({ when });
  const totals = polls.map((poll) => {
    if (typeof poll === "number") kernel.poll("", poll);
    else kernel.poll(poll);
    return fired(kernel);
  });
  expect(totals).toEqual(expected);
});

test("an unchanged poll writes nothing", () => {
  const kernel = watching();
  kernel.poll("a");
  const { length } = kernel.store.commits;
  expect([kernel.poll("a"), kernel.store.commits.length]).toEqual(["unchanged", length]);
});

test.each([
  ["notify", "run T1", "run T1"],
  ["todo", "run T1", "run T2"],
  ["replan", "run T1", "replan plan_invalidated"],
  ["gate", "run T1", "ask question_gate"],
  ["gate:T1", "run T1", "ask question_gate"],
  ["resume:T1", "wait todo_waiting", "run T1"],
])("then %s: %s becomes %s, with verified evidence", (reaction, before, after) => {
  const kernel = watching({ reactions: [reaction] });
  kernel.poll("pending");
  expect(kernel.says()).toBe(before);
  kernel.poll("approved");
  expect(kernel.says()).toBe(after);
  expect(kernel.goal.recentEvidence).toMatchObject([{ kind: "verified", output: "approved" }]);
  expect(kernel.goal.alerts).toHaveLength(reaction === "notify" ? 1 : 0);
});

test("firing again before it is answered adds no second todo, gate or replan", () => {
  const kernel = watching({ reactions: ["todo", "gate", "replan"] });
  for (const output of "abcd") kernel.poll(output);
  expect(
    [kernel.statuses, kernel.gates, kernel.goal.replanCauses].map(({ length }) => length),
  ).toEqual([2, 1, 1]);
});

describe("pace", () => {
  test.each([
    [{}, [5, 5, 5, 10, 10, 10, 20, 20, 20, 20]],
    [{ every: "40m" }, [40, 40, 40, 60, 60, 60, 60]],
    [{ every: "2h" }, [120, 120, 120, 120]],
    [{ when: "above:5" }, [5, 5, 5, 5, 5, 5, 5]],
    [{ every: undefined, cron: "*/5 * * * *" }, [5, 5, 5, 5, 5, 5, 5]],
  ])("with no change, %j waits %j minutes", (monitor, expected) => {
    const kernel = watching(monitor);
    const waits = times(expected.length, () => {
      kernel.poll("1");
      const minutes = nextInMinutes(kernel);
      kernel.pass(minutes * MINUTE);
      return minutes;
    });
    expect([waits, view(kernel).gaps]).toEqual([expected, []]);
  });

  test("a change restores it", () => {
    const kernel = watching();
    times(9, () => kernel.poll("a"));
    kernel.poll("b");
    expect(nextInMinutes(kernel)).toBe(5);
  });

  test("after sleep it polls once, and shows the gap", () => {
    const kernel = watching();
    kernel.poll("a");
    kernel.pass(8 * HOUR);
    expect(kernel.dueProbes).toEqual(["M1"]);
    kernel.poll("a");
    expect(kernel.dueProbes).toEqual([]);
    expect(view(kernel).gaps).toEqual([
      { from: "2030-01-07T00:05:00.000Z", to: "2030-01-07T08:00:00.000Z" },
    ]);
  });

  test.each([0, 1])(
    "after the clock is set back it polls once (exit code %i), and carries on",
    (code) => {
      const kernel = watching();
      kernel.poll("a");
      kernel.pass(-24 * HOUR);
      expect(kernel.dueProbes).toEqual(["M1"]);
      kernel.poll("a", code);
      expect(nextInMinutes(kernel)).toBe(5);
    },
  );
});

describe("a broken poll", () => {
  test.each([
    ["changed", "login expired", 4],
    ["changed", "It timed out.", null],
    ["fails", "ci: not found", 127],
    ["above:5", "rate limited", 0],
  ])("(%s: %j) notifies once, and is neither a change nor unchanged", (when, output, code) => {
    const kernel = watching({ when });
    kernel.poll("1");
    kernel.pass(HOUR);
    expect(times(4, () => kernel.poll(output, code))).toEqual(times(4, () => "broken"));
    expect([kernel.goal.alerts.length, fired(kernel), nextInMinutes(kernel)]).toEqual([1, 0, 5]);
    expect(view(kernel)).toMatchObject({
      status: "broken",
      last_success_at: "2030-01-07T00:00:00.000Z",
    });
  });

  test.each([
    ["a", 0],
    ["b", 1],
  ])("hides no change and invents none: a, broken, %s fires %i times", (output, expected) => {
    const kernel = watching();
    kernel.poll("a");
    kernel.poll("login expired", 4);
    kernel.poll(output);
    expect([fired(kernel), view(kernel).status]).toEqual([expected, "watching"]);
  });
});

describe("time running out", () => {
  test("expiry ends a monitor, and stalls the todo that waits on it", () => {
    const kernel = watching({ for: "48h", reactions: ["resume:T1"] });
    kernel.pass(48 * HOUR - 1);
    expect(kernel.says()).toBe("wait todo_waiting");
    kernel.pass(1);
    expect([kernel.says(), kernel.dueProbes]).toEqual(["replan work_stalled", []]);
  });

  test("stall-after asks for one replan, and the watch goes on", () => {
    const kernel = watching({ stall_after: "6h", reactions: ["resume:T1"] });
    kernel.pass(6 * HOUR);
    expect(kernel.says()).toBe("replan work_stalled");
    kernel.turn([[op.askOwner, { question: "Chase the reviewer?" }]]);
    kernel.owner(op.approveGate);
    kernel.pass(24 * HOUR);
    expect([kernel.says(), kernel.dueProbes]).toEqual(["wait todo_waiting", ["M1"]]);
  });

  test("a monitor that no todo waits on never stalls", () => {
    const kernel = watching({ stall_after: "6h" }, []);
    kernel.pass(24 * HOUR);
    expect(kernel.says()).toBe("wait watching");
  });

  test("a monitor ends when its todo no longer waits", () => {
    const kernel = watching({ reactions: ["resume:T1"] });
    kernel.owner(op.cancelTodo, { todo_id: "T1" });
    expect(view(kernel).status).toBe("ended");
  });
});

describe("a prompt monitor", () => {
  const prompted = (more: object = {}): Kernel =>
    watching({ command: undefined, prompt: "Any news?", reactions: ["resume:T1"], ...more });
  const news: Call = [op.addClaimedEvidence, { text: "Version 2 is out." }];

  test("is a turn under quota, due again an interval after it ends", () => {
    const kernel = prompted();
    kernel.owner(op.setQuota, { turns: 1 });
    const agent = kernel.launch();
    kernel.pass(10 * MINUTE);
    expect([kernel.settle(agent), kernel.decision().wakeAt]).toEqual([
      "observed",
      START + 15 * MINUTE,
    ]);
    kernel.pass(5 * MINUTE);
    expect(kernel.says()).toBe("throttled quota_turns");
  });

  test("may only observe, and fires once when it reports", () => {
    const kernel = prompted();
    const agent = kernel.launch();
    expect(kernel.refusal(agent, op.addTodo, { text: "More" })).toBe("not_your_turn");
    times(2, () => kernel.as(agent, ...news));
    kernel.settle(agent);
    expect([fired(kernel), kernel.says()]).toEqual([1, "run T1"]);
  });

  test("that ended during its turn does not reopen a cancelled todo", () => {
    const kernel = prompted();
    const agent = kernel.launch();
    kernel.owner(op.cancelTodo, { todo_id: "T1" });
    kernel.as(agent, ...news);
    expect([fired(kernel), kernel.statuses]).toEqual([0, ["cancelled"]]);
  });

  test("starts no turn past its expiry, even before that is recorded", () => {
    const kernel = prompted({ for: "1h" });
    kernel.now += HOUR;
    expect(kernel.decision().subject?.kind).not.toBe("monitor");
  });
});

test.each([
  { prompt: "Both?" },
  { command: undefined },
  { cron: "* * * * *" },
  { every: undefined, cron: "0 0 30 2 *" },
  { every: "10ms" },
  { when: "above:many" },
  { reactions: ["resume"] },
])("a monitor with %j is refused", (wrong) => {
  const input = { name: "CI", every: "5m", command: "ci", ...wrong };
  expect(Kernel.with().refusal(OWNER, op.addMonitor, input)).toBe("invalid_input");
});

test("a removed monitor is restored as it was, unless it has expired", () => {
  const kernel = watching();
  const target = { monitor_id: "M1" };
  kernel.loopx((draft) => draft.emit({ type: "monitor_read", monitorId: "M1", reading: "seen" }));
  const before = kernel.context.state.monitors.get("M1");
  kernel.owner(op.removeMonitor, target);
  kernel.owner(op.restoreMonitor, target);
  expect(kernel.context.state.monitors.get("M2")).toEqual({ ...before, id: "M2" });
  expect(kernel.refusal(OWNER, op.restoreMonitor, target)).toBe("invalid_input");
  kernel.pass(8 * 24 * HOUR);
  expect(kernel.refusal(OWNER, op.restoreMonitor, target)).toBe("invalid_input");
});

test("removing a monitor of another goal than the one named is refused", () => {
  const kernel = watching();
  kernel.owner(op.addGoal, { goal_id: "other", objective: "Other" });
  expect(kernel.refusal(OWNER, op.removeMonitor, { goal_id: "other", monitor_id: "M1" })).toBe(
    "wrong_goal",
  );
});

test.each([
  [MINUTE, "wait todo_waiting"],
  [8 * HOUR, "run T1"],
])("an agent's watch that is allowed after %i ms leads to %s", (delay, expected) => {
  const kernel = Kernel.with(["One"]);
  kernel.turn([
    [op.addMonitor, { name: "CI", every: "5m", command: "ci", reactions: ["resume:T1"] }],
  ]);
  expect(kernel.says()).toBe("ask command_gate");
  kernel.pass(delay);
  kernel.owner(op.approveGate);
  kernel.poll("success");
  expect(kernel.says()).toBe(expected);
});

test.each([
  [{ every: "5m" }, "owner_only"],
  [{ cron: "0,5 9 * * *" }, "owner_only"],
  [{ every: "1h" }, null],
  [{ cron: "0 9 * * *" }, null],
])("an agent's prompt monitor on %j gets %s", (schedule, refusal) => {
  const kernel = Kernel.with(["One"]);
  const monitor = { name: "CI", prompt: "Has it finished?", ...schedule };
  expect(kernel.refusal(kernel.launch(), op.addMonitor, monitor)).toBe(refusal);
});

test("a gate that is asked again keeps what the monitor saw before", () => {
  const kernel = watching({ reactions: ["gate"] });
  for (const output of ["quiet", "API v2 required", "nit"]) kernel.poll(output);
  expect(kernel.gates.map(({ details }) => details.join(" "))).toEqual([
    expect.stringMatching(/API v2 required.*nit/),
  ]);
});

test("a monitor that would end before its next poll says so", () => {
  const monitor = { name: "CI", every: "10d", command: "ci" };
  expect(Kernel.with().owner(op.addMonitor, monitor).message).toContain("over before its next");
});
