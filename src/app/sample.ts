import { cp, mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { git } from "../git/repository";
import { addGoal } from "../kernel/operations/goals";
import { invalid } from "../kernel/operations/operation";
import { addTodo } from "../kernel/operations/todos";
import { OWNER } from "../kernel/state";
import { bundled } from "../machine/bundle";
import { Workspace } from "../store/workspace";

interface SampleGoal {
  readonly todos: readonly { readonly after: readonly number[] }[];
}

/** Copies the sample project into an empty folder, with a goal that is ready to run. */
export async function createSample(folder: string): Promise<Workspace> {
  await mkdir(folder, { recursive: true });
  if ((await readdir(folder)).length > 0) throw invalid(`${folder} is not empty.`);
  await cp(bundled("..", "sample"), folder, { recursive: true });
  const { todos, ...goal }: SampleGoal = JSON.parse(
    await readFile(join(folder, "goal.json"), "utf8"),
  );
  await rm(join(folder, "goal.json"));
  const author = ["-c", "user.name=LoopX", "-c", "user.email=sample@example.invalid"];
  try {
    await git(folder, process.env, ["init"]);
    await git(folder, process.env, ["add", "."]);
    await git(folder, process.env, [
      ...author,
      "commit",
      "--no-gpg-sign",
      "--no-verify",
      "-m",
      "Add the sample",
    ]);
  } catch {
    // The sample runs without git too.
  }
  const workspace = new Workspace(folder);
  await workspace.commit(OWNER, addGoal.ruleFor({ ...goal, goal_id: "sample" }));
  for (const todo of todos) {
    const after = todo.after.map((index) => `T${index + 1}`);
    await workspace.commit(OWNER, addTodo.ruleFor({ ...todo, after }));
  }
  return workspace;
}
