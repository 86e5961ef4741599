import { type Call, replyOf } from "../call";
import { table } from "../print";
import type { CommandSpec } from "../spec";

const NAME = { key: "name", help: "the agent's id, such as reviewer" };
const rootOf = (call: Call): string => call.workspace().root;

export const namedAgentCommands: CommandSpec[] = [
  {
    name: "agent add",
    summary: "Name a harness with a model, or a command, for runs and handoffs on this machine",
    examples: [
      "agent add reviewer --harness claude --model opus",
      'agent add crew --command "python crew.py"',
    ],
    arguments: [NAME],
    options: {
      "--harness <name>": { help: "what runs it (default with --command: shell)" },
      "--model <name>": { help: "the harness's model" },
      "--command <command>": { help: "what the shell harness runs" },
    },
    async run(call) {
      const { defineAgent } = await import("../../machine/named-agents");
      const input = { ...(call.text("command") && { harness: "shell" }), ...call.input };
      const { name } = defineAgent(rootOf(call), call.actor, input);
      const message = `Defined ${name}. Hand it a todo, or use \`loopx run --agent ${name}\`.`;
      const receipt = { message, agent_id: name };
      return replyOf(receipt);
    },
  },
  {
    name: "agent list",
    summary: "List the named agents",
    examples: ["agent list"],
    async run(call) {
      const { namedAgents } = await import("../../machine/named-agents");
      const agents = namedAgents(rootOf(call)).map(({ name, harness, model, command }) => ({
        agent_id: name,
        harness,
        model: model ?? null,
        command: command ?? null,
      }));
      const rows = agents.map((each) => [
        each.agent_id,
        each.harness,
        each.command ?? each.model ?? "",
      ]);
      return {
        json: { agents },
        lines: () => (rows.length > 0 ? table(rows) : ["No named agents."]),
      };
    },
  },
  {
    name: "agent remove",
    summary: "Forget a named agent",
    examples: ["agent remove reviewer"],
    arguments: [NAME],
    async run(call) {
      const { removeAgent } = await import("../../machine/named-agents");
      removeAgent(rootOf(call), call.actor, call.text("name") ?? "");
      return replyOf({ message: `Removed ${call.text("name")}.` });
    },
  },
];
