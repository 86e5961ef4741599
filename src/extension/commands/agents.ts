import { harnesses } from "../../harness";
import * as field from "../../kernel/operations/fields";
import { validate } from "../../kernel/operations/operation";
import { OWNER } from "../../kernel/state";
import { agentName, defineAgent, type NamedAgent, removeAgent } from "../../machine/named-agents";
import type { Command, Target } from "../commands";
import { harnessChoices, namedAgentChoices } from "../harness-choice";
import { pickProject } from "../pickers";
import type { Previews } from "../previews";
import type { Projects } from "../projects";
import { ask, askOptional, offer, pick } from "../prompts";

export function agentCommands(previews: Previews): Record<string, Command> {
  return { setUpAgent: (projects, target) => setUpAgent(projects, target, previews), namedAgents };
}

const SET_UP = "Set Up Agent";
const STEPS = [
  { value: "skill", label: "Install the skill and the MCP entry" },
  {
    value: "hooks",
    label: "Install them with hooks",
    detail: "A tick costs nothing while should-run says no, and edits out of scope are denied.",
  },
  { value: "remove", label: "Remove what LoopX installed" },
] as const;

async function setUpAgent(projects: Projects, target: Target, previews: Previews): Promise<void> {
  const { SETUP_NAMES, SETUPS } = await import("../../own-agent/catalog");
  const files = await import("../../own-agent/install");
  const { root } = await pickProject(projects, target, SET_UP);
  const choices = (await harnessChoices())
    .filter(({ value }) => value in SETUPS)
    // Cursor and the Codex app use these files without one.
    .map((each) => (each.installed ? each : { ...each, description: "no command line found" }));
  const chosen =
    target.harness ?? (await pick(SET_UP, choices, "Which agent do you start yourself?"));
  const name = validate(field.oneOf(SETUP_NAMES), chosen);
  const { hooksFile, firstUse } = SETUPS[name];
  const title = `Set up ${harnesses[name].title}`;
  const step = await pick(
    title,
    STEPS.filter(({ value }) => value !== "hooks" || hooksFile),
  );
  const installs = step !== "remove";
  const plan = () =>
    installs ? files.planInstall(root, name, step === "hooks") : files.planRemoval(root, name);
  const lines = files.describeChanges(plan(), { withText: installs });
  if (lines.length === 0)
    return offer("info", `Nothing needs changing. ${installs ? firstUse : ""}`, {});
  await previews.confirm(
    title,
    // The question covers the first lines of the editor.
    [title, "", "", ...lines],
    installs ? "Install" : "Remove",
    "Your own settings and comments stay.",
  );
  // Planned again, since a file may have been edited while the preview was open.
  (installs ? files.install : files.uninstall)(root, plan());
  offer("info", installs ? firstUse : "Removed.", {});
}

const NAMED = "Named Agents";

async function namedAgents(projects: Projects, target: Target): Promise<void> {
  const { root } = await pickProject(projects, target, NAMED);
  const known = namedAgentChoices(root);
  const choices = [...known, { value: null, label: "New agent…" }];
  const old = known.length > 0 ? await pick<NamedAgent | null>(NAMED, choices) : null;
  const deeds = ["Change", "Remove"].map((value) => ({ value, label: value }));
  if (old && (await pick(old.name, deeds)) === "Remove") {
    removeAgent(root, OWNER, old.name);
    return offer("info", `Removed ${old.name}.`, {});
  }
  const { name } = defineAgent(root, OWNER, await askDefinition(old));
  offer("info", `Defined ${name}. Hand it a todo, or choose it in Run Turn With.`, {});
}

async function askDefinition(old: NamedAgent | null): Promise<NamedAgent> {
  const prompt = "A name to hand todos to.";
  const name =
    old?.name ?? (await ask({ title: NAMED, prompt, example: "reviewer", field: agentName }));
  const harness = await pick(name, await harnessChoices(), "What runs it?");
  if (harness === "shell") {
    const command = await ask({
      title: name,
      prompt: "Its command, which gets the packet on stdin and `loopx` on PATH.",
      value: old?.command,
      example: "python crew.py",
      field: field.command,
    });
    return { name, harness, command };
  }
  const value = old?.harness === harness ? old.model : undefined;
  const model = await askOptional({ title: name, prompt: "Its model.", value, field: field.text });
  return { name, harness, model };
}
