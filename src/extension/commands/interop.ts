import * as vscode from "vscode";
import { planLines, planRule } from "../../interop/plan/add";
import { exportPlan } from "../../interop/plan/export";
import { loadPlan } from "../../interop/plan/load";
import { importLines, importRule, PythonReader } from "../../interop/python";
import { decide } from "../../kernel/decide";
import { Refusal } from "../../kernel/refusal";
import { getGoal, OWNER } from "../../kernel/state";
import { count, listSome } from "../../kernel/text";
import type { Command } from "../commands";
import { pickGoal, pickProject } from "../pickers";
import type { Previews } from "../previews";
import type { Project } from "../project";

export function interopCommands(previews: Previews): Record<string, Command> {
  return {
    async importPython(projects, target) {
      const title = "Import from Python LoopX";
      const [only, another] = projects.all.filter(
        ({ view }) => view.warnings.length > 0 || view.boards.some(({ readOnly }) => readOnly),
      );
      const root = target.root ?? (another ? undefined : only?.root);
      const project = await pickProject(projects, { root }, title);
      const goalId = project.view.boards.find(({ goal }) => goal.goal_id === target.goal_id)
        ?.readOnly?.sourceId;
      // Read once, so that what is imported is what was shown.
      const python = new PythonReader(project.root).read(Date.now());
      const preview = decide(
        project.context(),
        OWNER,
        importRule(python, { goalId, dryRun: true }),
      ).result;
      const ids = preview.imported.map(({ goal_id }) => goal_id);
      const isPartial = preview.imported.some(({ partial }) => partial);
      if (ids.length > 0) {
        const answer = `Import ${isPartial ? "the readable part of " : ""}${listSome(ids)}`;
        const detail = "Python LoopX's goals are read-only here until they are imported.";
        await previews.confirm(title, importLines(preview), answer, detail);
      } else if (preview.changed_since.length > 0) {
        const detail = "The changes made in Python LoopX are not brought over.";
        await previews.confirm(title, importLines(preview), "Dismiss the warning", detail);
      } else {
        throw new Refusal("nothing_to_import", preview.message, preview.warnings.join(" "));
      }
      const rule = importRule(python, {
        goalId,
        allowPartial: isPartial,
        dismissChanges: ids.length === 0,
      });
      return showGoal(project, await project.perform({ ruleFor: () => rule }, {}));
    },

    async newGoalFromFile(projects) {
      const title = "New Goal from This File";
      const document = vscode.window.activeTextEditor?.document;
      if (document?.languageId !== "markdown") {
        throw new Refusal(
          "invalid_input",
          "No Markdown file is open.",
          "Open the plan, then try again.",
        );
      }
      const folder = vscode.workspace.getWorkspaceFolder(document.uri);
      const root = projects.all.find((each) => each.folder.index === folder?.index)?.root;
      const project = await pickProject(projects, { root }, title);
      const rule = planRule(loadPlan(document.getText()), {});
      const preview = decide(project.context(), OWNER, rule).result;
      const { todos, warnings, objective } = preview;
      const doubts = warnings.length > 0 ? `, and ${count(warnings.length, "line")} to check` : "";
      await previews.confirm(
        title,
        planLines(preview),
        `Add goal: ${objective}`,
        count(todos.length, "todo") + doubts,
      );
      return showGoal(project, await project.perform({ ruleFor: () => rule }, {}));
    },

    async exportGoal(projects, target) {
      const { project, goal } = await pickGoal(
        projects,
        target,
        "Export Goal as Markdown",
        () => true,
      );
      const { state } = project.context();
      const content = exportPlan(state, getGoal(state, goal.goal_id));
      await vscode.window.showTextDocument(
        await vscode.workspace.openTextDocument({ language: "markdown", content }),
      );
    },
  };
}

async function showGoal<T extends { goal_id: string | null }>(
  { root }: Project,
  receipt: T,
): Promise<T> {
  await vscode.commands.executeCommand("loopx.openBoard", {
    root,
    goal_id: receipt.goal_id ?? undefined,
  });
  return receipt;
}
