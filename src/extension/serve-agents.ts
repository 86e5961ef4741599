import * as vscode from "vscode";
import { Refusal } from "../kernel/refusal";
import { logRefusal } from "./log";
import { registerMcp } from "./mcp-registration";
import type { Projects } from "./projects";

/** Past activation, which must not wait for the disk. */
const REFRESH_AFTER_MS = 2000;

/** Keeps LoopX within reach of the editor's own agent, and of those that were set up before an update. */
export function serveAgents(projects: Projects): vscode.Disposable {
  const registration = registerMcp(vscode);
  let last = "[]";
  const update = (): void => {
    // The tools' definitions cost tokens in every chat, so a folder without a goal gets none.
    const folders = projects.all
      .filter(({ view }) => vscode.workspace.isTrusted && view.seq > 0)
      .map(({ folder, root }) => ({ name: folder.name, root }));
    if (JSON.stringify(folders) === last) return;
    last = JSON.stringify(folders);
    registration?.serve(folders);
  };
  update();
  const timer = setTimeout(() => {
    import("../own-agent/launcher")
      .then(({ refreshLauncher }) => refreshLauncher())
      .catch((error: unknown) => logRefusal(Refusal.from(error)));
  }, REFRESH_AFTER_MS);
  return vscode.Disposable.from(
    ...(registration ? [registration] : []),
    projects.onDidChange(update),
    vscode.workspace.onDidGrantWorkspaceTrust(update),
    { dispose: () => clearTimeout(timer) },
  );
}
