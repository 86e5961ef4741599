import { unknownId } from "../kernel/state";
import { allTodos } from "../kernel/views/board";
import { offersForDrop } from "../kernel/views/todo";
import type { Commands } from "./dispatch";
import { targetOf } from "./pickers";
import type { Projects } from "./projects";
import type { PageRequest } from "./protocol";
import { keyOf } from "./screen";

/** Does what the board's page asks, and gives its result. Rejects with a refusal. */
export async function carryOut(
  projects: Projects,
  commands: Commands,
  request: PageRequest,
): Promise<unknown> {
  const goal = projects.goals.find((each) => keyOf(each) === request.goal);
  // With no goal named, a command would pick one, and that might be another.
  if (request.goal !== null && !goal) throw unknownId("goal", request.goal);
  const target = goal ? targetOf(goal) : {};
  if (goal?.readOnly && request.type !== "command") return commands.run("importPython", target);
  if (request.type === "submit") {
    const { use_case, input } = request;
    const known = new Set(projects.goals.map(keyOf));
    const receipt = await commands.run("perform", { ...target, use_case, input });
    // A form that belongs to no goal has made one, whose id another folder may have too.
    const made = projects.goals.find(
      (each) => each.goal.goal_id === Object(receipt).goal_id && !known.has(keyOf(each)),
    );
    if (!goal && made) await commands.run("openBoard", targetOf(made));
    return receipt;
  }
  if (request.type === "command") {
    // A card shows its gate in full, but nothing on the board previews a revert or a removal.
    const reviewed = request.command === "approve";
    return commands.run(request.command, { ...target, ...request, reviewed });
  }
  const { todo_id, column } = request;
  const todo = goal && allTodos(goal).find((each) => each.todo_id === todo_id);
  if (!todo || todo.column === column) return undefined;
  let result: unknown;
  for (const offer of offersForDrop(todo, column))
    result = await commands.run(offer, { ...target, todo_id });
  return result;
}
