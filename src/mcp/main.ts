import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { version } from "../../package.json";
import { perform } from "../app/perform";
import { shownTo } from "../app/shown";
import { steeringKey, steeringLines, withSteering } from "../app/steering";
import { type LocalHost, localHost } from "../host/local-host";
import type { Actor } from "../kernel/model";
import { isAgentId } from "../kernel/names";
import { invalid, withoutNulls } from "../kernel/operations/operation";
import { Refusal } from "../kernel/refusal";
import { jsonLine } from "../kernel/views/json";
import { agent } from "../machine/actor";
import { locateWorkspace } from "../store/locate";
import { isOffered, schemaOf, TOOLS } from "./tools";

// The SDK's plain Server, because its higher layer validates on its own and would answer bad
// input without LoopX's coded refusals.
const server = new Server({ name: "loopx", version }, { capabilities: { tools: {} } });
let located: LocalHost | undefined;

server.setRequestHandler(ListToolsRequestSchema, async () => {
  const offered = Object.entries(TOOLS)
    .filter(([, tool]) => isOffered(tool, process.env))
    .map(async ([name, tool]) => ({
      name,
      description: tool.description,
      inputSchema: await schemaOf(tool),
      ...(tool.readOnly && { annotations: { readOnlyHint: true } }),
    }));
  return { tools: await Promise.all(offered) };
});

server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) =>
  callTool(params.name, withoutNulls(params.arguments ?? {}), signal).then(
    (text) => ({ content: [{ type: "text", text }] }),
    (error) => ({
      isError: true,
      content: [{ type: "text", text: jsonLine(Refusal.from(error)) }],
    }),
  ),
);

async function callTool(name: string, input: object, signal: AbortSignal): Promise<string> {
  const tool = Object.hasOwn(TOOLS, name) ? TOOLS[name] : undefined;
  if (!tool)
    throw new Refusal("usage", `There is no tool ${name}.`, "To ask the owner, use gate_open.");
  const unlisted = tool.withheld?.find((key) => key in input);
  if (unlisted) throw invalid(`There is no field "${unlisted}".`);
  // Until there is a journal, one may yet appear in a folder further up.
  if (!located?.store.journal.exists()) located = localHost(locateWorkspace(), () => {});
  const host = located;
  await host.store.refresh();
  const goalId = process.env.LOOPX_GOAL_ID || undefined;
  const session = { actor: caller(), store: host.store, goalId, signal, host: async () => host };
  const { result, fromOwner } = await withSteering(session, () =>
    perform(session, tool.useCase, { ...input, ...tool.fixed }),
  );
  if ("packet" in result) return [...steeringLines(fromOwner), result.packet].join("\n");
  return jsonLine(shownTo(session, { ok: true, ...result, ...steeringKey(fromOwner) }));
}

/** Whoever calls through MCP is an agent, named after its harness unless it was given an id. */
function caller(): Actor {
  const client =
    server
      .getClientVersion()
      ?.name.toLowerCase()
      .match(/[a-z0-9]+/)?.[0] ?? "";
  const id = process.env.LOOPX_AGENT_ID || (isAgentId(client) ? client : "agent");
  return agent(process.env, id, "the call came through MCP");
}

process.stdin.on("end", () => void server.close());
void server.connect(new StdioServerTransport());
