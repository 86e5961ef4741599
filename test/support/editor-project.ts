import { afterAll, afterEach, beforeAll } from "vitest";
import { createProject, type Project } from "./project";
import { openWorkbench, type Workbench } from "./workbench";
import type { EditorOptions } from "./workbench/session";

export interface EditorProject {
  project: Project;
  bench: Workbench;
  /** Kills the editor's processes with SIGKILL, and opens a new one. */
  restart(): Promise<void>;
}

/** One project and one workbench for a whole file. A test that fails leaves a screenshot. */
export function shareWorkbench(
  prepare: (project: Project) => Promise<Partial<EditorOptions> | undefined>,
): EditorProject {
  const shared = {} as EditorProject;
  beforeAll(async () => {
    const project = createProject();
    shared.project = project;
    const options = await prepare(project);
    shared.restart = async () => {
      await shared.bench?.close();
      shared.bench = await openWorkbench({ folder: project.root, env: project.env, ...options });
      await shared.bench.openActivity("LoopX");
    };
    await shared.restart();
  });
  afterEach(async ({ task }) => {
    if (task.result?.state !== "fail") return;
    await shared.bench.screenshot(`failed-${task.name.replace(/\W+/g, "-").slice(0, 60)}`);
  });
  afterAll(async () => {
    await shared.bench?.close();
    await shared.project?.remove();
  });
  return shared;
}
