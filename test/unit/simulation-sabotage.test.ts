import { readdirSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import type { Draft } from "../../src/kernel/draft";
import type { Todo, Turn } from "../../src/kernel/model";
import { INVARIANTS } from "../simulation/invariants";
import { simulate } from "../simulation/simulate";
import { simulateWeek } from "../simulation/week";

// Each test breaks one function of the real kernel, and expects the simulation to notice.

const { sabotage, breakable } = vi.hoisted(() => {
  type Fn = (...args: never[]) => unknown;
  const sabotage = new Map<string, (real: Fn, ...args: never[]) => unknown>();
  const breakable = async (load: () => Promise<unknown>) => {
    const exported = Object.entries((await load()) as object).map(([name, real]) => {
      if (typeof real !== "function") return [name, real];
      const wrapped: Fn = (...args) => {
        const broken = sabotage.get(name);
        return broken ? broken(real, ...args) : real(...args);
      };
      return [name, wrapped];
    });
    return Object.fromEntries(exported);
  };
  return { sabotage, breakable };
});

vi.mock("../../src/kernel/apply", breakable);
vi.mock("../../src/kernel/allowances", breakable);
vi.mock("../../src/kernel/rules/quota", breakable);
vi.mock("../../src/kernel/rules/standing", breakable);
vi.mock("../../src/kernel/rules/due-probes", breakable);
vi.mock("../../src/kernel/rules/finish-goal", breakable);
vi.mock("../../src/kernel/rules/recovery", breakable);
vi.mock("../../src/kernel/rules/verification", breakable);
vi.mock("../../src/kernel/rules/should-run", breakable);
vi.mock("../../src/kernel/views/packet", breakable);
vi.mock("../../src/kernel/decide", breakable);
vi.mock("../../src/kernel/rules/working-trees", breakable);
vi.mock("../../src/kernel/rules/obstacles", breakable);
vi.mock("../../src/kernel/rules/open-turn", breakable);
vi.mock("../../src/kernel/rules/breaker", breakable);
vi.mock("../../src/kernel/rules/monitors", breakable);
vi.mock("../../src/kernel/rules/notes", breakable);
vi.mock("../../src/kernel/operations/launch", breakable);
vi.mock("../../src/runner/choice", breakable);
vi.mock("../../src/runner/stops", breakable);
vi.mock("../../src/kernel/rules/reserve", breakable);
vi.mock("../../src/kernel/rules/stops", breakable);
vi.mock("../../src/kernel/rules/review", breakable);
vi.mock("../../src/kernel/rules/reviewers", breakable);
vi.mock("../../src/kernel/views/turn-work", breakable);

type Real = (...args: unknown[]) => unknown;
type Goals = { id: string }[];

const FAULTS: [string, string, string, (real: Real, ...args: never[]) => unknown][] = [
  ["the quota is ignored", "No turn starts unless allowed", "throttleOf", () => null],
  ["a gate on the goal is ignored", "No turn starts unless allowed", "gateOnGoal", () => undefined],
  ["every unclosed todo is runnable", "Waiting is free", "standingOf", alwaysRunnable],
  ["any command is allowed", "Only allowed commands run", "allowedBy", () => () => true],
  ["a failed check passes", "LoopX runs the checks itself", "finishCheck", passAnyway],
  ["acceptance is skipped", "An agent's word never finishes a goal", "hasFinalRun", () => false],
  ["a todo's own work goes unseen", "A weakened check proves nothing", "workOnTodo", () => []],
  ["the goal's work goes unseen", "A weakened check proves nothing", "workOnGoal", () => []],
  ["an agent passes for the owner", "Only the owner decides", "decide", asOwner],
  ["the packet is never cut", "A packet is at most 8 KB", "packetFor", uncut],
  ["the first goal always goes first", "Goals share turns fairly", "goalsToAsk", inFixedOrder],
  ["monitors set no wake time", "Runnable work runs", "nextMonitorWake", () => null],
  ["due acceptance cannot start", "The loop never spins", "isAcceptanceDue", () => false],
  ["a finished plan goes unnoticed", "Every wait has something to end it", "finishGoal", noSignOff],
  ["live runners are taken for dead", "A live turn is never lost", "recover", everyoneDead],
  ["folding reads more than the events", "The journal is the truth", "applyEvent", drifting()],
  ["a launch is not recorded", "Every harness has a recorded turn", "launchTurn", onScratchDraft],
  ["turns hold no tree", "One agent has the working tree", "holderOf", blindTo("turns")],
  ["probes hold no tree", "No turn starts where a probe is running", "holderOf", blindTo("probes")],
  ["a backoff is ignored", "A held harness gets no turn", "backingOff", () => undefined],
  ["Stop changes no state", "No turn starts after Stop", "applyEvent", deafToStop],
  ["the packet is empty", "A packet names the goal and the todo", "packetFor", () => ""],
  ["a claimed todo goes to a second agent", "A claim has one holder", "openTurn", claimTwice],
  ["the breaker never trips", "The breaker bounds fruitless turns", "tripBreaker", () => {}],
  ["every poll looks new", "A live monitor fires once per change", "observe", alwaysChanged],
  ["silence is a pass", "No work skips its review", "noteSilence", passSilently],
  ["anyone may review", "No author reviews its own work", "reviewerOf", byItsAuthor],
  ["returns go uncounted", "A review ends", "isReturnedTooOften", () => false],
  ["choosing a turn throws", "Autopilot keeps going", "chooseTurn", crash],
  ["writing a note throws", "Nothing crashes", "writeNote", crash],
];

const WEEK_FAULTS: typeof FAULTS = [
  ["usage windows are ignored", "The reserve is never started into", "holdsOn", () => []],
  ["no stop becomes news", "Every stop is told", "tellOfStop", () => {}],
  ["a goal that is passed over is not told of", "Every stop is told", "stopsIn", () => []],
];

test.each(WEEK_FAULTS)("if %s, the week reports: %s", async (_fault, promise, name, broken) => {
  sabotage.clear();
  sabotage.set(name, broken as never);
  await expect(simulateWeek(1)).rejects.toThrow(`"${promise}" was broken`);
});

test("every invariant that the simulation can report is listed, and has a fault here", () => {
  const folder = new URL("../simulation/", import.meta.url);
  const source = readdirSync(folder).map((name) => readFileSync(new URL(name, folder), "utf8"));
  const reported = [...source.join("").matchAll(/\bfail\(\s*"([^"]+)"/g)].map(([, name]) => name);
  expect(new Set(reported)).toEqual(new Set(INVARIANTS));
  expect(new Set([...FAULTS, ...WEEK_FAULTS].map(([, promise]) => promise))).toEqual(
    new Set(INVARIANTS),
  );
});

test.each(FAULTS)("if %s, the simulation reports: %s", async (_fault, promise, name, broken) => {
  sabotage.clear();
  sabotage.set(name, broken as never);
  const hours = promise === "The journal is the truth" ? 20 : 1000;
  const report = new RegExp(`^Seed (\\d), hour \\d+: "${promise}".*simulate -- --seed \\1$`, "s");
  // Not every seed meets the situation in which a fault shows, and some break another promise first.
  const reports = [];
  for (const seed of promise.includes("review") ? [4, 1, 2, 3] : [1, 2, 3, 4]) {
    reports.push(
      await simulate({ seed, hours }).then(
        () => "",
        ({ message }) => message,
      ),
    );
    if (report.test(reports.at(-1))) break;
  }
  expect(reports).toContainEqual(expect.stringMatching(report));
});

function passSilently(_real: Real, draft: Draft, { subject }: Turn): void {
  const todo = draft.state.todos.get("todoId" in subject ? subject.todoId : "");
  if (todo?.stage.kind !== "in_review") return;
  const { proof: evidence } = todo.stage;
  draft.emit({ type: "todo_status_set", todoId: todo.id, status: "done", evidence });
}

function byItsAuthor(real: Real, state: unknown, todo: Todo): unknown {
  const author = todo.authors?.at(-1) ?? "";
  return todo.stage.kind === "in_review" && ["codex", "claude"].includes(author)
    ? author
    : real(state, todo);
}

function alwaysRunnable(real: Real, ...args: unknown[]): unknown {
  const standing = real(...args) as { kind: string };
  return standing.kind === "closed" ? standing : { kind: "runnable" };
}

function passAnyway(
  real: Real,
  draft: unknown,
  todoId: string,
  verdict: object | null,
  ...rest: unknown[]
): unknown {
  return real(draft, todoId, verdict && { ...verdict, passed: true }, ...rest);
}

function asOwner(real: Real, context: unknown, actor: object, rule: Real): unknown {
  return real(context, actor, (draft: { actor: object }) => {
    try {
      return rule(draft);
    } catch (error) {
      if ((error as { code?: string }).code !== "owner_only") throw error;
      draft.actor = { kind: "owner" };
      const result = rule(draft);
      draft.actor = actor;
      return result;
    }
  });
}

function noSignOff(real: Real, draft: unknown, goal: { criteria: unknown[] }): unknown {
  return goal.criteria.length > 0 && real(draft, goal);
}

function uncut(real: Real, ...args: unknown[]): unknown {
  return real(...args.slice(0, 4), { full: true });
}

function inFixedOrder(real: Real, ...args: unknown[]): unknown {
  return (real(...args) as Goals).toSorted((a, b) => a.id.localeCompare(b.id));
}

function everyoneDead(real: Real, draft: { machine: object }, ...rest: unknown[]): unknown {
  draft.machine = { ...draft.machine, liveness: () => "dead" };
  return real(draft, ...rest);
}

function drifting(): (real: Real, state: unknown, event: { type: string }, at: number) => unknown {
  let calls = 0;
  return (real, state, event, at) => {
    calls += 1;
    return real(state, event, event.type === "turn_started" ? at + calls : at);
  };
}

function onScratchDraft(real: Real, draft: Draft, order: unknown): unknown {
  return real(new (draft.constructor as typeof Draft)(draft, draft.actor), order);
}

function blindTo(records: "turns" | "probes") {
  return (real: Real, state: object, tree: string) =>
    real({ ...state, [records]: new Map() }, tree);
}

function deafToStop(real: Real, state: unknown, event: { type: string }, at: number): unknown {
  return event.type === "autopilot_stopped" ? undefined : real(state, event, at);
}

function claimTwice(real: Real, draft: Draft, ...rest: unknown[]): unknown {
  const turn = real(draft, ...rest) as { subject: { todoId?: string } };
  const { todoId } = turn.subject;
  if (todoId) draft.emit({ type: "todo_claimed", todoId, by: "another" });
  return turn;
}

function alwaysChanged(real: Real, draft: Draft, monitorId: string, seen: object): unknown {
  return real(draft, monitorId, { ...seen, digest: String(draft.now) });
}

function crash(): never {
  throw new TypeError("A bug");
}
