import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { frozenNames, meaningOf, unfrozenKinds } from "../support/frozen";
import { useProject } from "../support/project";
import { JOURNAL } from "./helpers";

// The files in test/frozen/ are never edited: a change that fails here would strand users' journals.
const folder = fileURLToPath(new URL("../frozen", import.meta.url));

test("every event kind is in a frozen journal", () => {
  expect(unfrozenKinds(folder), "Freeze a further one: npm run freeze -- NAME").toEqual([]);
});

test.each(frozenNames(folder))(
  "the frozen journal %s opens, means the same and takes a write",
  async (name) => {
    const project = useProject({ git: "none" });
    const { goals } = await project.ok("restore-state", join(folder, `${name}.jsonl`));
    expect(meaningOf(readFileSync(project.path(JOURNAL)))).toBe(
      readFileSync(join(folder, `${name}.expected`), "utf8"),
    );
    for (const command of [["status"], ["todo", "list"], ["report", "--goal-id", goals[0]]])
      await project.ok(...command);
    await project.ok("goal", "add", "Go on", "--goal-id", "later");
    expect(await project.ok("quota", "should-run", "--goal-id", "later")).toMatchObject({
      goal_id: "later",
    });
  },
);
