import type * as vscode from "vscode";
import { version } from "../../package.json";
import { onThisRuntime } from "../machine/bundle";
import { stateFolder } from "../machine/state-folder";

type Variables = Record<string, string>;

/** The parts of two editors' APIs that the oldest supported one, and so its types, lacks. */
export interface EditorApi {
  readonly EventEmitter: typeof vscode.EventEmitter;
  readonly cursor?: {
    readonly mcp?: {
      registerServer(config: { name: string; server: ReturnType<typeof onThisRuntime> }): void;
      unregisterServer(name: string): void;
    };
  };
  readonly lm?: object & {
    registerMcpServerDefinitionProvider?(id: string, provider: object): vscode.Disposable;
  };
  readonly McpStdioServerDefinition?: new (
    label: string,
    command: string,
    args: string[],
    env: Variables,
    version: string,
  ) => object;
}

interface ServedFolder {
  readonly name: string;
  readonly root: string;
}

export interface McpRegistration extends vscode.Disposable {
  /** Replaces the folders whose servers the editor's own agent is offered. */
  serve(folders: readonly ServedFolder[]): void;
}

/** Null in an editor that has no such API. Cursor goes first, as it has VS Code's function as a stub. */
export function registerMcp(editor: EditorApi): McpRegistration | null {
  return inCursor(editor) ?? inVsCode(editor);
}

function inCursor({ cursor }: EditorApi): McpRegistration | null {
  const mcp = cursor?.mcp;
  if (!mcp?.registerServer) return null;
  let names: string[] = [];
  const serve = (folders: readonly ServedFolder[]): void => {
    for (const name of names) mcp.unregisterServer(name);
    const servers = serversFor(folders, "cursor");
    for (const server of servers) mcp.registerServer(server);
    names = servers.map(({ name }) => name);
  };
  return { serve, dispose: () => serve([]) };
}

function inVsCode({
  lm,
  McpStdioServerDefinition,
  EventEmitter,
}: EditorApi): McpRegistration | null {
  if (!lm?.registerMcpServerDefinitionProvider || !McpStdioServerDefinition) return null;
  let served: readonly ServedFolder[] = [];
  const changed = new EventEmitter<void>();
  const provider = lm.registerMcpServerDefinitionProvider("loopx", {
    onDidChangeMcpServerDefinitions: changed.event,
    provideMcpServerDefinitions: () =>
      serversFor(served, "copilot").map(
        ({ name, server: { command, args, env } }) =>
          new McpStdioServerDefinition(name, command, args, env, version),
      ),
  });
  return {
    serve(folders) {
      served = folders;
      changed.fire();
    },
    dispose() {
      provider.dispose();
      changed.dispose();
    },
  };
}

function serversFor(
  folders: readonly ServedFolder[],
  agentId: string,
): { name: string; server: ReturnType<typeof onThisRuntime> }[] {
  const server = onThisRuntime("mcp.js");
  return folders.map(({ name, root }, index) => ({
    name: index === 0 ? "loopx" : `loopx-${index + 1}-${name.replace(/[^\w-]+/g, "-")}`,
    server: {
      ...server,
      env: {
        ...server.env,
        LOOPX_WORKSPACE: root,
        LOOPX_AGENT_ID: agentId,
        // Checks are allowed in this folder, and an editor may pass on few variables.
        LOOPX_STATE_DIR: stateFolder(),
      },
    },
  }));
}
