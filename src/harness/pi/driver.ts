import * as z from "zod/mini";
import { parseJson } from "../../machine/json";
import { apiFailure } from "../api-failure";
import type { Driver, Launch } from "../driver";
import type { HarnessEvent } from "../events";
import type { CommandGuard } from "../guard/install";
import { writeScratch } from "../program";
import type { LaunchRequest } from "../request";
import { refusalIn, toolStep } from "../steps";

export const driver: Driver = {
  binary: "pi",
  testedVersion: "1.10.0",
  npmPackage: "@earendil-works/pi-coding-agent",
  installAdvice: "Install it with `npm install -g @earendil-works/pi-coding-agent`.",
  loginAdvice: "Start `pi` and use /login, or set your provider's API key.",
  ownAgent: {
    skillsFolder: ".pi/skills",
    commandsFolder: ".pi/prompts",
    mcp: {
      files: [".pi/mcp.json"],
      entry: (server, timeout) => ({ ...server, exposure: "direct", timeout }),
    },
    firstUse: "Start Pi here, trust the project, and type /loopx and a task.",
  },
  prepare,
};

async function prepare(request: LaunchRequest, guard: CommandGuard | null): Promise<Launch> {
  // Pi has no flag for an MCP server, but an extension can add one for the session.
  const env = Object.fromEntries(
    // Pi expands `$NAME` in these.
    Object.entries(request.mcpServer.env).map(([name, value]) => [
      name,
      value.split("$").join("$$"),
    ]),
  );
  const server = JSON.stringify({ ...request.mcpServer, env, exposure: "direct" });
  const source = `export default (pi) => pi.registerMcpServer("loopx", ${server});\n`;
  const extension = await writeScratch(request, "loopx.js", source);
  const tools = [
    ...["read", "grep", "find", "ls"],
    ...(request.permission === "read-only" ? [] : ["bash", "edit", "write"]),
    request.userMcp ? "mcp__*" : "mcp__loopx__*",
  ];
  const args = [
    ...["--print", "--mode", "json", "--extension", extension, "--tools", tools.join(",")],
    ...(request.model === null ? [] : ["--model", request.model]),
    ...(request.effort ? ["--thinking", request.effort] : []),
  ];
  return { args, env: guard?.env, ...readersFor(request) };
}

const content = z.array(z.object({ text: z.optional(z.string()) }));
const streamLine = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("tool_execution_start"),
    toolName: z.string(),
    args: z.record(z.string(), z.unknown()),
  }),
  z.object({
    type: z.literal("tool_execution_end"),
    isError: z.boolean(),
    result: z.object({ content }),
  }),
  z.object({
    type: z.literal("message_end"),
    message: z.object({
      role: z.literal("assistant"),
      content,
      errorMessage: z.optional(z.string()),
      usage: z.object({
        input: z.number(),
        output: z.number(),
        cacheWrite: z.number(),
        cost: z.object({ total: z.number() }),
      }),
    }),
  }),
]);

function readersFor({ workingTree }: LaunchRequest): Pick<Launch, "read" | "isActing" | "finish"> {
  const total = { tokens: 0, usd: 0 };
  // Pi retries by itself, so an error is the turn's only if no reply follows it.
  let lastError: string | undefined;
  let runningTools = 0;
  const read = (line: string): HarnessEvent[] => {
    const event = parseJson(streamLine, line);
    if (event === null) return [];
    if (event.type === "tool_execution_start") {
      runningTools++;
      return [toolStep(event.toolName, event.args, workingTree)];
    }
    if (event.type === "tool_execution_end") {
      runningTools--;
      return event.isError ? refusalIn(event.result.content[0]?.text ?? "") : [];
    }
    const { usage, errorMessage, content } = event.message;
    lastError = errorMessage;
    total.tokens += usage.input + usage.cacheWrite + usage.output;
    total.usd += usage.cost.total;
    return [
      ...content.flatMap(({ text }): HarnessEvent[] => (text ? [{ type: "message", text }] : [])),
      { type: "usage", tokens: total.tokens, usd: total.usd || null },
    ];
  };
  return {
    read,
    isActing: () => runningTools !== 0,
    finish: () => (lastError === undefined ? [] : [apiFailure(lastError)]),
  };
}
