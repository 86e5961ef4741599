import * as vscode from "vscode";
import { count } from "../kernel/text";
import type { Projects } from "./projects";
import { type Row, rowsOf } from "./rows";

export function showTree(projects: Projects): vscode.Disposable {
  const treeDataProvider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: projects.onDidChange,
    getChildren: (parent) => (parent ? parent.children?.() : rowsOf(projects)),
    getTreeItem: ({ item }) => item,
  };
  const view = vscode.window.createTreeView("loopx.goals", { treeDataProvider });
  const update = (): void => {
    const problems = projects.all.filter((project) => project.view.problem).length;
    const value = projects.goals.reduce((total, goal) => total + goal.needs_you, problems);
    const tooltip = `${count(value, "thing")} ${value === 1 ? "needs" : "need"} you`;
    view.badge = value > 0 ? { value, tooltip } : undefined;
    const readOnly = !vscode.workspace.isTrusted && projects.goals.length > 0;
    view.message = readOnly
      ? "This workspace is not trusted, so LoopX only shows its state."
      : undefined;
    const autopilot = projects.all.some((project) => project.view.autopilot === "on");
    view.description = autopilot ? "Autopilot on" : undefined;
  };
  update();
  return vscode.Disposable.from(
    view,
    projects.onDidChange(update),
    vscode.workspace.onDidGrantWorkspaceTrust(update),
  );
}
