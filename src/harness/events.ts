import { isAbsolute, relative } from "node:path";
import type { FailureCause, HarnessEvent, PermissionLevel } from "./harness";

const DETAIL_MAX_CHARACTERS = 200;

export function step(tool: string, detail: string): HarnessEvent {
  return { type: "step", tool, detail: inBrief(detail) };
}

export function denied(call: string, remedy: string): HarnessEvent {
  return { type: "denied", call: inBrief(call), remedy };
}

export function failure(
  cause: FailureCause,
  text: string,
  resetsAt: number | null = null,
): HarnessEvent {
  return { type: "failure", cause, text, resetsAt };
}

const howToSetLevel = (level: PermissionLevel): string =>
  `use \`--permission ${level}\` or the editor setting \`loopx.permission\``;

/** What the owner can do about a denied call, by what was in its way. */
export const remedies = {
  "read-only": `This turn was read-only. To let agents edit, ${howToSetLevel("standard")}.`,
  onlyLooks: "A first plan and a prompt monitor only look. Work that changes files needs a todo.",
  standard: `Do this yourself, or ${howToSetLevel("unrestricted")}.`,
  unrestricted:
    "The harness itself refuses this. Check its permission settings, or do it yourself.",
  webTools: "To allow web tools, run `loopx goal edit --web-tools on`.",
  userMcp: "To allow your own MCP servers, run `loopx goal edit --user-mcp on`.",
} as const;

function inBrief(text: string): string {
  const characters = [...text.trim().replace(/\s+/g, " ")];
  if (characters.length <= DETAIL_MAX_CHARACTERS) return characters.join("");
  return `${characters.slice(0, DETAIL_MAX_CHARACTERS - 1).join("")}…`;
}

/** A path from the working tree, if it lies within it. */
export function shortPath(path: string, workingTree: string): string {
  if (!isAbsolute(path)) return path;
  const fromTree = relative(workingTree, path);
  return fromTree.startsWith("..") ? path : fromTree;
}
