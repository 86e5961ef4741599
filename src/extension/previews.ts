import * as vscode from "vscode";
import { visible } from "../kernel/text";
import { type Choice, pick } from "./prompts";

const SCHEME = "loopx-preview";
/** The picker floats over the document's first lines. */
const ROOM_FOR_PICKER = "\n".repeat(3);

/** Shows what a command is about to do as a read-only document, and asks whether to do it. */
export class Previews implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private shown = 0;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(
    SCHEME,
    this,
  );

  async confirm(
    title: string,
    lines: readonly string[],
    answer: string,
    detail: string,
  ): Promise<void> {
    await this.choose(title, lines, [{ value: true, label: answer, detail }]);
  }

  /** Asks with a quick pick, since a dialog would keep a long preview from being scrolled. */
  async choose<T>(
    title: string,
    lines: readonly string[],
    choices: readonly Choice<T>[],
  ): Promise<T> {
    this.shown += 1;
    const uri = vscode.Uri.from({
      scheme: SCHEME,
      path: `${title.replaceAll("/", " ")}.txt`,
      query: String(this.shown),
    });
    this.texts.set(
      uri.query,
      ROOM_FOR_PICKER + "\n".repeat(choices.length - 1) + visible(lines.join("\n")),
    );
    try {
      await vscode.window.showTextDocument(uri, { preview: false });
      return await pick(title, choices, "Read the preview, then choose. Escape cancels.");
    } finally {
      const { tabGroups } = vscode.window;
      const isPreview = ({ input }: vscode.Tab): boolean =>
        input instanceof vscode.TabInputText && input.uri.toString() === uri.toString();
      await tabGroups.close(tabGroups.all.flatMap(({ tabs }) => tabs.filter(isPreview)));
      this.texts.delete(uri.query);
    }
  }

  provideTextDocumentContent({ query }: vscode.Uri): string {
    return this.texts.get(query) ?? "";
  }

  dispose(): void {
    this.registration.dispose();
  }
}
