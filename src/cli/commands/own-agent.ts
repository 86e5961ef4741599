import type { CommandSpec } from "../spec";

export const ownAgentCommands: CommandSpec[] = [
  {
    name: "workflow-skills",
    summary: "Put the loopx skill and MCP entry in this project, for an agent that you start",
    examples: [
      "workflow-skills --harness claude --hooks",
      "workflow-skills --harness claude --hooks --install",
      "workflow-skills --uninstall",
    ],
    options: {
      "--harness <name>": {
        help: "claude, codex, cursor, opencode or pi",
        type: "ids",
        key: "harnesses",
      },
      "--hooks": { help: "also gate /loop ticks and guard the scope (claude and codex)" },
      "--install": { help: "write the files; without it, they are only shown" },
      "--uninstall": { help: "remove what was installed, for every harness unless one is named" },
      "--dry-run": { help: "show what would change" },
    },
    run: async (call) => (await import("../workflow-skills")).workflowSkills(call),
  },
  {
    name: "hook",
    summary: "Answer a hook of Claude Code or Codex, given on stdin",
    examples: ["hook --agent-id claude < event.json"],
    run: async (call) => (await import("../hook")).hook(call),
  },
];
