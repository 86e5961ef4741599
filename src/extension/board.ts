import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { Refusal } from "../kernel/refusal";
import { oneLine } from "../kernel/text";
import { dropAction } from "../kernel/views/todo";
import type { Commands, Target } from "./commands";
import { targetOf } from "./pickers";
import type { ProjectGoal, Projects } from "./projects";
import { type FromPage, fromPage, type ToPage } from "./protocol";

const VIEW_TYPE = "loopx.board";

const keyOf = ({ project, goal }: ProjectGoal): string =>
  JSON.stringify([project.root, goal.goal_id]);

/** The kanban's panel. The page draws views and sends commands; it holds no rule. */
export class Board implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private selected: string | null = null;
  private readonly owned: vscode.Disposable;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly projects: Projects,
    private readonly commands: Commands,
  ) {
    this.owned = vscode.Disposable.from(
      projects.onDidChange(() => this.sendState()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.sendState()),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: async (panel) =>
          this.panel ? panel.dispose() : this.adopt(panel),
      }),
    );
  }

  show({ root, goal_id }: Target): void {
    const named = this.projects.goals.find(
      ({ project, goal }) => goal.goal_id === goal_id && project.root === (root ?? project.root),
    );
    if (named) this.selected = keyOf(named);
    if (this.panel) this.panel.reveal();
    else
      this.adopt(
        vscode.window.createWebviewPanel(VIEW_TYPE, "LoopX Board", vscode.ViewColumn.Active),
      );
    this.sendState();
  }

  dispose(): void {
    this.owned.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    const assets = vscode.Uri.joinPath(this.extensionUri, "dist", "board");
    this.panel = panel;
    panel.iconPath = vscode.Uri.joinPath(this.extensionUri, "media", "icon.png");
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = pageHtml(panel.webview, assets);
    panel.webview.onDidReceiveMessage((raw: unknown) => {
      const message = fromPage.safeParse(raw).data;
      if (message)
        this.receive(message).catch((error: unknown) => this.refuse(Refusal.from(error)));
    });
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
  }

  private get current(): ProjectGoal | undefined {
    const { goals } = this.projects;
    return (
      goals.find((goal) => keyOf(goal) === this.selected) ??
      goals.find(({ goal }) => goal.status !== "done") ??
      goals[0]
    );
  }

  private async receive(message: FromPage): Promise<void> {
    const { current } = this;
    const target = current ? targetOf(current) : {};
    if (message.type === "command") {
      // A card shows its gate in full.
      await this.commands.run(message.command, { ...target, ...message, reviewed: true });
    } else if (message.type === "drop") {
      const todo = current?.todos.find(({ todo_id }) => todo_id === message.todo_id);
      if (!todo || todo.column === message.column) return;
      await this.commands.run(dropAction(todo, message.column), {
        ...target,
        todo_id: todo.todo_id,
      });
    } else {
      // A hidden tab's page is destroyed, so each new page asks for the state.
      this.selected = message.type === "select" ? message.key : (this.selected ?? message.selected);
      this.sendState();
    }
  }

  private sendState(): void {
    if (!this.panel) return;
    const { current, projects } = this;
    // Stay on the goal that is shown, also once it is done.
    if (current) this.selected = keyOf(current);
    const folderOf = ({ project }: ProjectGoal): string =>
      projects.all.length > 1 ? `${project.folder.name}: ` : "";
    const state = {
      goals: projects.goals.map((each) => ({
        key: keyOf(each),
        title: folderOf(each) + oneLine(each.goal.objective, 100),
      })),
      selected: this.selected,
      board: current
        ? { goal: current.goal, todos: current.todos, needs_you: current.needs_you }
        : null,
      autopilot: current?.project.view.autopilot ?? "off",
      problems: projects.all.flatMap(({ view: { problem } }) =>
        problem ? `${problem.message} ${problem.next}` : [],
      ),
      trusted: vscode.workspace.isTrusted,
    };
    this.send({ type: "state", state });
  }

  private refuse({ message, next }: Refusal): void {
    this.send({ type: "refusal", message, next });
  }

  private send(message: ToPage): void {
    void this.panel?.webview.postMessage(message);
  }
}

function pageHtml(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = randomUUID();
  const url = (name: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(assets, name));
  const policy = `default-src 'none'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>LoopX Board</title>
    <link rel="stylesheet" href="${url("main.css")}">
  </head>
  <body><div id="board"></div><script nonce="${nonce}" src="${url("main.js")}"></script></body>
</html>`;
}
