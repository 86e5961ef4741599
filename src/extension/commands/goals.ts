import type { CommandTable } from "../dispatch";
import { goalsFor, pickGoal, pickIfSeveral, pickProject } from "../pickers";
import { nothingToPick, offer, pick } from "../prompts";

export const goalCommands = {
  async pause(projects, target) {
    const { project, goal } = await pickGoal(projects, target, "Pause", "active");
    return project.perform("pauseGoal", { goal_id: goal.goal_id });
  },

  async resume(projects, target) {
    const { project, goal } = await pickGoal(projects, target, "Resume", "paused");
    return project.perform("resumeGoal", { goal_id: goal.goal_id });
  },

  async archiveGoal(projects, target) {
    const { project, goal } = await pickGoal(projects, target, "Archive Goal", "any");
    const { goal_id } = goal;
    const receipt = await project.perform("archiveGoal", { goal_id });
    offer("info", `Archived ${goal_id}.`, {
      Undo: ["loopx.unarchiveGoal", { root: project.root, goal_id }],
    });
    return receipt;
  },

  async unarchiveGoal(projects, target) {
    const title = "Unarchive Goal";
    const project = await pickProject(projects, target, title);
    const choices = [...project.context().state.goals.values()]
      .filter(({ archived }) => archived)
      .map(({ id, objective }) => ({ value: id, label: objective, description: id }));
    if (choices.length === 0) throw nothingToPick("No goal is archived.", "Nothing needs doing.");
    const goal_id = target.goal_id ?? (await pick(title, choices, "Which goal?"));
    return project.perform("unarchiveGoal", { goal_id });
  },

  async removeMonitor(projects, target) {
    const choices = goalsFor(projects, target).flatMap(({ project, goal }) =>
      goal.monitors
        .filter(({ monitor_id }) => monitor_id === (target.monitor_id ?? monitor_id))
        .map(({ monitor_id, name }) => ({
          value: { project, monitor_id },
          label: `${monitor_id} ${name}`,
        })),
    );
    if (!choices[0]) throw nothingToPick("No monitor is live.", "Add one with LoopX: Add Monitor.");
    const { project, monitor_id } = await (target.monitor_id ? pickIfSeveral : pick)(
      "Remove Monitor",
      choices,
    );
    const input = { monitor_id };
    const receipt = await project.perform("removeMonitor", input);
    offer("info", receipt.message, {
      Undo: ["loopx.perform", { root: project.root, use_case: "restoreMonitor", input }],
    });
    return receipt;
  },
} satisfies CommandTable;
