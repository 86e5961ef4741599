import * as vscode from "vscode";
import { count } from "../../kernel/text";
import { allTodos } from "../../kernel/views/board";
import type { CommandTable } from "../dispatch";
import type { Projects } from "../projects";
import { Drafts } from "./drafts";
import { lineOf, placeOf } from "./place";

interface Shown {
  readonly uri: vscode.Uri;
  /** Counted from 0. */
  readonly line: number;
  readonly by: string;
  readonly text: string;
  readonly status: keyof typeof LABELS;
  readonly draftId?: string;
}

const LABELS = { draft: "Not sent yet", open: "Sent back", resolved: "Resolved" };

/** The owner's comments and the reviewer's findings, beside the lines of LoopX's own diffs. */
export class CommentThreads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController("loopx", "LoopX");
  private readonly button = vscode.window.createStatusBarItem(
    "review",
    vscode.StatusBarAlignment.Left,
  );
  private readonly threads = new Map<string, { thread: vscode.CommentThread; shown: Shown }>();
  private readonly drafts: Drafts;
  private readonly owned: vscode.Disposable[];

  readonly commands: CommandTable = {
    sendReview: (projects, { note }) => this.drafts.send(projects, note),
  };

  constructor(
    private readonly projects: Projects,
    storage: vscode.Memento,
  ) {
    this.drafts = new Drafts(storage, () => this.show());
    this.controller.options = {
      prompt: "Comment…",
      placeHolder: "What should the agent change here?",
    };
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        placeOf(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
    this.button.name = "LoopX Review";
    this.button.command = "loopx.sendReview";
    const showIfOurs = ({ uri }: vscode.TextDocument): unknown => placeOf(uri) && this.show();
    this.owned = [
      this.controller,
      this.button,
      projects.onDidChange(() => this.show()),
      vscode.workspace.onDidOpenTextDocument(showIfOurs),
      vscode.workspace.onDidCloseTextDocument(showIfOurs),
      // The editor passes these two its own objects, where other commands get a target.
      vscode.commands.registerCommand("loopx.addComment", (reply) => this.add(reply)),
      vscode.commands.registerCommand("loopx.deleteComment", (thread) => this.delete(thread)),
    ];
    this.show();
  }

  dispose(): void {
    for (const each of this.owned) each.dispose();
  }

  private async add({ thread, text }: vscode.CommentReply): Promise<void> {
    await this.drafts.add(thread, text);
    if (thread.comments.length === 0) thread.dispose();
  }

  private delete(thread: vscode.CommentThread): Promise<void> {
    const entries = [...this.threads.values()].filter((each) => each.thread === thread);
    return this.drafts.remove(entries.flatMap(({ shown }) => shown.draftId ?? []));
  }

  /** Leaves alone each thread that has not changed, so that it stays folded as the owner left it. */
  private show(): void {
    const { all } = this.drafts;
    const drafts = all.map(({ id, uri, line, text }): Shown => {
      const at = { uri: vscode.Uri.parse(uri), line: line - 1 };
      return { ...at, by: "owner", text, status: "draft", draftId: id };
    });
    const sent = vscode.workspace.textDocuments.flatMap((document) => this.sentOn(document));
    const wanted = new Map(
      [...sent, ...drafts].map((each) => [JSON.stringify({ ...each, uri: `${each.uri}` }), each]),
    );
    for (const [key, { thread }] of this.threads) {
      if (wanted.has(key)) continue;
      thread.dispose();
      this.threads.delete(key);
    }
    for (const [key, shown] of wanted) {
      if (!this.threads.has(key)) this.threads.set(key, { thread: this.draw(shown), shown });
    }
    this.button.text = `$(comment-discussion) Send Review (${all.length})`;
    this.button.tooltip = `Send ${count(all.length, "comment")} to the agent`;
    if (all.length > 0) this.button.show();
    else this.button.hide();
  }

  private sentOn(document: vscode.TextDocument): Shown[] {
    const { uri } = document;
    const place = placeOf(uri);
    if (!place) return [];
    const board = this.projects.goals.find(
      ({ project, goal }) => project.root === place.root && goal.goal_id === place.goalId,
    );
    const todos = (board ? allTodos(board) : []).filter(
      ({ todo_id }) => todo_id === (place.todoId ?? todo_id),
    );
    return todos
      .flatMap(({ reviews }) => reviews)
      .flatMap(({ by, resolved, findings }) =>
        findings
          .filter(({ file, on_old }) => file === place.file && on_old === place.isOld)
          .map((finding) => ({
            ...{ uri, by, text: finding.text, line: lineOf(document, finding) },
            status: resolved ? ("resolved" as const) : ("open" as const),
          })),
      );
  }

  private draw({ uri, line, by, text, status }: Shown): vscode.CommentThread {
    // A plain string is never read as Markdown.
    const comment = {
      body: text,
      author: { name: by === "owner" ? "You" : by },
      mode: vscode.CommentMode.Preview,
    };
    const thread = this.controller.createCommentThread(uri, new vscode.Range(line, 0, line, 0), [
      comment,
    ]);
    const { Resolved, Unresolved } = vscode.CommentThreadState;
    thread.label = LABELS[status];
    thread.contextValue = status;
    thread.canReply = false;
    thread.state = status === "resolved" ? Resolved : Unresolved;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return thread;
  }
}
