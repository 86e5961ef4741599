import * as vscode from "vscode";
import { lookForHarnesses } from "./harness-choice";
import type { Projects } from "./projects";

/** Keeps up the context keys from which the manifest's welcome view says which harnesses were found. */
export function trackWelcome(projects: Projects): vscode.Disposable {
  const update = async (): Promise<void> => {
    // Looking starts the login shell, which is not worth it once the welcome view is gone.
    if (!vscode.workspace.isTrusted || projects.goals.length > 0) return;
    for (const { harness, path } of await lookForHarnesses()) {
      await vscode.commands.executeCommand(
        "setContext",
        `loopx.${harness}`,
        path ? "found" : "missing",
      );
    }
  };
  void update();
  return vscode.Disposable.from(
    vscode.workspace.onDidGrantWorkspaceTrust(update),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("loopx") && update(),
    ),
  );
}
