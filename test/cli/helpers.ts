import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import {
  DEFAULT_INHERITED_ENV_VARS,
  StdioClientTransport,
} from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { dist, type Env, type Project, useProject } from "../support/project";

export const JOURNAL = ".loopx/journal.jsonl";

/** A project with the goal `api` and a todo for each text. */
export async function useGoal(...todos: string[]): Promise<Project> {
  const project = useProject();
  await project.ok("connect", "--objective", "Move the API to v2", "--goal-id", "api");
  if (todos.length > 0) {
    await project.ok("replan", "--reason", "Start", ...todos.flatMap((text) => ["--add", text]));
  }
  return project;
}

/** Splits a command line at spaces, except inside single quotes. */
export function words(line: string): string[] {
  return [...line.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word);
}

/** By command line: "ok", or the exit code with the refusal's code. */
export async function outcomes(
  shell: Pick<Project, "json">,
  lines: readonly string[],
): Promise<Record<string, string>> {
  const seen: Record<string, string> = {};
  for (const line of lines) {
    const { ok, exit, error_code, error, next } = await shell.json(...words(line));
    if (!ok && !(error && next)) throw new Error(`${line}: a refusal lacks its error or next`);
    seen[line] = ok ? "ok" : `${exit} ${error_code}`;
  }
  return seen;
}

interface McpOptions {
  readonly clientName?: string;
  readonly args?: readonly string[];
  readonly env?: Env;
}

/** The official SDK's client, talking to `loopx mcp` until the running test ends. */
export async function useMcp(project: Project, options: McpOptions = {}) {
  // The transport would otherwise pass on some of this process's own variables.
  const blanks = Object.fromEntries(DEFAULT_INHERITED_ENV_VARS.map((name) => [name, ""]));
  const client = new Client({ name: options.clientName ?? "tester", version: "1.0.0" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [join(dist, "cli.js"), "mcp", ...(options.args ?? [])],
      cwd: project.root,
      env: { ...blanks, ...project.env, ...options.env } as Record<string, string>,
    }),
  );
  onTestFinished(() => client.close());
  /** The tool's JSON, or `{ text }` where it answers in prose. */
  async function call(name: string, input: Record<string, unknown> = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: input });
    const [{ text }] = content as [{ text: string }];
    const reply = text.startsWith("{") ? JSON.parse(text) : { text };
    if (isError !== (reply.ok === false)) throw new Error(`isError is ${isError} for ${text}`);
    return reply;
  }
  return { client, call };
}
