import { watch } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { JOURNAL, useGoal, useMcp } from "./helpers";

const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

test("of 20 processes claiming one todo, one wins and the rest learn who", async () => {
  const project = await useGoal("Port");
  const replies = await Promise.all(
    upTo(20).map((n) => project.json("todo", "claim", "T1", "--agent-id", `agent-${n}`)),
  );
  const [{ claimed_by }] = (await project.ok("todo", "list")).todos;
  expect(replies).toMatchObject(
    upTo(20).map((n) =>
      `agent-${n}` === claimed_by
        ? { exit: 0, claimed_by }
        : { exit: 1, error_code: "already_claimed", claimed_by },
    ),
  );
  expect((await project.ok("turn", "list")).turns).toMatchObject([{ agent_id: claimed_by }]);
});

test("agents claiming at once never exceed the quota", async () => {
  const project = await useGoal(...upTo(8).map((n) => `Part ${n}`));
  await project.ok("quota", "set", "--slots", "3");
  const replies = await Promise.all(
    upTo(8).map((n) => project.json("todo", "claim", `T${n + 1}`, "--agent-id", `agent-${n}`)),
  );
  expect(replies.map(({ decision = "claimed" }) => decision).sort()).toEqual([
    ...Array(3).fill("claimed"),
    ...Array(5).fill("throttled"),
  ]);
});

test("racing writers lose no acknowledged write, while others are killed as they commit", async () => {
  const project = await useGoal("Start");
  const acknowledged = new Map<string, string>();
  const servers = await Promise.all(upTo(6).map(() => useMcp(project)));
  // A server writes without pause, which a process that must first start up cannot.
  const steady = servers.map(async ({ call }, writer) => {
    for (const n of upTo(30)) {
      const text = `Writer ${writer}, todo ${n}`;
      acknowledged.set(text, (await call("todo_add", { text })).todo_id);
    }
  });
  const doomed = upTo(4).map(async (writer) => {
    const { call, client } = await useMcp(project);
    const { pid } = client.transport as unknown as { pid: number };
    const add = async (n: number): Promise<void> => {
      const text = `Doomed ${writer}, todo ${n}`;
      acknowledged.set(text, (await call("todo_add", { text })).todo_id);
    };
    await add(0);
    const watcher = watch(project.path(JOURNAL)).once("change", () => process.kill(pid, "SIGKILL"));
    onTestFinished(() => watcher.close());
    const untilKilled = async (): Promise<never> => {
      for (let n = 1; ; n += 1) await add(n);
    };
    await expect(untilKilled()).rejects.toThrow(/closed|Not connected|EPIPE/);
  });
  await Promise.all([...steady, ...doomed]);

  const todos: { text: string; todo_id: string }[] = (await project.ok("todo", "list")).todos;
  const stored = new Map(todos.map(({ text, todo_id }) => [text, todo_id]));
  expect(acknowledged.size).toBeGreaterThanOrEqual(6 * 30 + 4);
  expect(stored.size).toBe(todos.length);
  expect([...acknowledged].filter(([text, id]) => !id || stored.get(text) !== id)).toEqual([]);
  // History reads every line, whatever the snapshot holds.
  expect((await project.ok("history", "--limit", "1")).history).toMatchObject([
    { text: expect.stringContaining(`Added T${todos.length}:`) },
  ]);
});
