import { HARNESS_NAMES, HARNESSES } from "../kernel/harnesses";
import type { Actor, State } from "../kernel/model";
import { AGENT_ID_RULE, isAgentId } from "../kernel/names";
import { Refusal } from "../kernel/refusal";
import { environmentsUpwards } from "./ancestors";

/** Each variable that marks a command as an agent's, with the id that the agent then gets. */
export const HARNESS_VARIABLES: Readonly<Record<string, string>> = {
  ...Object.fromEntries(
    HARNESS_NAMES.flatMap((name) => HARNESSES[name].variables.map((variable) => [variable, name])),
  ),
  // LoopX cannot start these agents, but they may run its commands.
  COPILOT_AGENT: "copilot",
  VSCODE_AGENT: "copilot",
  // Many vendors set this one beside their own, so it comes last.
  AI_AGENT: "agent",
};

const OWNER_AT_SHELL: Actor = {
  kind: "owner",
  // A getter, because opening stdin would slow down every command that decides nothing.
  get venue() {
    return process.stdin.isTTY ? "terminal" : "script";
  },
};

/** Whoever does not show any sign of being an agent is the owner. */
export function callerOf(env: NodeJS.ProcessEnv, flaggedId?: string): Actor {
  if (flaggedId !== undefined) return agent(env, flaggedId, "--agent-id was passed");
  if (env.LOOPX_AGENT_ID) return agent(env, env.LOOPX_AGENT_ID, "LOOPX_AGENT_ID is set");
  const [variable, harness] = Object.entries(HARNESS_VARIABLES).find(([name]) => env[name]) ?? [];
  if (harness) return agent(env, harness, `${variable} is set`);
  if (!isCopilotTerminal(env)) return OWNER_AT_SHELL;
  return agent(env, "copilot", "GIT_MERGE_AUTOEDIT and others are set as in Copilot's terminals");
}

/** VS Code 1.114 gives Copilot's terminals no variable of their own, but it does quieten git in them. */
function isCopilotTerminal(env: NodeJS.ProcessEnv): boolean {
  const { TERM_PROGRAM, GIT_PAGER, GIT_MERGE_AUTOEDIT, GIT_EDITOR } = env;
  return `${[TERM_PROGRAM, GIT_PAGER, GIT_MERGE_AUTOEDIT, GIT_EDITOR]}` === "vscode,cat,no,:";
}

/** The agent of the running turn that this process comes from, even if it has unset its variables. */
export function agentOfEnclosingTurn({ turns }: State, root: string): Actor | null {
  if (![...turns.values()].some(({ runner }) => runner)) return null;
  for (const env of environmentsUpwards()) {
    const turn = env.LOOPX_WORKSPACE === root && turns.get(env.LOOPX_TURN_ID ?? "");
    if (!turn) continue;
    const because = `this command comes from turn ${turn.id}`;
    return { kind: "agent", id: turn.agentId, turnId: turn.id, because };
  }
  return null;
}

export function agent(env: NodeJS.ProcessEnv, id: string, because: string): Actor {
  if (!isAgentId(id)) {
    throw new Refusal("invalid_input", `The agent id ${AGENT_ID_RULE}.`, "Choose another.");
  }
  return { kind: "agent", id, turnId: env.LOOPX_TURN_ID || null, because };
}
