import type { Actor } from "../kernel/model";
import { AGENT_ID_RULE, isAgentId } from "../kernel/names";
import { Refusal } from "../kernel/refusal";
import { OWNER } from "../kernel/state";

/** Variables that harnesses set for the commands that their agents run. */
export const HARNESS_VARIABLES: Readonly<Record<string, string>> = {
  CLAUDECODE: "claude",
  CODEX_THREAD_ID: "codex",
  CODEX_SANDBOX: "codex",
  CURSOR_AGENT: "cursor",
  OPENCODE: "opencode",
  PI_CODING_AGENT: "pi",
  GEMINI_CLI: "gemini",
};

/** Whoever does not show any sign of being an agent is the owner. */
export function callerOf(env: NodeJS.ProcessEnv, flaggedId?: string): Actor {
  if (flaggedId !== undefined) return agent(env, flaggedId, "--agent-id was passed");
  if (env.LOOPX_AGENT_ID) return agent(env, env.LOOPX_AGENT_ID, "LOOPX_AGENT_ID is set");
  const [variable, harness] = Object.entries(HARNESS_VARIABLES).find(([name]) => env[name]) ?? [];
  return harness ? agent(env, harness, `${variable} is set`) : OWNER;
}

export function agent(env: NodeJS.ProcessEnv, id: string, because: string): Actor {
  if (!isAgentId(id)) {
    throw new Refusal("invalid_input", `The agent id ${AGENT_ID_RULE}.`, "Choose another.");
  }
  return { kind: "agent", id, turnId: env.LOOPX_TURN_ID || null, because };
}
