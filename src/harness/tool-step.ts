import { shortPath, step } from "./events";
import type { HarnessEvent } from "./harness";
import { mcpDetail } from "./loopx-calls";

const VERBS: Readonly<Record<string, string>> = { bash: "run", shell: "run", write: "edit" };

/** A tool call of OpenCode, Pi or Cursor, which name their tools and arguments much alike. */
export function toolStep(
  tool: string,
  input: Record<string, unknown>,
  workingTree: string,
): HarnessEvent {
  const loopxTool = /^(?:mcp__loopx__|loopx_)(.+)/.exec(tool)?.[1];
  if (loopxTool) return step("loopx", mcpDetail("loopx", loopxTool, input));
  const path = input.filePath ?? input.path;
  const subject = typeof path === "string" ? shortPath(path, workingTree) : input.command;
  return step(VERBS[tool] ?? tool, typeof subject === "string" ? subject : "");
}
