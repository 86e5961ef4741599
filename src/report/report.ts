import { homedir } from "node:os";
import { upToDate } from "../kernel/decide";
import { maskSecrets } from "../kernel/secrets";
import { getGoal } from "../kernel/state";
import { visible } from "../kernel/text";
import type { Workspace } from "../store/workspace";
import { accountOf, type StaleFiles } from "./account";
import { asHtml, asMarkdown } from "./formats";

export type ReportFormat = "markdown" | "html";

/** Matches any user's home folder, since the journal may have come from another machine. */
const HOME_FOLDER =
  /[A-Z]:[\\/]+Users[\\/]+(?:[^\\/\n]{1,40}(?=[\\/])|[^\\/\s]+)|(?<![\w.])(?:(?:\/mnt\/[a-z])?\/(?:home|Users)\/[^/\s"'`]+|\/root(?![\w.-]))/g;

export function formatOfFile(path: string): ReportFormat {
  return /\.html?$/i.test(path) ? "html" : "markdown";
}

/** An account of one goal for someone without the editor. */
export function reportOn(
  workspace: Workspace,
  goalId: string,
  format: ReportFormat,
  stale: StaleFiles = new Map(),
): string {
  const context = upToDate(workspace.context());
  const history = workspace.history({ parts: ["turns", "gates", "evidence"], goalId });
  const account = accountOf(context, getGoal(context.state, goalId), history, stale);
  const shorten = pathShortener(workspace.root, homedir());
  const clean = (text: string): string =>
    visible(shorten(maskSecrets(text, context.machine.secrets())));
  return format === "html" ? asHtml(account, clean) : asMarkdown(account, clean);
}

/** Writes the project's folder as "." and anyone's home as "~". */
export function pathShortener(root: string, home: string): (text: string) => string {
  const [inRoot, inHome] = [folderPattern(root), folderPattern(home)];
  return (text) => text.replace(inRoot, ".").replace(inHome, "~").replace(HOME_FOLDER, "~");
}

function folderPattern(folder: string): RegExp {
  // A container's home may be "/", which starts every path.
  const literal = folder.length > 1 ? folder.replace(/[^\w]/g, "\\$&") : "(?!)";
  return new RegExp(`(?<![\\w.])${literal}(?![\\w-])`, "g");
}
