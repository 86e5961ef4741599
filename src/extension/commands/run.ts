import * as vscode from "vscode";
import { DEADLINE_RULE, parseDeadline } from "../../kernel/duration";
import { isHarnessName } from "../../kernel/names";
import * as operations from "../../kernel/operations";
import * as field from "../../kernel/operations/fields";
import { validate } from "../../kernel/operations/operation";
import { shouldRun } from "../../kernel/rules/should-run";
import { type DecisionView, decisionView, refusalOf } from "../../kernel/views/decision";
import { outlook } from "../../kernel/views/goal";
import type { Command, Target } from "../commands";
import {
  ensureAgentCommand,
  harnessesOf,
  permissionFlags,
  pickHarnesses,
  saveHarnesses,
} from "../harness-choice";
import { goalsFor, pickGoal, pickProject, targetOf } from "../pickers";
import type { ProjectGoal, Projects } from "../projects";
import { ask, confirm, offer } from "../prompts";
import { runDueChecks, runInTerminal } from "../terminal";

export const runCommands: Record<string, Command> = {
  runTurn: (projects, target) => runTurn(projects, target, { choose: false }),
  runTurnWith: (projects, target) => runTurn(projects, target, { choose: true }),
  startAutopilot,
  stop,
  stopAutopilot: stop,

  async runChecks(projects, target) {
    const { project, goal } = await pickGoal(projects, target, "Run Due Checks");
    await runInTerminal(project, "checks", ["tick", "--goal-id", goal.goal_id]);
  },
};

/** Asks should-run first, so that a refusal starts no process at all. The runner asks again. */
async function runTurn(
  projects: Projects,
  target: Target,
  { choose }: { choose: boolean },
): Promise<unknown> {
  const picked = await pickGoal(projects, target, "Run Turn");
  const { project, goal } = picked;
  const { todo_id: todoId } = target;
  const decide = (harness?: string): DecisionView => {
    const context = project.context();
    return decisionView(
      context,
      shouldRun(context, { goalId: goal.goal_id, todoId, harness, agentId: harness }),
    );
  };
  const first = decide();
  if (!first.should_run) return refuse(picked, first);

  const receiver = first.selected_todo?.reserved_for ?? "";
  const named = target.harness
    ? [validate(field.harness, target.harness)]
    : choose
      ? await pickHarnesses("Run Turn With", { failover: false })
      : [receiver].filter(isHarnessName);
  let used = named.length > 0 ? named : harnessesOf(picked);
  if (used.length === 0) {
    const chosen = await pickHarnesses("Run Turn", { failover: true });
    await saveHarnesses(picked, chosen);
    used = chosen;
  } else {
    await ensureAgentCommand(picked, used);
  }
  const permission = await permissionFlags(used);
  const decisions = used.map(decide);
  const decision = decisions.find(({ should_run }) => should_run) ?? decisions[0] ?? first;
  if (!decision.should_run) return refuse(picked, decision);
  await runInTerminal(project, "turn", [
    ...["run", "--goal-id", goal.goal_id, ...permission],
    ...(todoId ? ["--todo-id", todoId] : []),
    ...named.flatMap((harness) => ["--harness", harness]),
  ]);
  return decision;
}

/** Says why not, with the one button that changes it. */
async function refuse(picked: ProjectGoal, view: DecisionView): Promise<object> {
  const target = targetOf(picked);
  const gate = { ...target, gate_id: view.gate_id };
  const say = (buttons: Parameters<typeof offer>[2]): void =>
    offer("warning", `Not running. ${view.reason}`, buttons);
  if (view.reason_code === "check_due" || view.reason_code === "acceptance_due") {
    await runDueChecks(picked.project, picked.goal.goal_id);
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
  const undecided = goals.filter((goal) => harnessesOf(goal).length === 0);
  const chosen =
    undecided.length > 0 ? await pickHarnesses("Start Autopilot", { failover: true }) : [];
  for (const goal of undecided) await saveHarnesses(goal, chosen);
  const permission = await permissionFlags([...chosen, ...goals.flatMap(harnessesOf)]);
  const parallel = vscode.workspace.getConfiguration("loopx", project.folder).get("parallel", 1);
  const plans = outlook(project.context(), undefined);
  if (parallel > 1)
    plans.push(`Up to ${parallel} turns run at once, and each goal gets its own branch.`);
  const flags = await confirmStart(plans);
  if (parallel > 1) flags.push("--parallel", String(parallel));
  await runInTerminal(project, "autopilot", ["run", "--loop", ...permission, ...flags]);
}

async function confirmStart(plans: readonly string[], stopBy?: number): Promise<string[]> {
  const end = stopBy
    ? `It stops by ${new Date(stopBy).toLocaleString()}.`
    : "It runs until it is done or stopped.";
  const detail = [...plans, `${end} In the background, it outlives this window.`].join("\n\n");
  const button = await confirm(
    "Start autopilot?",
    detail,
    "Start",
    "Start in Background",
    "Set Stop Time…",
  );
  if (button !== "Set Stop Time…") {
    return [
      ...(stopBy ? ["--stop-by", new Date(stopBy).toISOString()] : []),
      ...(button === "Start" ? [] : ["--detach"]),
    ];
  }
  const deadline = field.parsed((text) => parseDeadline(text, Date.now()), DEADLINE_RULE);
  const typed = await ask({
    title: "Stop by",
    prompt: "A time or a length of time.",
    example: "07:30 or 8h",
    field: deadline,
  });
  return confirmStart(plans, validate(deadline, typed));
}

/** Run bare, it stops every folder: whoever presses Stop should not have to choose. */
async function stop(projects: Projects, { root }: Target): Promise<void> {
  const busy = projects.all.filter(
    ({ root: own, view }) =>
      (root === undefined || own === root) &&
      (view.autopilot !== "off" ||
        view.boards.some(({ goal }) => goal.running_turns.some(({ harness }) => harness))),
  );
  if (busy.length === 0) offer("info", "Nothing is running.", {});
  for (const project of busy) await project.perform(operations.stop, {});
}
