import { expect, test, vi } from "vitest";
import { applyEvent } from "../../src/kernel/apply";
import type { State } from "../../src/kernel/model";
import { isOffShelf } from "../../src/kernel/model/todos";
import { addTodo, completeTodo, reopenTodo } from "../../src/kernel/operations";
import { dueProbes } from "../../src/kernel/rules/due-probes";
import { emptyState } from "../../src/kernel/state";
import { boardView } from "../../src/kernel/views/board";
import { statusView } from "../../src/kernel/views/goal";
import { activityOf } from "../../src/kernel/views/project";
import { goalTally } from "../../src/kernel/views/proof";
import { restoreTodos, storeTodos } from "../../src/store/shelves";
import { simulate } from "../simulation/simulate";
import { Kernel } from "../support/kernel";

/** As a snapshot would give it back, with only so many past todos kept off the shelves. */
function reloaded(state: State, recentCount: number): State {
  const stored = JSON.parse(JSON.stringify(storeTodos(state.todos, recentCount)));
  return { ...state, todos: restoreTodos(stored) };
}

const shelvedIn = ({ todos }: State) =>
  todos.entries().flatMap((entry) => (isOffShelf(entry) ? [] : entry));

test.each([1, 2])("seed %i folds to the same todos and tallies through shelves", async (seed) => {
  const { commits } = await simulate({ seed, hours: 100 });
  const plain = emptyState();
  let shelved = emptyState();
  let mostShelved = 0;
  const tallies = (state: State) => [...state.goals.keys()].map((id) => goalTally(state, id));
  for (const { seq, at, events } of commits) {
    for (const state of [plain, shelved]) {
      state.seq = seq;
      for (const event of events) applyEvent(state, event, at);
    }
    expect(tallies(shelved)).toEqual(tallies(plain));
    if (seq % 20 > 0) continue;
    expect(shelved.todos.values()).toEqual(plain.todos.values());
    shelved = reloaded(shelved, seq % 3);
    mostShelved = Math.max(mostShelved, shelvedIn(shelved).length);
  }
  expect(mostShelved).toBeGreaterThan(5);
});

function withPastWork(): Kernel {
  const kernel = Kernel.with(["One", "Two", "Three", "Four"]);
  for (const todo_id of ["T1", "T2", "T3"])
    kernel.owner(completeTodo, { todo_id, evidence: "It works" });
  kernel.store.state = reloaded(kernel.store.state, 1);
  return kernel;
}

test("a commit, should-run, the status and the editor's view open no shelf", () => {
  const kernel = withPastWork();
  const shelved = shelvedIn(kernel.store.state);
  expect(shelved.map(({ id }) => id)).toEqual(["T1", "T2"]);
  const open = vi.spyOn(shelved[0].shelf, "open");
  kernel.owner(addTodo, { text: "Five" });
  expect(kernel.says()).toBe("run T4");
  expect(dueProbes(kernel.context, kernel.goal)).toEqual([]);
  expect(statusView(kernel.context).goals).toMatchObject([{ open_todos: 2, done_todos: 3 }]);
  expect(activityOf(kernel.context).status).toBe("idle");
  const board = boardView(kernel.context, kernel.goal);
  reloaded(kernel.store.state, 1);
  expect(open).not.toHaveBeenCalled();
  expect(board.closed().map(({ text }) => text)).toEqual(["Three", "Two", "One"]);
});

test("a shelved todo can be reopened, and is then no longer counted as done", () => {
  const kernel = withPastWork();
  const before = kernel.context;
  kernel.owner(reopenTodo, { todo_id: "T2" });
  expect(kernel.says()).toBe("run T2");
  expect(statusView(kernel.context).goals).toMatchObject([{ open_todos: 2, done_todos: 2 }]);
  expect(statusView(before).goals).toMatchObject([{ open_todos: 1, done_todos: 3 }]);
});
