import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { dist } from "../support/project";
import { type Stress, stress } from "../support/stress";
import { useGoal } from "./helpers";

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

async function useStress(counts: Pick<Stress, "writers" | "kills" | "repairs">) {
  const project = await useGoal("Start");
  const env = { ...project.env, LOOPX_STATE_DIR: project.path("../state") };
  vi.stubEnv("LOOPX_STATE_DIR", env.LOOPX_STATE_DIR);
  onTestFinished(() => void vi.unstubAllEnvs());
  const result = await stress({ cli: join(dist, "cli.js"), root: project.root, env, ...counts });
  expect(result.faults).toEqual({
    lost: [],
    appliedTwice: 0,
    appliedThoughRefused: [],
    lostInRepairs: [],
    abandonedFiles: [],
  });
  const shell = project.shell({ env });
  await shell.ok("todo", "add", "Go on");
  expect((await shell.ok("doctor")).findings.slice(0, 3)).toMatchObject([
    { check: "journal", level: "ok" },
    { check: "snapshot", level: "ok" },
    { check: "backup", level: "ok" },
  ]);
  return result;
}

// `npm run stress` is the long form of these two.
test("16 writers that are killed as they commit lose nothing, and need no clean-up", async () => {
  const { acknowledged, refusals } = await useStress({ writers: 16, kills: 24, repairs: 0 });
  expect(refusals).toEqual([]);
  expect(acknowledged).toBeGreaterThanOrEqual(24);
});

test("a repair under live writers loses no commit, and applies none twice", async () => {
  const { refusals } = await useStress({ writers: 4, kills: 12, repairs: 5 });
  expect(refusals.filter((error) => !error.includes("a repair or restore is under way"))).toEqual(
    [],
  );
});
