import * as vscode from "vscode";
import { notifyCommand } from "../app/channels";
import { digestTime } from "../app/daily-digest";
import { nextVoice } from "../app/next-turn";
import { describePhone, phoneView } from "../app/phone/set-up";
import { currentAllowances } from "../kernel/allowances";
import { MINUTE_MS } from "../kernel/duration";
import { memoized } from "../kernel/memoized";
import { backoffsHere } from "../kernel/rules/placement";
import { getGoal } from "../kernel/state";
import { oneLine } from "../kernel/text";
import { appointmentsOf, needsOf, sharedAppointments } from "../kernel/views/agenda";
import { allTodos } from "../kernel/views/board";
import type { Chronicle } from "../kernel/views/chronicle";
import { columnsOf } from "../kernel/views/columns";
import { detailOf, type Sources } from "../kernel/views/detail";
import { digestOf, milestonesAfter, sumOfCosts } from "../kernel/views/digest";
import { headlineOf } from "../kernel/views/headline";
import { staleFiles } from "../kernel/views/staleness";
import { reserveView } from "../kernel/views/subscription";
import { trajectoryOf } from "../kernel/views/trajectory";
import { otherProjects } from "./other-projects";
import type { Project } from "./project";
import type { ProjectGoal, Projects } from "./projects";
import type { GoalKey, GoalSummary, OfGoal, Overview, Place, Screen, Settings } from "./protocol";
import { liveTurns, logTail } from "./turn-log";

const MAX_OVERVIEW_ROWS = 30;
const MAX_WARNINGS = 3;
const MAX_ACTIVITY_ROWS = 40;

export function keyOf({ project, goal }: ProjectGoal): GoalKey {
  return JSON.stringify([project.root, goal.goal_id]);
}

/** Gathers the views that one place on the board shows. */
export function screenAt(projects: Projects, place: Place, awaySince: number): Screen {
  const { goals } = projects;
  const current = goals.find((goal) => keyOf(goal) === place.goal);
  const page = current ? place.page : "overview";
  return {
    trusted: vscode.workspace.isTrusted,
    problems: projects.all.flatMap(({ folder, view: { problem } }) => {
      const where = projects.all.length > 1 ? `${folder.name}: ` : "";
      return problem ? `${where}${problem.message} ${problem.next}` : [];
    }),
    warnings: projects.all.flatMap(({ view }) => view.warnings).slice(0, MAX_WARNINGS),
    goals: goals.map((goal) => summaryOf(goal, projects.all.length > 1)),
    page,
    overview: page === "overview" ? overviewOf(projects, awaySince) : null,
    ...(current ? goalParts(current, place) : NO_GOAL),
  };
}

const NO_GOAL = { goal: null, columns: null, trajectory: null, settings: null, detail: null };

function summaryOf(picked: ProjectGoal, namesFolder: boolean): GoalSummary {
  const { project, goal, needs_you } = picked;
  const { goal_id, open_todos, done_todos } = goal;
  const { autopilot } = project.view;
  return {
    ...{ key: keyOf(picked), goal_id, autopilot, needs_you, open_todos, done_todos },
    objective: oneLine(goal.objective),
    folder: namesFolder ? project.folder.name : null,
    headline: headlineOf(picked, autopilot),
  };
}

function goalParts(picked: ProjectGoal, place: Place): Pick<Screen, keyof typeof NO_GOAL> {
  const { project } = picked;
  const { page, detail: id } = place;
  const { chronicle, isLoaded } = project.past;
  const context = picked.readOnly ? project.shown() : project.context();
  const goal = getGoal(context.state, picked.goal.goal_id);
  const sources: Sources = {
    context,
    chronicle,
    changedSince: project.drift.of(goal),
    voiceFor: (todoId) => nextVoice(project.root, context, goal.id, todoId),
  };
  const isStale = (todoId: string): boolean => {
    const todo = context.state.todos.get(todoId);
    return (
      todo !== undefined &&
      staleFiles(sources.context.state, todo, chronicle, sources.changedSince).length > 0
    );
  };
  const view = id === null ? null : detailOf(sources, goal, id);
  const turn =
    view?.kind === "turn"
      ? view.turn
      : picked.goal.running_turns.find(({ todo_id }) => id !== null && todo_id === id);
  const log = turn ? logTail(project, turn.turn_id) : null;
  return {
    goal: { ...picked.goal, key: keyOf(picked), root: project.root, live: liveTurns(picked) },
    columns: page === "board" ? columnsOf(allTodos(picked), place, isStale) : null,
    trajectory: page === "trajectory" && isLoaded ? trajectoryAt(sources, goal.id, place) : null,
    settings: page === "settings" ? settingsOf(sources) : null,
    detail: id !== null && (isLoaded || view) ? { id, view, log } : null,
  };
}

/** A trajectory goes over the whole history, so it is made anew only each commit or minute. */
const trajectories = new WeakMap<Chronicle, { key: string; trajectory: Screen["trajectory"] }>();

function trajectoryAt(
  { context, chronicle }: Sources,
  goalId: string,
  { range }: Place,
): Screen["trajectory"] {
  const { seq } = context.state;
  const key = JSON.stringify([goalId, range, seq, Math.ceil(context.now / MINUTE_MS)]);
  const known = trajectories.get(chronicle);
  if (known?.key === key) return known.trajectory;
  const view = trajectoryOf(context, chronicle, getGoal(context.state, goalId), range);
  const [from, to] = [view.from, view.to].map((at) => new Date(at).toISOString());
  const activity = chronicle.history.entries.filter(
    ({ goal_id, at }) => goal_id === goalId && at && from && to && from <= at && at <= to,
  );
  const trajectory = { ...view, activity: activity.slice(-MAX_ACTIVITY_ROWS).reverse() };
  trajectories.set(chronicle, { key, trajectory });
  return trajectory;
}

function settingsOf({ context: { state, machine, now } }: Sources): Settings {
  const phone = phoneView();
  return {
    allowed: currentAllowances(machine.allowances),
    held: backoffsHere({ state, machine, now }).filter(({ until }) => until > now),
    notify_command: notifyCommand(),
    phone: phone && { ...phone, description: describePhone(phone) },
    digest_at: digestTime(),
    reserve: reserveView(machine.reserve()),
  };
}

function overviewOf({ goals, all }: Projects, since: number): Overview {
  const projects = [...new Set(goals.map(({ project }) => project))];
  const gather = <T extends object>(find: (goal: ProjectGoal) => readonly T[]): OfGoal<T>[] =>
    goals.flatMap((goal) => find(goal).map((item) => ({ ...item, goal: keyOf(goal) })));
  // This is drawn every second, so each project is read once rather than for each of its goals.
  const contextOf = memoized((project: Project) => project.shown());
  const recentOf = memoized(({ past }: Project) => milestonesAfter(past.chronicle.history, since));
  const digests = gather(({ project, goal }) => [
    digestOf(contextOf(project).state, recentOf(project), goal.goal_id, since),
  ]);
  const shared = projects.flatMap((project) => sharedAppointments(project.context()));
  const scheduled = [
    ...gather((goal) => (goal.readOnly ? [] : appointmentsOf(contextOf(goal.project), goal))),
    ...shared.map((each) => ({ ...each, goal: null })),
  ];
  return {
    needs: gather((goal) => needsOf(goal, goal.project.past.chronicle))
      .sort((a, b) => (a.since ?? Number.MAX_VALUE) - (b.since ?? Number.MAX_VALUE))
      .slice(0, MAX_OVERVIEW_ROWS),
    subscriptions: projects[0]?.view.subscriptions ?? [],
    elsewhere: otherProjects(all),
    running: gather(liveTurns),
    watching: gather(({ goal, readOnly }) => (readOnly ? [] : goal.monitors)),
    scheduled: scheduled.sort((a, b) => a.at - b.at).slice(0, MAX_OVERVIEW_ROWS),
    away: projects.every(({ past }) => past.isLoaded)
      ? { since, cost: sumOfCosts(digests.map(({ cost }) => cost)), goals: digests }
      : null,
  };
}
