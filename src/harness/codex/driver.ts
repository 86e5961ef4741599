import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { parseJson } from "../../machine/json";
import { type Environment, pathVariable } from "../../machine/variables";
import { namesIn } from "../bundled";
import type { ConfigValue, Driver, Interactive, Launch } from "../driver";
import type { CommandGuard } from "../guard/install";
import { ask } from "../program";
import { Rejection, rejectionIn } from "../rejection";
import type { LaunchRequest, PermissionLevel } from "../request";
import { inlineToml } from "../toml";
import { homeIn, writableFolders } from "../writable-folders";
import { billingWarning, isLoggedIn } from "./login";
import { CodexStream } from "./stream";
import { transcriptStartedBy } from "./transcript";
import { windowsSandbox } from "./windows-sandbox";

export const driver: Driver = {
  binary: "codex",
  bundledCopies: {
    extension: { id: "openai.chatgpt", folders: platformFolders },
    appFolders: ["Codex.app/Contents/Resources", "ChatGPT.app/Contents/Resources"],
  },
  testedVersion: "0.177.3",
  npmPackage: "@openai/codex",
  installAdvice: "Install it with `npm install -g @openai/codex`.",
  loginAdvice: "Run `codex login` in a terminal, or set your provider's API key.",
  ownAgent: {
    skillsFolder: ".agents/skills",
    hooksFile: ".codex/hooks.json",
    mcp: {
      files: [".codex/config.toml"],
      entry: (server, timeoutSec) => ({ ...server, ...APPROVED, tool_timeout_sec: timeoutSec }),
    },
    firstUse: "Start Codex here, trust the folder and any hooks, and type $loopx and a task.",
  },
  isLoggedIn,
  billingWarning,
  prepare,
  prepareInteractive,
};

/** The extension has a folder for each platform, and on Windows also the one that WSL needs. */
function platformFolders(extension: string): string[] {
  const system = { win32: "windows", darwin: "macos" }[process.platform as string] ?? "linux";
  const processor = process.arch === "arm64" ? "aarch64" : "x86_64";
  const fit = (name: string): number =>
    2 * Number(name.includes(system)) + Number(name.includes(processor));
  const bin = join(extension, "bin");
  return namesIn(bin)
    .sort((a, b) => fit(b) - fit(a))
    .map((name) => join(bin, name));
}

const SANDBOXES: Record<PermissionLevel, string> = {
  "read-only": "read-only",
  standard: "workspace-write",
  unrestricted: "danger-full-access",
};

type Overrides = Readonly<Record<string, ConfigValue>>;

/** Apps and plugins bring MCP servers of their own. */
const NO_EXTENSIONS = ["--disable", "apps", "--disable", "plugins"];

/** With nobody there to answer a prompt, a tool that is not approved is refused. */
const APPROVED: Overrides = { default_tools_approval_mode: "approve" };

async function prepare(request: LaunchRequest, guard: CommandGuard | null): Promise<Launch> {
  const { env, permission } = request;
  const writableDirs = guard ? writableFolders(request) : [];
  const args = [
    ...["exec", "--json", "--skip-git-repo-check", "--sandbox", SANDBOXES[permission]],
    ...writableDirs.flatMap((path) => ["--add-dir", path]),
    // A command that the user's rules allow would run outside the sandbox.
    ...(permission === "read-only" ? ["--ignore-rules"] : []),
    ...modelFlags(request),
    ...(request.userMcp ? [] : NO_EXTENSIONS),
    ...overrideFlags({
      approval_policy: "never",
      // A login shell would reset PATH, and lose `loopx` and the guard.
      allow_login_shell: false,
      "shell_environment_policy.set": commandEnvironment(env, guard),
      // Without it a test cannot even listen on loopback.
      "sandbox_workspace_write.network_access": true,
      ...windowsSandbox(codexHomeOf(request)),
      web_search: request.webTools ? "live" : "disabled",
      mcp_servers: await mcpServers(request),
    }),
    "-",
  ];
  const stream = new CodexStream({ ...request, codexHome: codexHomeOf(request) });
  return {
    args,
    read: (line) => stream.read(line),
    poll: () => stream.poll(),
    isActing: () => stream.isActing,
    finish: () => stream.finish(),
  };
}

async function prepareInteractive(
  request: LaunchRequest,
  guard: CommandGuard | null,
): Promise<Interactive> {
  const args = [
    // A daemon would outlive the turn, and run it without these flags' environment.
    "--no-daemon",
    ...(request.permission === "read-only" ? ["--sandbox", SANDBOXES["read-only"]] : []),
    ...modelFlags(request),
    ...overrideFlags({
      allow_login_shell: false,
      "shell_environment_policy.set": commandEnvironment(request.env, guard),
      "mcp_servers.loopx": ownServer(request),
    }),
    ...["--", request.packet],
  ];
  const codexHome = codexHomeOf(request);
  const stream = new CodexStream({ ...request, codexHome });
  stream.follow(transcriptStartedBy(codexHome, request.packet));
  // What its sandbox refuses is for the owner to answer, and is no denial of LoopX's.
  return { args, poll: () => stream.poll().filter(({ type }) => type !== "denied") };
}

function codexHomeOf({ workingTree, env }: LaunchRequest): string {
  return resolve(workingTree, env.CODEX_HOME || join(homeIn(env), ".codex"));
}

function modelFlags({ model, effort }: LaunchRequest): string[] {
  return [
    ...(model === null ? [] : [`--model=${model}`]),
    ...overrideFlags(effort ? { model_reasoning_effort: effort } : {}),
  ];
}

/** What commands must see even if the user's config filters or replaces their environment. */
function commandEnvironment(env: Environment, guard: CommandGuard | null): Overrides {
  const path = pathVariable(env);
  const loopxNames = Object.keys(env).filter((name) => name.startsWith("LOOPX_"));
  return {
    ...Object.fromEntries(loopxNames.map((name) => [name, env[name] ?? ""])),
    [path.name]: path.value,
    ...guard?.env,
    // An outermost bash takes Codex for a remote login and reads ~/.bashrc, which may reorder PATH.
    SHLVL: "1",
  };
}

/** Codex has no switch for all the user's servers, so each is turned off or approved by name. */
async function mcpServers(request: LaunchRequest): Promise<Overrides> {
  const userServer = request.userMcp ? APPROVED : { enabled: false };
  const names = await userServerNames(request);
  return {
    ...Object.fromEntries(names.map((name) => [name, userServer])),
    loopx: ownServer(request),
  };
}

function ownServer({ mcpServer }: LaunchRequest): Overrides {
  return { ...mcpServer, ...APPROVED, enabled: true, required: true, startup_timeout_sec: 30 };
}

/** Rejects when Codex cannot say, since the user's servers would otherwise start unasked. */
async function userServerNames({ program, env, workingTree }: LaunchRequest): Promise<string[]> {
  const args = ["mcp", "list", "--json", ...NO_EXTENSIONS];
  const { stdout, stderr } = await ask(program, args, { env, cwd: workingTree });
  const servers = parseJson(z.array(z.object({ name: z.string() })), stdout);
  if (servers === null) {
    const rejection = rejectionIn(stderr);
    if (rejection) throw new Rejection(rejection);
    throw new Error(`Codex could not read its configuration. ${stderr.trim()}`.trim());
  }
  return servers.map(({ name }) => name);
}

/**
 * Codex marks `-c` as deprecated, so it is used only where there is no flag. The other ways in are
 * files among the user's own, which a project's configuration would outrank.
 */
function overrideFlags(overrides: Overrides): string[] {
  return Object.entries(overrides).flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]);
}
