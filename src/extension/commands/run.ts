import * as vscode from "vscode";
import { type Proposal, proposeTurn } from "../../app/next-turn";
import type { HarnessName } from "../../kernel/harnesses";
import { HARNESSES } from "../../kernel/harnesses";
import * as field from "../../kernel/operations/fields";
import { validate } from "../../kernel/operations/operation";
import { shouldRun } from "../../kernel/rules/should-run";
import { getGoal } from "../../kernel/state";
import { type DecisionView, decisionView, refusalOf } from "../../kernel/views/decision";
import { outlook } from "../../kernel/views/goal";
import { packetFor } from "../../kernel/views/packet";
import { findNamedAgent } from "../../machine/named-agents";
import type { Wish } from "../../runner/choice";
import type { CommandTable, Target } from "../dispatch";
import { inFolder } from "../folder-name";
import {
  ensureAgentCommand,
  permissionFlags,
  pickAgent,
  requireInstalled,
  settleWhoWorks,
} from "../harness-choice";
import { goalsFor, pickGoal, pickProject, targetOf } from "../pickers";
import type { Project } from "../project";
import type { ProjectGoal, Projects } from "../projects";
import { ask, confirm, offer } from "../prompts";
import { runInTerminal, runProbesInTerminal } from "../terminal";

export const runCommands = {
  runTurn: (projects, target) => runTurn(projects, target, "usual"),
  runTurnWith: (projects, target) => runTurn(projects, target, "chosen"),
  runInteractively: (projects, target) => runTurn(projects, target, "interactive"),
  copyPacket,
  startAutopilot,
  stop: (projects, target) => {
    const { goal_id, todo_id, turn_id } = target;
    return stop(projects, target, { goal_id, todo_id, turn_id });
  },
  stopAutopilot: (projects, { root }) => stop(projects, { root }, { autopilot: true }),

  async runChecks(projects, target) {
    const { project, goal } = await pickGoal(projects, target, "Run Due Checks");
    await runProbesInTerminal(project, goal.goal_id);
  },
} satisfies CommandTable;

const TITLES = { usual: "Run Turn", chosen: "Run Turn With", interactive: "Run Interactively" };
type Mode = keyof typeof TITLES;

/** Asks should-run first, so that a refusal starts no process at all. The runner asks again. */
async function runTurn(projects: Projects, target: Target, mode: Mode): Promise<unknown> {
  const picked = await pickGoal(projects, target, TITLES[mode]);
  const { project, goal } = picked;
  const { todo_id: todoId } = target;
  const interactive = mode === "interactive";
  const usual = await propose(picked, { todoId });
  // Another harness may be free.
  const isHeld = ["harness_backoff", "harness_reserve"].includes(usual.answer.reason_code);
  if (!isHeld && !usual.answer.should_run) return refuse(picked, usual.answer);
  const suits = (harness: HarnessName): boolean =>
    !interactive || "interactive" in HARNESSES[harness];
  let name =
    target.harness ??
    (mode === "usual" ? undefined : await pickAgent(TITLES[mode], project.root, suits));
  if (name === undefined && usual.harnesses.length === 0) {
    const chosen = await settleWhoWorks("Run Turn", [picked]);
    if (!Array.isArray(chosen)) name = chosen.name;
  }
  const named = findNamedAgent(project.root, name);
  const asked = name === undefined || named ? [] : [validate(field.harness, name)];
  await ensureAgentCommand(picked, asked);
  const wish = { todoId, interactive, harnesses: asked, agentId: named?.name };
  const { answer, harnesses } = await propose(picked, wish);
  if (!answer.should_run) return refuse(picked, answer);
  await requireInstalled(harnesses);
  await runInTerminal(project, interactive ? "interactive" : "turn", goal.goal_id, [
    ...["run", "--goal-id", goal.goal_id],
    ...(interactive ? ["--interactive"] : await permissionFlags(harnesses)),
    ...(todoId ? ["--todo-id", todoId] : []),
    ...(name ? [named ? "--agent" : "--harness", name] : []),
  ]);
  // The harness takes over the screen, and with it the runner's own line about this.
  if (interactive) offer("info", "LoopX checks and settles this turn when you exit the agent.", {});
  return answer;
}

function propose({ project, goal }: ProjectGoal, wish: Partial<Wish> = {}): Promise<Proposal> {
  return proposeTurn(project.workspace, { harnesses: [], ...wish, goalId: goal.goal_id });
}

/** A chat is given work only when a turn could start. Its claim then opens one. */
async function copyPacket(projects: Projects, target: Target): Promise<object> {
  const picked = await pickGoal(projects, target, "Copy Packet");
  const context = picked.project.context();
  const decision = shouldRun(context, { goalId: picked.goal.goal_id, todoId: target.todo_id });
  const view = decisionView(context, decision);
  if (!decision.subject) return refuse(picked, view);
  const goal = getGoal(context.state, decision.goalId);
  await vscode.env.clipboard.writeText(packetFor(context, goal, decision.subject, "chat"));
  offer(
    "info",
    `Copied the packet of ${view.selected_todo?.todo_id ?? goal.id}. Paste it into any chat.`,
    {},
  );
  return view;
}

/** Says why not, with the one button that changes it. */
async function refuse(picked: ProjectGoal, view: DecisionView): Promise<object> {
  const target = targetOf(picked);
  const gate = { ...target, gate_id: view.gate_id };
  const say = (buttons: Parameters<typeof offer>[2]): void =>
    offer("warning", `Not running. ${view.reason}`, buttons);
  if (view.reason_code === "check_due" || view.reason_code === "acceptance_due") {
    await runProbesInTerminal(picked.project, picked.goal.goal_id);
  } else if (view.gate_id)
    say({ Approve: ["loopx.approve", gate], Reject: ["loopx.reject", gate] });
  else if (view.decision === "paused") say({ Resume: ["loopx.resume", target] });
  else if (view.decision === "throttled") say({ "Change Quota": ["loopx.setQuota", target] });
  else if (view.decision === "done") say({ "Add Todo": ["loopx.addTodo", target] });
  else say({ "Open Board": ["loopx.openBoard", target] });
  return refusalOf(view).toJSON();
}

async function startAutopilot(projects: Projects, target: Target): Promise<void> {
  const project = await pickProject(projects, target, "Start Autopilot");
  const goals = goalsFor(projects, { root: project.root }).filter(
    ({ goal }) => goal.status === "active",
  );
  if (project.view.autopilot === "on") return offer("info", "Autopilot is already on.", {});
  if (goals.length === 0)
    return offer("warning", "No goal is active. Resume one, or add a todo.", {});
  // One that may take no turn only watches, and needs no harness.
  const working = goals.filter(({ goal }) => goal.quota.allowed_turns > 0);
  const proposals = await Promise.all(working.map((goal) => propose(goal)));
  const undecided = working.filter((_, index) => !proposals[index]?.isChosen);
  const chosen = await settleWhoWorks(
    "Start Autopilot",
    undecided,
    undecided.length === working.length,
  );
  const used = [
    ...(Array.isArray(chosen) ? chosen : [chosen.harness]),
    ...proposals.flatMap((each) => each.harnesses),
  ];
  await requireInstalled(used);
  const permission = await permissionFlags(used);
  const parallel = vscode.workspace.getConfiguration("loopx", project.folder).get("parallel", 1);
  const plans = outlook(project.context(), undefined);
  if (parallel > 1)
    plans.push(`Up to ${parallel} turns run at once, and each goal gets its own branch.`);
  const mayBranch = parallel === 1 && project.context().machine.branch() !== null;
  const inCheckout = mayBranch ? working.filter(({ goal }) => goal.branch === null) : [];
  const { flags, ownBranch } = await confirmStart(project, plans, inCheckout.length > 0);
  for (const { goal } of ownBranch ? inCheckout : []) {
    const { message } = await project.perform("putOnBranch", { goal_id: goal.goal_id });
    offer("info", message, {});
  }
  if (!Array.isArray(chosen)) flags.push("--agent", chosen.name);
  if (parallel > 1) flags.push("--parallel", String(parallel));
  await runInTerminal(project, "autopilot", undefined, ["run", "--loop", ...permission, ...flags]);
}

const OWN_BRANCH = "Start on Own Branch";
const BRANCH_ADVICE =
  "Recommended: a branch of the goal's own. Agents then work in a separate folder, and your files stay as they are until you approve the merge.";

async function confirmStart(
  project: Project,
  plans: readonly string[],
  offersBranch: boolean,
  stopBy?: number,
): Promise<{ flags: string[]; ownBranch: boolean }> {
  const end = stopBy
    ? `It stops by ${new Date(stopBy).toLocaleString()}.`
    : "It runs until it is done or stopped.";
  const advice = offersBranch ? [BRANCH_ADVICE] : [];
  const button = await confirm(
    "Start autopilot?",
    [...plans, ...advice, `${end} In the background, it outlives this window.`].join("\n\n"),
    ...(offersBranch ? [OWN_BRANCH] : []),
    ...["Start", "Start in Background", "Set Stop Time…"],
  );
  if (button !== "Set Stop Time…") {
    const flags = [
      ...(stopBy ? ["--stop-by", new Date(stopBy).toISOString()] : []),
      ...(button === "Start in Background" ? ["--detach"] : []),
    ];
    return { flags, ownBranch: button === OWN_BRANCH };
  }
  // In a shared workspace, autopilot keeps the time by the server's clock.
  const deadline = field.deadline(() => project.context().now);
  const typed = await ask({
    title: "Stop by",
    prompt: "A time or a length of time.",
    example: "07:30 or 8h",
    field: deadline,
  });
  return confirmStart(project, plans, offersBranch, validate(deadline, typed));
}

async function stop(projects: Projects, target: Target, input: object): Promise<object> {
  let last = { message: "Nothing is running.", has_stopped: false };
  for (const project of await projectsToStop(projects, target)) {
    const receipt = await project.perform("stop", input);
    if (receipt.has_stopped) inFolder(projects, project, () => offer("info", receipt.message, {}));
    if (receipt.has_stopped || !last.has_stopped) last = receipt;
  }
  if (!last.has_stopped) offer("info", last.message, {});
  return last;
}

/** Run bare, Stop reaches every folder: whoever presses it should not have to choose. */
async function projectsToStop(projects: Projects, target: Target): Promise<Project[]> {
  const { root, goal_id, todo_id, turn_id } = target;
  if (goal_id ?? todo_id) return [(await pickGoal(projects, target, "Stop", "any")).project];
  if (turn_id ?? root) return [await pickProject(projects, target, "Stop")];
  return projects.all.filter(({ view }) => view.seq > 0);
}
