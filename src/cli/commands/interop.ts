import { existsSync, writeFileSync } from "node:fs";
import { decide, type Rule } from "../../kernel/decide";
import type { Receipt } from "../../kernel/operations/operation";
import { Refusal } from "../../kernel/refusal";
import { resolveGoal } from "../../kernel/state";
import { type Call, replyOf } from "../call";
import { workspaceToImportInto } from "../python";
import { type CommandSpec, type OptionSpec, type Reply, usage } from "../spec";

export const PLAN_OPTIONS: Readonly<Record<string, OptionSpec>> = {
  "--from <file>": { help: "take the objective, todos and acceptance from a Markdown plan" },
  "--dry-run": { help: "with --from or --playbook: show what was understood, and add nothing" },
};

export const interopCommands: CommandSpec[] = [
  {
    name: "import",
    summary: "Take over the goals of Python LoopX, leaving its files as they are",
    examples: ["import --dry-run", "import", "import --goal-id api-goal --allow-partial"],
    options: {
      "--dry-run": { help: "show what would and would not be carried over" },
      "--allow-partial": { help: "import a goal whose Markdown may not hold all of it" },
      "--dismiss-changes": { help: "stop warning of changes made there since the import" },
    },
    async run(call) {
      const { importRule, importLines, PythonReader } = await import("../../interop/python");
      const workspace = workspaceToImportInto();
      const dryRun = call.input.dry_run === true;
      const rule = importRule(new PythonReader(workspace.root).read(Date.now()), {
        goalId: call.globals.goalId,
        allowPartial: call.input.allow_partial === true,
        dismissChanges: call.input.dismiss_changes === true,
        dryRun,
      });
      const receipt = dryRun
        ? decide(workspace.context(), call.actor, rule).result
        : await workspace.commit(call.actor, rule);
      return { json: { ...receipt, dry_run: dryRun }, lines: () => importLines(receipt) };
    },
  },
  {
    name: "goal export",
    summary: "Write a goal as a Markdown plan, which goal add --from reads",
    examples: ["goal export", "goal export PLAN.md --goal-id api-v2"],
    arguments: [
      { key: "file", help: "where to write it; by default it is printed", optional: true },
    ],
    options: { "--force": { help: "replace the file if it exists" } },
    async run(call) {
      const { exportPlan } = await import("../../interop/plan/export");
      const { state } = call.current();
      const goal = resolveGoal(state, call.actor, call.goalId);
      const markdown = exportPlan(state, goal);
      const file = call.text("file");
      if (file === undefined)
        return { json: { goal_id: goal.id, markdown }, lines: () => [markdown.trimEnd()] };
      if (existsSync(file) && !call.input.force) {
        throw new Refusal(
          "would_overwrite",
          `${file} already exists.`,
          "Name another file, or pass --force.",
        );
      }
      writeFileSync(file, markdown);
      const receipt = { message: `Wrote goal ${goal.id} to ${file}.`, goal_id: goal.id, file };
      return replyOf(receipt);
    },
  },
];

/** `goal add --from`. */
export async function addGoalFromPlan(call: Call): Promise<Reply> {
  const { from: _, dry_run: dryRun = false, ...settings } = call.input;
  const file = call.text("from");
  if (file === undefined) throw usage("--dry-run needs --from or --playbook.");
  if (settings.branch)
    throw usage("Add the goal from its plan first, then use `loopx goal branch`.");
  const { loadPlanFile } = await import("../../interop/plan/load");
  const { planLines, planRule } = await import("../../interop/plan/add");
  const rule = planRule(loadPlanFile(file), { ...settings, goal_id: call.globals.goalId });
  const receipt = dryRun
    ? preview(call, rule)
    : await call.workspace({ orCreate: true }).commit(call.actor, rule);
  return {
    json: { ...receipt, dry_run: dryRun },
    lines: () => [...planLines(receipt), "", receipt.message],
  };
}

function preview<Result extends Receipt>(call: Call, rule: Rule<Result>): Result {
  const { result } = decide(call.workspace({ orCreate: true }).context(), call.actor, rule);
  return { ...result, message: "Nothing was added. To add it, leave out --dry-run." };
}
