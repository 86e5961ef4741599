import { expect, test } from "vitest";
import { type EditorApi, registerMcp } from "../../src/extension/mcp-registration";

// The editor tests cover VS Code. Cursor cannot be run here, so this is its API as documented.

const EventEmitter = class {} as unknown as EditorApi["EventEmitter"];

test("Cursor gets one server for each folder, and its stub of VS Code's API is left alone", () => {
  const servers = new Map<string, object>();
  const registration = registerMcp({
    EventEmitter,
    cursor: {
      mcp: {
        registerServer: ({ name, server }) => void servers.set(name, server.env),
        unregisterServer: (name) => void servers.delete(name),
      },
    },
    lm: { registerMcpServerDefinitionProvider: () => expect.unreachable() },
    McpStdioServerDefinition: class {},
  });
  registration?.serve([{ name: "old", root: "/old" }]);
  registration?.serve([
    { name: "api", root: "/api" },
    { name: "my app", root: "/my app" },
  ]);
  expect([...servers]).toMatchObject([
    ["loopx", { LOOPX_WORKSPACE: "/api", LOOPX_AGENT_ID: "cursor", ELECTRON_RUN_AS_NODE: "1" }],
    ["loopx-2-my-app", { LOOPX_WORKSPACE: "/my app" }],
  ]);
  registration?.dispose();
  expect(servers.size).toBe(0);
});

test("an editor with neither API gets nothing", () => {
  expect(registerMcp({ EventEmitter, lm: {} })).toBeNull();
});
