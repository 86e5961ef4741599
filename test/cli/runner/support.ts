import { expect } from "vitest";
import { type Project, type ProjectOptions, type Running, useProject } from "../../support/project";

export const COMPLETE = 'loopx todo complete "$LOOPX_TODO_ID" --evidence Done';

/** Shell that waits until the test writes the file. */
export const waitFor = (path: string): string => `until [ -e ${path} ]; do sleep 0.1; done`;

export async function useGoal(
  todos: readonly string[],
  options?: ProjectOptions,
): Promise<Project> {
  const project = useProject(options);
  await project.ok("goal", "add", "Ship it", "--goal-id", "ship");
  for (const text of todos) await project.ok("todo", "add", text);
  return project;
}

export async function outcomes(project: Project): Promise<(string | null)[]> {
  const { turns } = await project.ok("turn", "list");
  return turns.map(({ outcome }: { outcome: string | null }) => outcome);
}

export function linesOf(project: Project, path: string): string[] {
  return project.read(path)?.split("\n").filter(Boolean) ?? [];
}

export async function untilSaid(running: Running, text: string): Promise<void> {
  await expect.poll(running.output).toContain(text);
}
