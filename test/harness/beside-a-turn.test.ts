import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { nodeForPi } from "../../scripts/lib/harness-needs.mjs";
import { useRunRig } from "../support/model/run-rig";
import { harnessNames } from "../support/model/turn-rig";

test.each([...harnessNames, ...(nodeForPi() ? ["pi"] : [])])(
  "what the owner writes while %s thinks is neither reverted nor out of scope",
  async (harness) => {
    const rig = await useRunRig();
    await rig.ok("goal", "add", "Ship it");
    await rig.ok("todo", "add", "Work", "--scope", "src");
    let answer = (): void => {};
    rig.model.script([
      { shell: "mkdir src; echo agent > src/named; echo agent > src/made-by-$((1))" },
      { mcp: "todo_complete", args: { todo_id: "T9", evidence: "A refusal marks the log" } },
      {
        wait: new Promise<void>((resolve) => {
          answer = resolve;
        }),
      },
      { mcp: "todo_complete", args: { todo_id: "T1", evidence: "Done" } },
      { say: "Done" },
    ]);
    const run = rig.json("run", "--harness", harness);
    await expect
      .poll(() => rig.read(".loopx/turns/R1.log"), { timeout: 60_000 })
      .toContain("LoopX refused");
    // Only what is written well apart from any tool call is the owner's.
    await sleep(1700);
    rig.write("thesis.md", "Chapter one\n");
    rig.write("src/named", "agent\nand owner\n");
    await sleep(4500);
    answer();
    expect(await run).toMatchObject({
      outcome: "completed",
      changed_files: ["src/made-by-1", "src/named"],
      checkout_files: ["thesis.md"],
    });
    const { cautions } = await rig.ok("turn", "revert", "--yes");
    expect(cautions[0]).toContain("never named src/made-by-1.");
    expect(["thesis.md", "src/named"].map(rig.read)).toEqual(["Chapter one\n", null]);
  },
);
