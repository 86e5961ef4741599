import * as operations from "../kernel/operations";
import type { Operation } from "../kernel/operations/operation";
import { unknownId } from "../kernel/state";
import { dropAction } from "../kernel/views/todo";
import { type Commands, requireTrust } from "./commands";
import { saveNotifyCommand } from "./commands/notify";
import { pickProject, targetOf } from "./pickers";
import type { ProjectGoal, Projects } from "./projects";
import { Cancelled } from "./prompts";
import type { PageRequest } from "./protocol";
import { keyOf } from "./screen";
import { runDueChecks } from "./terminal";

const OPERATIONS = { ...operations };

/** Does what the board's page asks, and says what came of it. Rejects with a refusal. */
export async function carryOut(
  projects: Projects,
  commands: Commands,
  request: PageRequest,
): Promise<string> {
  const goal = projects.goals.find((each) => keyOf(each) === request.goal);
  // With no goal named, a command would pick one, and that might be another.
  if (request.goal !== null && !goal) throw unknownId("goal", request.goal);
  const target = goal ? targetOf(goal) : {};
  if (request.type === "submit") {
    return submit(projects, commands, request, goal).catch((error: unknown) => {
      if (error instanceof Cancelled) return "";
      throw error;
    });
  }
  if (request.type === "command") {
    // A card shows its gate in full.
    return messageOf(
      await commands.run(request.command, { ...target, ...request, reviewed: true }),
    );
  }
  const { todo_id, column } = request;
  const todo = goal?.todos.find((each) => each.todo_id === todo_id);
  if (!todo || todo.column === column) return "";
  return messageOf(await commands.run(dropAction(todo, column), { ...target, todo_id }));
}

async function submit(
  projects: Projects,
  commands: Commands,
  { form, input }: Extract<PageRequest, { type: "submit" }>,
  goal: ProjectGoal | undefined,
): Promise<string> {
  requireTrust();
  if (form === "setNotifyCommand") return saveNotifyCommand(input.command);
  if (form === "addGoal") {
    const project = await pickProject(projects, {}, "New Goal");
    const { goal_id, message } = await project.perform(operations.addGoal, input);
    await commands.run("openBoard", { root: project.root, goal_id });
    await runDueChecks(project, goal_id);
    return message;
  }
  if (!goal) return "";
  const operation: Operation = OPERATIONS[form];
  const { goal_id } = goal.goal;
  const isOfGoal = form !== "allowCommand" && form !== "resumeHarness";
  const { message } = await goal.project.perform(
    operation,
    isOfGoal ? { ...input, goal_id } : input,
  );
  await runDueChecks(goal.project, goal_id);
  return message;
}

function messageOf(result: unknown): string {
  return result instanceof Object && "message" in result ? String(result.message) : "";
}
