import * as vscode from "vscode";
import { harnesses } from "../harness";
import type { Environment, PermissionLevel } from "../harness/harness";
import type { HarnessName } from "../kernel/names";
import { editGoal } from "../kernel/operations";
import * as field from "../kernel/operations/fields";
import { Refusal } from "../kernel/refusal";
import { childEnvironment } from "../machine/environment";
import { type FoundHarness, findHarnesses } from "../runner/discovery";
import type { ProjectGoal } from "./projects";
import { ask, type Choice, pick } from "./prompts";

const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration("loopx");

/** The model and binary settings, as the variables that the CLI reads. */
export function harnessEnvironment(): Record<string, string> {
  const keys = ["codex.model", "codex.binary", "claude.model", "claude.binary"];
  return Object.fromEntries(
    keys
      .map((key) => [
        `LOOPX_${key.replace(".", "_").toUpperCase()}`,
        settings().get(key, "").trim(),
      ])
      .filter(([, value]) => value !== ""),
  );
}

let knownEnvironment: Promise<Environment> | undefined;

/** Asks the login shell again only when something is missing, as it may have just been installed. */
export async function lookForHarnesses(): Promise<FoundHarness[]> {
  const look = async (environment: Promise<Environment>): Promise<FoundHarness[]> =>
    findHarnesses({ ...(await environment), ...harnessEnvironment() });
  const found = knownEnvironment && (await look(knownEnvironment));
  if (found?.every(({ path }) => path !== null)) return found;
  knownEnvironment = childEnvironment();
  return look(knownEnvironment);
}

/** Offers each harness alone and, for autopilot's sake, in failover order. */
export async function pickHarnesses(
  title: string,
  { failover }: { failover: boolean },
): Promise<HarnessName[]> {
  const found = await lookForHarnesses();
  const installed = found.filter(({ path }) => path !== null);
  const alone = found.map(
    (each): Choice<HarnessName[]> => ({
      value: [each.harness],
      label: each.title,
      description: each.path ?? "not found",
    }),
  );
  const pairs = installed.flatMap((first) =>
    installed
      .filter((second) => failover && second !== first)
      .map((second) => ({
        value: [first.harness, second.harness],
        label: `${first.title}, then ${second.title}`,
        description: "fails over at a usage limit",
      })),
  );
  const shell = {
    value: ["shell" as const],
    label: harnesses.shell.title,
    description: "your own agent",
  };
  const chosen = await pick(
    title,
    [...alone, ...pairs, shell],
    "Which harness should do the work?",
  );
  const missing = found.find(({ harness, path }) => path === null && chosen.includes(harness));
  if (!missing) return chosen;
  const next = `${missing.installAdvice} Or set loopx.${missing.harness}.binary.`;
  throw new Refusal("harness_missing", `${missing.title} was not found. Nothing was spent.`, next);
}

export async function ensureAgentCommand(
  { project, goal }: ProjectGoal,
  chosen: readonly string[],
): Promise<void> {
  if (!chosen.includes("shell") || goal.agent_command !== null) return;
  const prompt =
    "The command to run as the agent. It gets the packet on stdin, and `loopx` on PATH.";
  const agent_command = await ask({
    title: "Shell command",
    prompt,
    example: "./agent.sh",
    field: field.command,
  });
  await project.perform(editGoal, { goal_id: goal.goal_id, agent_command });
}

export async function saveHarnesses(
  picked: ProjectGoal,
  chosen: readonly HarnessName[],
): Promise<void> {
  await ensureAgentCommand(picked, chosen);
  await picked.project.perform(editGoal, { goal_id: picked.goal.goal_id, harnesses: chosen });
}

/** The harnesses that a goal runs on when none is named. Empty if the owner has yet to choose. */
export function harnessesOf({ goal }: ProjectGoal): readonly string[] {
  return goal.harnesses.length === 0 && goal.agent_command !== null ? ["shell"] : goal.harnesses;
}

const LEVELS: Choice<PermissionLevel>[] = [
  {
    value: "standard",
    label: "Standard",
    description: "recommended",
    detail: "Edit, build and test. Denies git push, reset, clean and stash.",
  },
  { value: "read-only", label: "Read-only", detail: "Read and plan, but change nothing." },
  {
    value: "unrestricted",
    label: "Unrestricted",
    detail: "Any command, anywhere. Only for a machine you can throw away.",
  },
];

/** Asked once, then kept in the user's settings. The shell harness has no levels. */
export async function permissionFlags(used: readonly string[]): Promise<string[]> {
  let level = LEVELS.find(({ value }) => value === settings().get("permission"))?.value;
  if (!level && used.every((harness) => harness === "shell")) return [];
  if (!level) {
    level = await pick(
      "What may agents do?",
      LEVELS,
      "Asked once. The setting loopx.permission changes it later.",
    );
    await settings().update("permission", level, vscode.ConfigurationTarget.Global);
  }
  return ["--permission", level];
}
