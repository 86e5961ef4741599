import * as z from "zod/mini";
import { parseJson } from "../../machine/json";
import { apiFailure } from "../api-failure";
import type { Driver, Launch } from "../driver";
import { Estimate, tokensOf } from "../estimate";
import type { Failure, HarnessEvent } from "../events";
import type { CommandGuard } from "../guard/install";
import type { LaunchRequest } from "../request";
import { toolStep } from "../steps";
import { configVariable } from "./config";

/** Never run against Cursor's own program, which needs an account. */
export const driver: Driver = {
  // It is also installed as `agent`, a name that other programs have too.
  binary: "cursor-agent",
  installAdvice: "Install Cursor's command line from cursor.com/cli.",
  loginAdvice: "Run `cursor-agent login` in a terminal, or set CURSOR_API_KEY.",
  ownAgent: {
    skillsFolder: ".cursor/skills",
    mcp: {
      files: [".cursor/mcp.json"],
      // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills it in
      entry: (server) => ({ ...server, env: { LOOPX_WORKSPACE: "${workspaceFolder}" } }),
    },
    firstUse: "Turn on the loopx server in Cursor, and type /loopx and a task.",
  },
  prepare,
};

async function prepare(request: LaunchRequest, guard: CommandGuard | null): Promise<Launch> {
  const onlyReads = request.permission === "read-only";
  const args = [
    ...["--print", "--output-format", "stream-json", "--trust"],
    ...(onlyReads ? [] : ["--force"]),
    ...["--workspace", request.workingTree],
    ...(request.userMcp ? ["--approve-mcps"] : []),
    ...(request.model === null ? [] : ["--model", request.model]),
  ];
  return {
    args,
    env: { ...guard?.env, ...(await configVariable(request)) },
    ...readersFor(request),
  };
}

/** Cursor often tells of a limit or a logout only on stderr, and then exits with no result. */
function readersFor({
  workingTree,
  model,
}: LaunchRequest): Pick<Launch, "read" | "readStderr" | "finish"> {
  let lastFailure: Failure | null = null;
  return {
    read: (line) => [...read(line, workingTree), ...usageIn(line, model)],
    readStderr(text) {
      const said = apiFailure(text);
      if (said.cause !== "error") lastFailure = said;
      return [{ type: "stderr", text }];
    },
    finish: ({ exitCode }) => (lastFailure && exitCode !== 0 ? [lastFailure] : []),
  };
}

const streamLine = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("assistant"),
    message: z.object({ content: z.array(z.object({ text: z.string() })) }),
  }),
  z.object({
    type: z.literal("tool_call"),
    subtype: z.literal("started"),
    tool_call: z.record(z.string(), z.unknown()),
  }),
  z.object({ type: z.literal("result"), is_error: z.literal(true), result: z.string() }),
]);
const toolCall = z.object({ args: z.record(z.string(), z.unknown()) });

const count = z.catch(z.number(), 0);
const resultLine = z.object({
  type: z.literal("result"),
  usage: z.object({
    inputTokens: z.number(),
    cacheReadTokens: count,
    cacheWriteTokens: count,
    outputTokens: z.number(),
  }),
});

/** Newer releases give the turn's tokens with its result. Their input leaves out the cache. */
function usageIn(line: string, model: string | null): HarnessEvent[] {
  const usage = parseJson(resultLine, line)?.usage;
  if (!usage) return [];
  const used = {
    input: usage.inputTokens,
    cacheRead: usage.cacheReadTokens,
    cacheWrite: usage.cacheWriteTokens,
    output: usage.outputTokens,
  };
  const estimate = new Estimate();
  estimate.add(model, used);
  return [{ type: "usage", tokens: tokensOf(used), ...estimate.figures }];
}

function read(line: string, workingTree: string): HarnessEvent[] {
  const event = parseJson(streamLine, line);
  if (event === null) return [];
  if (event.type === "result") return [apiFailure(event.result)];
  if (event.type === "assistant") {
    return event.message.content.map(({ text }) => ({ type: "message", text }));
  }
  return Object.entries(event.tool_call).flatMap(([name, call]) => {
    const args = toolCall.safeParse(call).data?.args;
    return args ? [toolStep(name.replace(/ToolCall$/, ""), args, workingTree)] : [];
  });
}
