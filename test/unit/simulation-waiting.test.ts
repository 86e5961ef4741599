import { expect, test } from "vitest";
import * as operations from "../../src/kernel/operations";
import { HOUR, MINUTE } from "../simulation/clock";
import { Owner } from "../simulation/owner";
import { FakeProcess } from "../simulation/process";
import { WATCH } from "../simulation/project";
import { every, launch, START_AT } from "../simulation/simulate";
import { World } from "../simulation/world";

/** One goal with one todo, under the real loop. Any model that starts is noted, and completes it. */
async function waitingGoal() {
  const models: { at: number; packet: string }[] = [];
  const world = new World(1, START_AT, (_world, host) => async ({ turn, packet }) => {
    models.push({ at: world.clock.now, packet });
    const agent = { kind: "agent", id: turn.agentId, turnId: turn.id, because: "" } as const;
    await world.attempt(host, agent, operations.completeTodo, { todo_id: "T1", evidence: "Done." });
    return { ending: "exited" };
  });
  const owner = new Owner(world, new FakeProcess(world, "shell"));
  await owner.call(operations.addGoal, { objective: "Merge the pull request" });
  await owner.call(operations.addTodo, { text: "Answer the review" });
  every(world, 0.5, () => {});
  const pass = async (hours: number) => {
    await world.runUntil(world.clock.now + hours * HOUR);
    expect(world.violation).toBeNull();
  };
  return { world, owner, models, pass };
}

test("48 hours of an unchanged watch start no model and write nothing; a change starts one", async () => {
  const { world, owner, models, pass } = await waitingGoal();
  const watch = { name: "Reviews", every: "5m", command: WATCH.reviews, reactions: ["resume:T1"] };
  await owner.call(operations.addMonitor, watch, [WATCH.reviews]);
  launch(world, "autopilot");
  await pass(1);
  const written = world.store.commits.length;

  await pass(48);
  expect(models).toEqual([]);
  expect(world.store.commits).toHaveLength(written);
  expect(world.store.polls.get("M1")?.unchangedPolls).toBeGreaterThan(48 * 2);
  expect(world.store.polls.get("M1")?.gaps).toEqual([]);

  const changedAt = world.clock.now;
  world.project.outside.reviews += 1;
  await pass(2);
  expect(models).toHaveLength(1);
  expect(models[0]?.at).toBeLessThan(changedAt + 21 * MINUTE);
});

test.each([
  ["the goal", []],
  ["its only todo", ["T1"]],
])("48 hours of a gate on %s start no model; approving starts one", async (_what, blocks) => {
  const { world, owner, models, pass } = await waitingGoal();
  await owner.call(operations.askOwner, { question: "Which contract?", blocks });
  launch(world, "autopilot");

  await pass(48);
  expect(models).toEqual([]);

  const approvedAt = world.clock.now;
  await owner.call(operations.approveGate, { note: "The new contract." });
  await pass(2);
  expect(models).toHaveLength(1);
  expect(models[0]?.at).toBeLessThan(approvedAt + MINUTE);
  expect(models[0]?.packet).toContain("The new contract.");
});
