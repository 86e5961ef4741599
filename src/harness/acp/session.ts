import type {
  ClientContext,
  McpServer,
  NewSessionResponse,
  SessionConfigOption,
  SetSessionConfigOptionResponse,
} from "@agentclientprotocol/sdk";
import { bundled } from "../../machine/bundle";
import type { HarnessEvent } from "../events";
import type { LaunchRequest } from "../request";

/** Thrown for an agent that cannot do what the turn needs, however often it is asked. */
export class Incompatible extends Error {}

/** What an agent takes on its command line, and so must not be given again in the session. */
export interface GivenByFlags {
  readonly mcpServer?: true;
  readonly model?: true;
  readonly effort?: true;
}

/** Opens a session with LoopX's server and the turn's model, and says which model that is. */
export async function openSession(
  agent: ClientContext,
  request: LaunchRequest,
  given: GivenByFlags,
  report: (events: readonly HarnessEvent[]) => void,
): Promise<{ sessionId: string; model: string | null }> {
  const session: NewSessionResponse = await agent.request("session/new", {
    cwd: request.workingTree,
    mcpServers: given.mcpServer ? [] : [loopxServer(request)],
  });
  const { sessionId, modes } = session;
  // By convention this is the mode in which an agent asks, which some do not start in.
  const modeId = "default";
  if (modes?.currentModeId !== modeId && modes?.availableModes.some(({ id }) => id === modeId))
    await agent.request("session/set_mode", { sessionId, modeId });

  let options = session.configOptions ?? [];
  const choose = async (category: string, wanted: string): Promise<boolean> => {
    const choice = findChoice(options, category, wanted);
    if (!choice) return false;
    // Each model has efforts of its own.
    const changed: SetSessionConfigOptionResponse = await agent.request(
      "session/set_config_option",
      { sessionId, ...choice },
    );
    options = changed.configOptions;
    return true;
  };
  const { model, effort } = request;
  if (model && !given.model && !(await choose("model", model))) {
    throw new Incompatible(
      `The agent does not offer the model ${model}. Name one that it lists, or choose the model in its command.`,
    );
  }
  if (effort && !given.effort && !(await choose("thought_level", effort)))
    report([
      { type: "warning", text: `The agent offers no ${effort} effort, so it uses its own.` },
    ]);
  const current = options.find(({ category }) => category === "model")?.currentValue;
  return { sessionId, model: model ?? (typeof current === "string" ? current : null) };
}

/** Gemini CLI drops the variable that makes an editor's runtime act as Node, so a script sets it. */
function loopxServer({ mcpServer }: LaunchRequest): McpServer {
  const { ELECTRON_RUN_AS_NODE: _, ...identity } = mcpServer.env;
  const variables = { ...identity, LOOPX_RUNTIME: mcpServer.command };
  return {
    name: "loopx",
    command: bundled("bin", process.platform === "win32" ? "loopx.cmd" : "loopx"),
    args: ["mcp"],
    env: Object.entries(variables).map(([name, value]) => ({ name, value })),
  };
}

function findChoice(
  options: readonly SessionConfigOption[],
  category: string,
  wanted: string,
): { configId: string; value: string } | undefined {
  const option = options.find((each) => each.category === category);
  if (option?.type !== "select") return undefined;
  const choice = option.options
    .flatMap((each) => ("group" in each ? each.options : each))
    .find(({ value, name }) => value === wanted || name === wanted);
  return choice && { configId: option.id, value: choice.value };
}
