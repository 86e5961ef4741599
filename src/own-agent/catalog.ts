import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Addition, wholeFile } from "./addition";
import { jsonAddition } from "./json-addition";
import { launcherCommand, launcherWord, namesLauncher } from "./launcher";
import { COMMAND, SKILL } from "./skill";
import { tomlAddition } from "./toml-addition";

export const SETUP_NAMES = ["claude", "codex", "cursor", "opencode", "pi"] as const;
export type SetupName = (typeof SETUP_NAMES)[number];

/** `todo_complete` and a tick both wait for checks. */
const TIMEOUT_SEC = 900;

/** OpenCode would add this line itself, in the middle of a turn, to a protected file. */
const NEW_OPENCODE_FILE = '{\n  "$schema": "https://opencode.ai/config.json"\n}\n';

interface Setup {
  /** The skill and the MCP entry. */
  additions(root: string): Addition[];
  readonly hooksFile?: string;
  readonly firstUse: string;
}

const skillIn = (folder: string): Addition => wholeFile(`${folder}/skills/loopx/SKILL.md`, SKILL);

const serverIn = (path: string, extra: object = {}): Addition =>
  jsonAddition(path, [
    { within: ["mcpServers"], key: "loopx", value: { ...launcherCommand("mcp"), ...extra } },
  ]);

/** OpenCode reads both, so the entry stays wherever it is already. */
function opencodeFiles(root: string): string[] {
  const found = ["opencode.jsonc", "opencode.json"].filter((name) => existsSync(join(root, name)));
  const used = found.filter((name) => namesLauncher(readFileSync(join(root, name), "utf8")));
  return used.length > 0 ? used : [found[0] ?? "opencode.json"];
}

export const SETUPS: Record<SetupName, Setup> = {
  claude: {
    additions: () => [skillIn(".claude"), serverIn(".mcp.json", { alwaysLoad: true })],
    hooksFile: ".claude/settings.local.json",
    firstUse: "Start Claude Code here, accept the loopx server, and type /loopx and a task.",
  },
  codex: {
    additions: () => [
      skillIn(".agents"),
      tomlAddition(".codex/config.toml", {
        ...launcherCommand("mcp"),
        default_tools_approval_mode: "approve",
        tool_timeout_sec: TIMEOUT_SEC,
      }),
    ],
    hooksFile: ".codex/hooks.json",
    firstUse: "Start Codex here, trust the folder and any hooks, and type $loopx and a task.",
  },
  cursor: {
    additions: () => [
      skillIn(".cursor"),
      // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills it in
      serverIn(".cursor/mcp.json", { env: { LOOPX_WORKSPACE: "${workspaceFolder}" } }),
    ],
    firstUse: "Turn on the loopx server in Cursor, and type /loopx and a task.",
  },
  opencode: {
    additions(root) {
      const { command, args } = launcherCommand("mcp");
      const value = { type: "local", command: [command, ...args], timeout: TIMEOUT_SEC * 1000 };
      return [
        skillIn(".opencode"),
        wholeFile(".opencode/commands/loopx.md", COMMAND),
        ...opencodeFiles(root).map((path) =>
          jsonAddition(path, [{ within: ["mcp"], key: "loopx", value }], NEW_OPENCODE_FILE),
        ),
      ];
    },
    firstUse: "Start OpenCode here, and type /loopx and a task.",
  },
  pi: {
    additions: () => [
      skillIn(".pi"),
      wholeFile(".pi/prompts/loopx.md", COMMAND),
      serverIn(".pi/mcp.json", { exposure: "direct", timeout: TIMEOUT_SEC }),
    ],
    firstUse: "Start Pi here, trust the project, and type /loopx and a task.",
  },
};

export function hookAdditions(harness: SetupName): Addition[] {
  const { hooksFile } = SETUPS[harness];
  if (!hooksFile) return [];
  const command = `${launcherWord()} hook --agent-id ${harness}`;
  const hooks = [{ type: "command", command, timeout: TIMEOUT_SEC }];
  const matcher = "^(Edit|Write|NotebookEdit|apply_patch|mcp__loopx__.*)$";
  const events = {
    PreToolUse: { matcher, hooks },
    UserPromptSubmit: { hooks },
    SessionStart: { hooks },
    Stop: { hooks },
  };
  const entries = Object.entries(events).map(([event, value]) => ({
    within: ["hooks", event],
    key: null,
    value,
  }));
  return [jsonAddition(hooksFile, entries)];
}
