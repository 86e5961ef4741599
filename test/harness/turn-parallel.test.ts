import { expect, onTestFinished, test, vi } from "vitest";
import { makeDirty, ownersState } from "../cli/git/support";
import { useRunRig } from "../support/model/run-rig";
import { startModel } from "../support/model-server";

test("Codex and Claude Code complete two todos at once, and the owner's checkout is untouched", async () => {
  const claudeModel = await startModel();
  onTestFinished(claudeModel.close);
  const rig = await useRunRig({ env: { ANTHROPIC_BASE_URL: claudeModel.url } });
  await rig.ok("goal", "add", "Greet", "--goal-id", "greet", "--branch", "head");
  makeDirty(rig);
  const before = ownersState(rig);
  // Neither model answers until both have been asked, so the turns cannot run one after the other.
  const models = [rig.model, claudeModel];
  const together = vi.waitUntil(() => models.every(({ requests }) => requests.length > 0), 60_000);
  for (const [index, model] of models.entries()) {
    const [todo_id, path] = [`T${index + 1}`, `${index + 1}.txt`];
    await rig.ok(
      "todo",
      "add",
      `Write ${path}`,
      "--scope",
      path,
      "--check",
      `grep -q Hello ${path}`,
    );
    model.script([
      { wait: together },
      { write: { path, content: "Hello\n" } },
      index === 0
        ? { shell: `loopx todo complete ${todo_id} --evidence Written` }
        : { mcp: "todo_complete", args: { todo_id, evidence: "Written" } },
      { say: "Done." },
    ]);
  }
  const { turns } = await rig.ok(
    "run",
    "--loop",
    "--until-idle",
    "--parallel",
    "2",
    "--harness",
    "codex,claude",
  );
  await together;
  expect(turns.toSorted((a, b) => a.turn_id.localeCompare(b.turn_id))).toMatchObject([
    { harness: "codex", outcome: "completed", working_tree: "loopx/greet-T1" },
    { harness: "claude", outcome: "completed", working_tree: "loopx/greet-T2" },
  ]);
  expect(rig.git("diff", "--name-only", "main", "loopx/greet")).toBe("1.txt\n2.txt");
  expect(ownersState(rig)).toEqual(before);
});
