import type { Project } from "./project";

export const STATE_FILE = ".codex/goals/shop/ACTIVE_GOAL_STATE.md";
export const RUNTIME = "../runtime";

/** A todo as Python LoopX writes it. */
export function pythonTodo(box: string, text: string, id: string, fields = ""): string {
  return `- [${box}] ${text}\n  <!-- loopx:todo todo_id=todo_${id} ${fields} -->`;
}

export function stateFile(
  agent: readonly string[],
  user: readonly string[] = [],
  rest = "",
): string {
  return [
    '---\nstatus: active\nobjective: "Open the shop"\n---',
    "## Objective\n\nOpen the shop",
    `## User Todo / Owner Review Reading Queue\n\n${user.join("\n")}`,
    `## Agent Todo\n\n${agent.join("\n")}`,
    rest,
  ].join("\n\n");
}

/** One goal, in a project that has been moved since its registry was written. */
export function writePythonWorkspace(project: Project, state: string, settings: object = {}): void {
  const goal = {
    id: "shop",
    repo: "/moved/away",
    state_file: `/moved/away/${STATE_FILE}`,
    ...settings,
  };
  const registry = { schema_version: "0.1", common_runtime_root: RUNTIME, goals: [goal] };
  project.write(".loopx/registry.json", JSON.stringify(registry));
  project.write(STATE_FILE, state);
}
