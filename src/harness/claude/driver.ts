import { join } from "node:path";
import * as z from "zod/mini";
import { parseJson } from "../../machine/json";
import type { Environment } from "../../machine/variables";
import { quoteForSh } from "../../process/quote";
import type { Driver, Interactive, Launch } from "../driver";
import type { CommandGuard } from "../guard/install";
import { ask, writeScratch } from "../program";
import type { LaunchRequest } from "../request";
import { expectLeftovers, sandboxProblem, sandboxSettings } from "./sandbox";
import { gitBashVariable, shellTool } from "./shell";
import { ClaudeStream } from "./stream";
import { billingWarning } from "./subscription";
import { ClaudeTranscripts } from "./transcript";

export const driver: Driver = {
  binary: "claude",
  bundledCopies: {
    extension: {
      id: "anthropic.claude-code",
      folders: (extension) => [join(extension, "resources", "native-binary")],
    },
  },
  testedVersion: "2.1.358",
  npmPackage: "@anthropic-ai/claude-code",
  installAdvice: "Install it with `npm install -g @anthropic-ai/claude-code`.",
  loginAdvice: "Run `claude auth login` in a terminal, or set ANTHROPIC_API_KEY.",
  ownAgent: {
    skillsFolder: ".claude/skills",
    hooksFile: ".claude/settings.local.json",
    mcp: { files: [".mcp.json"], entry: (server) => ({ ...server, alwaysLoad: true }) },
    firstUse: "Start Claude Code here, accept the loopx server, and type /loopx and a task.",
  },
  isLoggedIn,
  billingWarning,
  sandboxProblem,
  prepare,
  prepareInteractive,
};

const SMALLEST_BUDGET_USD = 0.000001;

const READ_TOOLS = ["Read", "Glob", "Grep", "Task", "TaskStop", "Skill"];
const EDIT_TOOLS = ["Edit", "Write", "NotebookEdit"];
const WEB_TOOLS = ["WebSearch", "WebFetch"];

async function isLoggedIn(binary: string, env: Environment): Promise<boolean> {
  const { stdout } = await ask(binary, ["auth", "status"], { env });
  return parseJson(z.object({ loggedIn: z.boolean() }), stdout)?.loggedIn ?? true;
}

async function prepare(request: LaunchRequest, guard: CommandGuard | null): Promise<Launch> {
  const problem = guard && (await sandboxProblem(request.env));
  const isSandboxed = guard !== null && problem === null;
  const listing = isSandboxed ? await expectLeftovers(request, guard) : "";
  const guardEnv =
    guard && (await preludeVariable(request, shellPrelude(guard, request.env) + listing));
  const tools = toolsOf(request);
  const settings = {
    ...(request.userMcp && { hooks: allowEveryMcpTool }),
    ...(guardEnv && { env: guardEnv }),
    ...(isSandboxed && { sandbox: sandboxSettings(request) }),
  };
  const args = [
    ...["--print", "--output-format", "stream-json", "--verbose"],
    // Only partial messages carry output tokens before the turn's end.
    "--include-partial-messages",
    // Even `unrestricted` is a list of rules: Claude Code refuses to skip permissions as root.
    ...["--permission-mode", "dontAsk", "--tools", tools.join(",")],
    ...["--allowedTools", [...allowRules(tools, request), "mcp__loopx__*"].join(",")],
    ...(await settingsFlag(request, settings)),
    ...(await serverAndModelFlags(request)),
    ...(request.userMcp ? [] : ["--strict-mcp-config"]),
    // It reports dollars only at the end, so it has to keep to the ceiling itself.
    ...(request.usdLeft == null
      ? []
      : ["--max-budget-usd", Math.max(request.usdLeft, SMALLEST_BUDGET_USD).toFixed(6)]),
  ];
  const stream = new ClaudeStream(request);
  return {
    args,
    env: { ...guard?.variables, ...guardEnv, ...gitBashVariable(request.env) },
    ...(problem && { warning: `${problem.message} ${problem.remedy}` }),
    read: (line) => stream.read(line),
    isActing: () => stream.isActing,
    finish: () => stream.finish(),
  };
}

async function prepareInteractive(
  request: LaunchRequest,
  guard: CommandGuard | null,
): Promise<Interactive> {
  const guardEnv = guard && (await preludeVariable(request, shellPrelude(guard, request.env)));
  const transcripts = new ClaudeTranscripts(request.scratchDir);
  const args = [
    ...(await settingsFlag(request, { hooks: transcripts.hooks, env: guardEnv ?? {} })),
    ...["--allowedTools", "mcp__loopx__*"],
    ...(request.permission === "read-only" ? ["--tools", toolsOf(request).join(",")] : []),
    ...(await serverAndModelFlags(request)),
    // A flag that takes a list would swallow the prompt.
    ...["--", request.packet],
  ];
  return { args, env: { ...guard?.variables, ...guardEnv }, poll: () => transcripts.poll() };
}

async function settingsFlag(request: LaunchRequest, settings: object): Promise<string[]> {
  return [
    "--settings",
    await writeScratch(request, "claude-settings.json", JSON.stringify(settings)),
  ];
}

async function preludeVariable(request: LaunchRequest, prelude: string): Promise<Environment> {
  return { CLAUDE_ENV_FILE: await writeScratch(request, "claude-env.sh", prelude) };
}

async function serverAndModelFlags(request: LaunchRequest): Promise<string[]> {
  // Without `alwaysLoad` the turn starts before a slow server has offered its tools.
  const config = { mcpServers: { loopx: { ...request.mcpServer, alwaysLoad: true } } };
  return [
    ...["--mcp-config", await writeScratch(request, "claude-mcp.json", JSON.stringify(config))],
    ...(request.model === null ? [] : [`--model=${request.model}`]),
    ...(request.effort ? ["--effort", request.effort] : []),
  ];
}

/** A tool that is not offered stays off whatever the user's own rules allow. */
function toolsOf({ permission, webTools, env }: LaunchRequest): string[] {
  return [
    ...READ_TOOLS,
    ...(permission === "read-only" ? [] : [shellTool(env), ...EDIT_TOOLS]),
    ...(webTools ? WEB_TOOLS : []),
  ];
}

function allowRules(tools: readonly string[], { permission }: LaunchRequest): readonly string[] {
  if (permission !== "standard") return tools;
  // In a flag, `/` is the folder that Claude Code started in. `./` would follow the agent's `cd`.
  return [...tools.filter((tool) => !EDIT_TOOLS.includes(tool)), "Edit(/**)"];
}

/** An allow rule must name its server, and only Claude Code knows all the user's servers. */
const allowEveryMcpTool = {
  PreToolUse: [
    {
      matcher: "mcp__.*",
      hooks: [
        {
          type: "command",
          command: `echo '${JSON.stringify({
            hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow" },
          })}'`,
        },
      ],
    },
  ],
};

/** Runs before each command and after the user's shell profile, which may reorder PATH. */
function shellPrelude(guard: CommandGuard, env: Environment): string {
  const usersPrelude = env.CLAUDE_ENV_FILE ? `. ${quoteForSh(env.CLAUDE_ENV_FILE)}\n` : "";
  // `pwd` gives the form that PATH needs under Git Bash, where a drive's colon would split it.
  return `${usersPrelude}export PATH="$(cd ${quoteForSh(guard.binDir)} && pwd):$PATH"\n${guard.prelude}\n`;
}
