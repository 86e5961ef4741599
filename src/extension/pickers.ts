import { Refusal } from "../kernel/refusal";
import { unknownId } from "../kernel/state";
import { allTodos } from "../kernel/views/board";
import type { GateView } from "../kernel/views/gate";
import type { GoalView } from "../kernel/views/goal";
import type { TodoOffer, TodoView } from "../kernel/views/todo";
import type { Target } from "./dispatch";
import { settleOn } from "./folder-name";
import type { Project } from "./project";
import type { ProjectGoal, Projects } from "./projects";
import { type Choice, nothingToPick, pick } from "./prompts";

// Each finds what a target names, and asks only when a command was run bare.

export async function pickProject(
  projects: Projects,
  { root }: Target,
  title: string,
): Promise<Project> {
  const candidates = projects.all.filter((project) => root === undefined || project.root === root);
  if (candidates.length === 0)
    throw new Refusal("not_connected", "No folder is open.", "Open your project's folder first.");
  const choices = candidates.map((value) => ({ value, label: value.folder.name }));
  const project = await pickIfSeveral(title, choices, "Which folder?");
  settleOn(projects, project);
  return project;
}

async function settled<T extends ProjectGoal>(projects: Projects, picking: Promise<T>): Promise<T> {
  const picked = await picking;
  settleOn(projects, picked.project);
  return picked;
}

export async function pickIfSeveral<T>(
  title: string,
  choices: readonly Choice<T>[],
  question = "",
): Promise<T> {
  const [only, another] = choices;
  return only && !another ? only.value : pick(title, choices, question);
}

/** The goals that a target leaves open. A damaged journal is reported, not taken for an empty one. */
export function goalsFor(projects: Projects, { root, goal_id }: Target): ProjectGoal[] {
  const inRoot = (project: Project): boolean => root === undefined || project.root === root;
  const goals = projects.goals.filter(
    ({ project, goal }) => inRoot(project) && (goal_id === undefined || goal.goal_id === goal_id),
  );
  const own = goals.filter(({ readOnly }) => !readOnly);
  if (own.length > 0) return own;
  if (goals[0])
    throw new Refusal(
      "read_only_goal",
      goals[0].goal.next.reason,
      "Run LoopX: Import from Python LoopX.",
    );
  const problem = projects.all.find((project) => inRoot(project) && project.view.problem)?.view
    .problem;
  if (problem) throw new Refusal("journal_damaged", problem.message, problem.next);
  if (goal_id !== undefined) throw unknownId("goal", goal_id);
  throw new Refusal("goal_required", "There is no goal yet.", "Start with LoopX: New Goal.");
}

/** The goals that a command is for. */
const GOAL_KINDS = {
  any: () => true,
  unfinished: ({ status }) => status !== "done",
  active: ({ status }) => status === "active",
  paused: ({ status }) => status === "paused",
  onBranch: ({ branch }) => branch !== null,
  inCheckout: ({ branch }) => branch === null,
  withDocument: ({ document }) => document !== null,
} satisfies Record<string, (goal: GoalView) => boolean>;

export async function pickGoal(
  projects: Projects,
  target: Target,
  title: string,
  kind: keyof typeof GOAL_KINDS = "unfinished",
): Promise<ProjectGoal> {
  const all = goalsFor(projects, target).filter(
    (board) =>
      target.todo_id === undefined ||
      allTodos(board).some(({ todo_id }) => todo_id === target.todo_id),
  );
  const suitable = all.filter(({ goal }) => GOAL_KINDS[kind](goal));
  // With none suitable, the operation's own refusal says why.
  const candidates = suitable.length > 0 ? suitable : all;
  if (candidates.length === 0) throw unknownId("todo", target.todo_id ?? "");
  const choices = candidates.map((value) => ({
    value,
    label: value.goal.objective,
    description: placeOf(projects, value),
    detail: value.goal.next.reason,
  }));
  return settled(projects, pickIfSeveral(title, choices, "Which goal?"));
}

export interface PickedTodo extends ProjectGoal {
  readonly todo: TodoView;
}

export async function pickTodo(
  projects: Projects,
  target: Target,
  title: string,
  offer: TodoOffer,
): Promise<PickedTodo> {
  const { todo_id: id } = target;
  const candidates = goalsFor(projects, target).flatMap((goal) =>
    allTodos(goal)
      .filter((todo) => (id === undefined ? todo.actions.includes(offer) : todo.todo_id === id))
      .map((todo) => ({ ...goal, todo })),
  );
  if (candidates.length === 0 && id !== undefined) throw unknownId("todo", id);
  if (candidates.length === 0)
    throw nothingToPick(`${title}: no todo allows that now.`, "The board shows where each stands.");
  const choices = candidates.map((value) => ({
    value,
    label: `${value.todo.todo_id} ${value.todo.text}`,
    description: [value.todo.why, placeOf(projects, value)].filter(Boolean).join(" · "),
  }));
  return settled(projects, (id ? pickIfSeveral : pick)(title, choices, "Which todo?"));
}

export interface PickedGate extends ProjectGoal {
  readonly gate: GateView;
}

export async function pickGate(
  projects: Projects,
  target: Target,
  title: string,
): Promise<PickedGate> {
  const { gate_id: id } = target;
  const candidates = goalsFor(projects, target).flatMap((each) =>
    each.goal.gates
      .filter((gate) => id === undefined || gate.gate_id === id)
      .map((gate) => ({ ...each, gate })),
  );
  const absence = id ? `${id} is not open.` : "No gate is open.";
  if (candidates.length === 0) throw new Refusal("gate_closed", absence, "Nothing needs deciding.");
  const choices = candidates.map((value) => ({
    value,
    label: `${value.gate.gate_id} ${value.gate.question}`,
    description: placeOf(projects, value),
  }));
  return settled(projects, pickIfSeveral(title, choices, "Which gate?"));
}

/** Says which goal and folder, where there is more than one. */
export function placeOf(projects: Projects, { project, goal }: ProjectGoal): string {
  const folder = projects.all.length > 1 ? [project.folder.name] : [];
  return [...folder, ...(project.view.boards.length > 1 ? [goal.goal_id] : [])].join(" › ");
}

export function targetOf({ project, goal }: ProjectGoal): Target {
  return { root: project.root, goal_id: goal.goal_id };
}
