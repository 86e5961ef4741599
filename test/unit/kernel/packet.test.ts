import { describe, expect, test } from "vitest";
import * as op from "../../../src/kernel/operations";
import { OWNER } from "../../../src/kernel/state";
import { visible } from "../../../src/kernel/text";
import { askShouldRun } from "../../../src/kernel/views/decision";
import { Kernel, selfDriven, times } from "../../support/kernel";

const bob = selfDriven("bob");

describe("notes", () => {
  test("are bounded: the agents' oldest makes room, and the owner's stay", () => {
    const kernel = Kernel.with(["One"]);
    kernel.owner(op.addNote, { text: "The owner's" });
    times(40, (n) => kernel.as(bob, op.addNote, { text: `Note ${n}` }));
    expect(kernel.goal.notes.map(({ text }) => text)).toEqual([
      "The owner's",
      ...times(29, (n) => `Note ${n + 11}`),
    ]);
  });

  test("are refused when the owner's fill the list, until one is replaced", () => {
    const kernel = Kernel.with(["One"]);
    times(30, () => kernel.owner(op.addNote, { text: "The owner's" }));
    expect(kernel.refusal(bob, op.addNote, { text: "More" })).toBe("notes_full");
    expect(kernel.refusal(OWNER, op.addNote, { text: "Better", replace: "N1" })).toBeNull();
  });

  test("on the goal reach every packet, and on a todo only its own", () => {
    const kernel = Kernel.with(["One", "Two"]);
    kernel.as(bob, op.addNote, { text: "For all" });
    kernel.owner(op.addNote, { todo_id: "T1", text: "For one" });
    const carried = ["T1", "T2"].map((id) =>
      kernel
        .packet(id)
        .match(/For \w+/g)
        ?.sort(),
    );
    expect(carried).toEqual([["For all", "For one"], ["For all"]]);
  });
});

test("a failed check's output stays in the packet through a turn that does nothing", () => {
  const kernel = Kernel.with([{ check: "npm test" }]);
  kernel.complete(false);
  kernel.turn();
  expect(kernel.packet()).toContain("Check failed: npm test\n    expected 3, got 2");
});

test("the answer for a todo outlasts any number of later decisions", () => {
  const kernel = Kernel.with(["One"]);
  kernel.owner(op.askOwner, { question: "Which database?", blocks: ["T1"] });
  kernel.owner(op.approveGate, { note: "Postgres." });
  times(50, () => [kernel.owner(op.askOwner, { question: "And?" }), kernel.owner(op.approveGate)]);
  expect(kernel.packet("T1")).toContain("Postgres.");
});

describe.each(["a", "汉", "🧪", '"', "\u001b", "\u009b", "\u202e", "x\n"])(
  "with every text full of %j",
  (unit) => {
    const text = `start ${unit.repeat(3900 / unit.length)}`;
    const crowded = (): Kernel => {
      const many = times(10, (n) => `${n} ${text}`);
      const goal = { objective: text, constraints: many, accept: many, scope: many, protect: many };
      const kernel = Kernel.with(
        times(20, () => ({ text, scope: many })),
        goal,
      );
      kernel.turn([[op.handOff, { todo_id: "T1", to: "codex", note: text, next: text }]], {
        detail: text,
      });
      times(5, () => {
        kernel.owner(op.addNote, { text });
        kernel.as(bob, op.addNote, { todo_id: "T1", text });
        kernel.as(bob, op.addClaimedEvidence, { text });
        kernel.as(bob, op.askOwner, { question: text });
        kernel.owner(op.approveGate, { note: text });
      });
      return kernel;
    };

    test("a packet is at most 8 KB however it is printed, and names what it left out", () => {
      const kernel = crowded();
      const forTodo = kernel.packet();
      kernel.as(bob, op.addClaimedEvidence, { text, invalidates: ["T1"] });
      for (const packet of [forTodo, kernel.packet()]) {
        for (const printed of [packet, visible(packet), JSON.stringify(packet)]) {
          expect(Buffer.byteLength(printed)).toBeLessThanOrEqual(8192);
        }
        expect(packet).toMatch(/## Objective\nstart .*Cut short.*## How to write back/s);
      }
      expect(forTodo).toContain("## Your todo: T1\nstart ");
    });

    test("should-run's answer is under 1 KB", () => {
      const kernel = Kernel.with([text]);
      const size = () => Buffer.byteLength(JSON.stringify(askShouldRun(kernel.context, OWNER, {})));
      expect(size()).toBeLessThan(1024);
      kernel.owner(op.askOwner, { question: text });
      expect(size()).toBeLessThan(1024);
    });
  },
);
