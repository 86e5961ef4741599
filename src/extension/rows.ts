import * as vscode from "vscode";
import { count } from "../kernel/text";
import { tally } from "../kernel/views/columns";
import type { DecisionView } from "../kernel/views/decision";
import { hasDiff } from "../kernel/views/doubt";
import type { GateView } from "../kernel/views/gate";
import type { AlertView, GoalView } from "../kernel/views/goal";
import { headlineOf } from "../kernel/views/headline";
import type { MonitorView } from "../kernel/views/monitor";
import { describeProof } from "../kernel/views/proof";
import { describeCutOff, describeMachine, describePlacement } from "../kernel/views/team";
import type { Column, NoteView, TodoView } from "../kernel/views/todo";
import type { Target } from "./dispatch";
import { placeOf, targetOf } from "./pickers";
import type { Project } from "./project";
import type { ProjectGoal, Projects } from "./projects";
import { inert, label } from "./text";

/** A row of the sidebar. The editor hands it to a menu's command, so it is also that command's target. */
export interface Row extends Target {
  readonly item: vscode.TreeItem;
  /** Made only once the row is open. A row with no children has none of this. */
  readonly children?: () => Row[];
}

type Icon = readonly [id: string, colour?: string];

interface Look {
  /** Tells apart rows that have the same target. */
  readonly key?: string;
  readonly title: string;
  readonly description?: string;
  readonly tooltip?: readonly (string | null | false | undefined)[];
  readonly icon: Icon;
  /** Words that the manifest's menus match on: the row's kind, then its offers. */
  readonly offers?: readonly string[];
  readonly children?: Row["children"];
  readonly expanded?: boolean;
}

const MAX_TODO_ROWS = 50;
const ATTENTION = "list.warningForeground";
const WARNING: Icon = ["warning", ATTENTION];
const UNMERGED: Icon = ["git-pull-request", ATTENTION];
const SUCCESS = "testing.iconPassed";

export const DECISION_ICONS: Record<DecisionView["decision"], Icon> = {
  run: ["play-circle"],
  replan: ["lightbulb"],
  ask: ["bell-dot", ATTENTION],
  wait: ["watch"],
  throttled: ["dashboard", ATTENTION],
  paused: ["debug-pause"],
  done: ["pass-filled", SUCCESS],
  unhealthy: ["error", "list.errorForeground"],
};

const COLUMN_ICONS: Record<Column, Icon> = {
  needs_you: ["account", ATTENTION],
  ready: ["circle-large-outline"],
  running: ["sync~spin"],
  waiting: ["watch"],
  done: ["circle-slash"],
};

export function isRunning({ running_turns, running_probes }: GoalView): boolean {
  return running_turns.length + running_probes.length > 0;
}

export function rowsOf(projects: Projects): Row[] {
  const problems = projects.all.flatMap(problemRow);
  const goals = projects.goals.map((goal) => goalRow(goal, placeOf(projects, goal)));
  return [
    ...problems,
    ...goals,
    ...projects.all.flatMap(teamRow),
    ...projects.all.flatMap(warningRows),
  ];
}

function teamRow({ root, view: { team } }: Project): Row[] {
  if (!team) return [];
  const { name, machine, machines, is_viewer, cut_off } = team;
  const children = machines.map((each) =>
    row(
      { root },
      {
        key: `machine ${each.machine}`,
        title: each.machine + (each.machine === machine && !is_viewer ? " (here)" : ""),
        description: describeMachine(each),
        icon: each.online ? ["vm-active"] : ["vm-outline"],
      },
    ),
  );
  const look: Look = {
    key: "team",
    title: `Team ${name}`,
    description: cut_off ? "cut off" : is_viewer ? "viewer" : count(machines.length, "machine"),
    tooltip: [describeCutOff(team, Date.now()), cut_off?.next],
    icon: cut_off ? ["debug-disconnect", ATTENTION] : ["organization"],
    offers: ["team"],
  };
  return [row({ root }, { ...look, children: () => children, expanded: true })];
}

function warningRows({ root, view }: Project): Row[] {
  return view.warnings
    .slice(0, MAX_TODO_ROWS)
    .map((title, index) =>
      row({ root }, { key: `warning ${index}`, title, icon: WARNING, offers: ["python"] }),
    );
}

function row(target: Target, look: Look): Row {
  const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
  const state = look.children ? (look.expanded ? Expanded : Collapsed) : None;
  const item = new vscode.TreeItem(label(look.title), state);
  const [icon, colour] = look.icon;
  item.id = JSON.stringify([target, look.key]);
  item.description = look.description && label(look.description);
  // A plain string, so nothing in it is read as Markdown.
  item.tooltip = inert([look.title, ...(look.tooltip ?? [])].filter(Boolean).join("\n"));
  item.iconPath = new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
  item.contextValue = look.offers?.join(" ");
  if (state === None || target.todo_id)
    item.command = { command: "loopx.openBoard", title: "Open Board", arguments: [target] };
  return { ...target, item, children: look.children };
}

function problemRow({ root, folder, view: { problem } }: Project): Row[] {
  if (!problem) return [];
  const look = { title: problem.message, description: folder.name, tooltip: [problem.next] };
  return [row({ root }, { ...look, icon: DECISION_ICONS.unhealthy, offers: ["problem"] })];
}

function goalRow(picked: ProjectGoal, place: string): Row {
  const { goal, unclosed, closedCount } = picked;
  const target = targetOf(picked);
  const { next } = goal;
  const group = (title: string, icon: string, size: string, children: () => Row[]): Row =>
    row(target, { key: title, title, description: size, icon: [icon], children });
  const notes = (): Row[] => goal.notes.map((note) => noteRow(target, note));
  const done = (): Row[] => todoRows(target, picked.closed());
  const headline = headlineOf(picked, picked.project.view.autopilot);
  const running = headline.status === "running";
  // A goal whose work is not merged yet has earned no tick.
  const icon =
    goal.status === "done" && !["done", "cut_off"].includes(headline.status)
      ? UNMERGED
      : DECISION_ICONS[next.decision];
  const status = {
    title: headline.sentence,
    icon: running ? COLUMN_ICONS.running : icon,
  };
  return row(target, {
    title: goal.objective,
    description: [
      `${goal.done_todos}/${goal.done_todos + goal.open_todos}`,
      picked.readOnly?.label,
      goal.placement && describePlacement(goal.placement),
      place,
    ]
      .filter(Boolean)
      .join(" · "),
    tooltip: [next.reason, `${count(goal.open_todos, "todo")} open`],
    icon: picked.readOnly ? ["lock"] : goal.status === "active" ? ["target"] : icon,
    offers: picked.readOnly
      ? ["python"]
      : [
          "goal",
          goal.status,
          ...(running ? ["stop"] : goal.placement?.is_here === false ? [] : ["runTurn"]),
          ...(goal.placement ? [goal.placement.is_here ? "heldHere" : "heldElsewhere"] : []),
          goal.branch ? "onBranch" : "inCheckout",
        ],
    expanded: headline.status !== "done",
    children: () => [
      // A gate's own row says it better.
      ...(next.gate_id && !running ? [] : [row(target, { key: "status", ...status })]),
      ...goal.gates.map((gate) => gateRow(target, gate)),
      ...goal.alerts.map((alert) => alertRow(target, alert)),
      ...todoRows(target, unclosed),
      ...goal.monitors.map((monitor) => monitorRow(target, monitor)),
      ...(goal.notes.length > 0 ? [group("Notes", "note", `${goal.notes.length}`, notes)] : []),
      ...(closedCount > 0
        ? [group("Done", "check-all", tally(closedCount, closedCount - goal.done_todos), done)]
        : []),
    ],
  });
}

/** The editor redraws every row at each change, so a long list is left to the board. */
function todoRows(target: Target, todos: readonly TodoView[]): Row[] {
  const rows = todos.slice(0, MAX_TODO_ROWS).map((todo) => todoRow(target, todo));
  const [next] = todos.slice(MAX_TODO_ROWS);
  if (!next) return rows;
  const title = `${todos.length - MAX_TODO_ROWS} more on the board`;
  return [...rows, row(target, { key: `from ${next.todo_id}`, title, icon: ["ellipsis"] })];
}

function todoRow(target: Target, todo: TodoView): Row {
  const { todo_id, evidence, check } = todo;
  const why = todo.standing;
  const standing = why ?? describeProof(todo);
  const proof: Icon = evidence?.kind === "verified" ? ["verified-filled", SUCCESS] : ["unverified"];
  return row(
    { ...target, todo_id },
    {
      title: todo.text,
      description: [todo_id, standing ?? todo.priority].join(" · "),
      tooltip: [
        why,
        check && `Check: ${check}`,
        evidence && `Evidence (${evidence.kind}): ${evidence.text}`,
        ...todo.doubts.map(({ doubt_id, text }) => `${doubt_id}: ${text}`),
      ],
      icon: evidence ? proof : COLUMN_ICONS[todo.column],
      offers: ["todo", ...todo.actions, ...(evidence ? ["sendBack"] : [])],
      children: todo.notes[0] && (() => todo.notes.map((note) => noteRow(target, note))),
    },
  );
}

function gateRow(target: Target, gate: GateView): Row {
  const { gate_id, question, details, options } = gate;
  return row(
    { ...target, gate_id },
    {
      title: question,
      description: gate_id,
      tooltip: [...details, ...options.map((option) => `• ${option}`)],
      icon: ["question", ATTENTION],
      offers: hasDiff(gate) ? ["gate", "diff"] : ["gate"],
    },
  );
}

function alertRow(target: Target, { alert_id, text }: AlertView): Row {
  return row({ ...target, alert_id }, { title: text, icon: WARNING, offers: ["alert"] });
}

function monitorRow(target: Target, monitor: MonitorView): Row {
  const { monitor_id, status, schedule } = monitor;
  const gaps = monitor.gaps.length > 0 && `${count(monitor.gaps.length, "gap")} with no polls`;
  return row(
    { ...target, monitor_id },
    {
      title: monitor.name,
      description: `${monitor_id} · ${status === "watching" ? schedule : status.replace("_", " ")}`,
      tooltip: [monitor.command ?? monitor.prompt, monitor.problem, monitor.last_trigger, gaps],
      icon: status === "watching" ? ["eye"] : ["eye-closed", ATTENTION],
      offers: ["monitor"],
    },
  );
}

function noteRow(target: Target, { note_id, text: title, by }: NoteView): Row {
  return row({ ...target, note_id }, { title, description: by, icon: ["note"], offers: ["note"] });
}
