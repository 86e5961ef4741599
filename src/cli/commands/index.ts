import type { CommandSpec } from "../spec";

type Family = readonly [firstWords: readonly string[], load: () => Promise<readonly CommandSpec[]>];

/** Loading every command takes longer than running most of them, so each file says what it has. */
const FAMILIES: readonly Family[] = [
  [
    ["connect", "status", "digest", "history", "dashboard", "allow", "alert", "sample", "mcp"],
    async () => (await import("./workspace")).workspaceCommands,
  ],
  [
    ["doctor", "backup-state", "restore-state", "report"],
    async () => (await import("./health")).healthCommands,
  ],
  [["notify"], async () => (await import("./notify")).notifyCommands],
  [["goal"], async () => (await import("./goals")).goalCommands],
  [["team", "goal"], async () => (await import("./team")).teamCommands],
  [["import", "goal"], async () => (await import("./interop")).interopCommands],
  [["playbook"], async () => (await import("./playbooks")).playbookCommands],
  [["pr"], async () => (await import("./pull-requests")).pullRequestCommands],
  [["todo", "handoff"], async () => (await import("./todos")).todoCommands],
  [["gate"], async () => (await import("./gates")).gateCommands],
  [["doubt"], async () => (await import("./doubts")).doubtCommands],
  [["review"], async () => (await import("./review")).reviewCommands],
  [
    ["review-packet", "note", "evidence", "replan"],
    async () => (await import("./memory")).memoryCommands,
  ],
  [["monitor"], async () => (await import("./monitors")).monitorCommands],
  [["tick", "quota"], async () => (await import("./quota")).quotaCommands],
  [["run", "stop", "harness"], async () => (await import("./run")).runCommands],
  [["workflow-skills", "hook"], async () => (await import("./own-agent")).ownAgentCommands],
  [["agent"], async () => (await import("./named-agents")).namedAgentCommands],
  [["turn"], async () => (await import("./turns")).turnCommands],
  [["turn"], async () => (await import("./changes")).changeCommands],
  [
    ["register-agent", "refresh-state", "quota"],
    async () => (await import("../python-runner/commands")).pythonRunnerCommands,
  ],
];

/** The commands that begin with the word. If none does, all of them, for the help or a suggestion. */
export async function commandsFor(word: string | undefined): Promise<CommandSpec[]> {
  const named = FAMILIES.filter(([firstWords]) => firstWords.includes(word ?? ""));
  const loaded = await Promise.all((named.length > 0 ? named : FAMILIES).map(([, load]) => load()));
  return loaded.flat().filter(({ name }) => named.length === 0 || name.split(" ")[0] === word);
}
