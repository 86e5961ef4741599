import { existsSync, watch } from "node:fs";
import * as vscode from "vscode";
import type { BoardView } from "../kernel/views/board";
import { Workspace } from "../store/workspace";
import { Project } from "./project";

/** A dead runner and the passing of time write nothing to the journal, so look now and then. */
const REFRESH_MS = 3000;

export interface ProjectGoal extends BoardView {
  readonly project: Project;
}

/** Every folder of a single- or multi-root workspace. Folders inside one LoopX workspace share it. */
export class Projects implements vscode.Disposable {
  all: readonly Project[] = [];
  private hints: readonly vscode.Disposable[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly folderWatch = vscode.workspace.onDidChangeWorkspaceFolders(() =>
    this.discover(),
  );
  private readonly timer = setInterval(() => this.refresh(), REFRESH_MS);

  constructor() {
    this.discover();
  }

  get goals(): ProjectGoal[] {
    return this.all.flatMap((project) =>
      project.view.boards.map((board) => ({ ...board, project })),
    );
  }

  refresh(): void {
    for (const project of this.all) project.refresh();
  }

  dispose(): void {
    clearInterval(this.timer);
    for (const each of [...this.all, ...this.hints, this.folderWatch, this.changed]) each.dispose();
  }

  private discover(): void {
    for (const each of [...this.all, ...this.hints]) each.dispose();
    const byRoot = new Map<string, Project>();
    for (const folder of vscode.workspace.workspaceFolders ?? []) {
      const path = folder.uri.fsPath;
      if (folder.uri.scheme !== "file" || !existsSync(path)) continue;
      const workspace = Workspace.find(path) ?? new Workspace(path);
      if (byRoot.has(workspace.root)) continue;
      byRoot.set(workspace.root, new Project(folder, workspace, () => this.changed.fire()));
    }
    this.all = [...byRoot.values()];
    this.hints = this.all.flatMap(hurryOnWrite);
    this.changed.fire();
  }
}

/** The project's own polling misses nothing. Where the system sends change events, they come sooner. */
function hurryOnWrite(project: Project): vscode.Disposable[] {
  try {
    const watcher = watch(project.workspace.journal.path, () => project.refresh());
    watcher.on("error", () => watcher.close());
    return [new vscode.Disposable(() => watcher.close())];
  } catch {
    return [];
  }
}
