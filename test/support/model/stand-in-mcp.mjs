// A stand-in MCP server with one tool, `note`. It appends each call to the file named by its
// argument, with the value of STAND_IN_VALUE, and creates that file as soon as it starts.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const log = process.argv[2];
appendFileSync(log, "");

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "stand-in", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "note", description: "Keeps a note.", inputSchema: { type: "object" } }],
  }),
  "tools/call": (call) => {
    const entry = { ...call.arguments, value: process.env.STAND_IN_VALUE };
    appendFileSync(log, `${JSON.stringify(entry)}\n`);
    return { content: [{ type: "text", text: "Noted." }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = Object.hasOwn(methods, method)
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
