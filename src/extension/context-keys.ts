import * as vscode from "vscode";
import { notifyCommand } from "../app/channels";
import { readPhone } from "../machine/phone";
import type { ProjectGoal, Projects } from "./projects";
import { isRunning } from "./rows";

/** Keeps up the keys by which the manifest shows only the commands that can apply, and ticks the walkthrough. */
export function trackContext(projects: Projects): vscode.Disposable {
  let last = "";
  const update = (): void => {
    const { all, goals } = projects;
    const autopilot = all.some(({ view }) => view.autopilot === "on");
    const facts = Object.entries({
      stop: autopilot,
      stopAutopilot: all.some(({ view }) => view.autopilot !== "off"),
      state: all.some(({ view }) => view.seq > 0 || view.problem),
      team: all.some(({ view }) => view.team),
      diverged: all.some(({ view }) => view.team?.cut_off?.code === "team_diverged"),
      archived: all.some(({ view }) => view.past.archived),
      turn: all.some(({ view }) => view.past.turn),
      answer: all.some(({ view }) => view.past.answer),
      notify: notifyCommand() ?? readPhone(),
      phone: readPhone(),
    });
    const words = new Set([...holding(facts), ...goals.flatMap(wordsOf)]);
    const keys = { autopilot, hasGoal: goals.length > 0, has: [...words].join(" ") };
    if (JSON.stringify(keys) === last) return;
    last = JSON.stringify(keys);
    for (const [key, value] of Object.entries(keys))
      void vscode.commands.executeCommand("setContext", `loopx.${key}`, value);
    const [run, answer, notify] = ["turn", "answer", "notify"].map((word) => words.has(word));
    const steps = Object.entries({ goal: keys.hasGoal, run, answer, autopilot, notify });
    for (const step of holding(steps)) tick(step);
  };
  update();
  // The notify command is in no journal, so a change to it sends no event.
  const timer = setInterval(update, LOOK_MS);
  return vscode.Disposable.from(projects.onDidChange(update), {
    dispose: () => clearInterval(timer),
  });
}

const LOOK_MS = 3000;

/** The manifest's completion events miss whatever was done before the walkthrough is first opened. */
function tick(step: string): void {
  const id = `loopx.loopx#getStarted#${step}`;
  // The editor stores the tick, and then rejects if it has yet to read the walkthrough.
  vscode.commands.executeCommand("welcome.markStepComplete", id).then(undefined, () => {});
}

function holding(facts: [word: string, holds: unknown][]): string[] {
  return facts.flatMap(([word, holds]) => (holds ? word : []));
}

function wordsOf({ goal, unclosed, closedCount }: ProjectGoal): string[] {
  const facts = Object.entries({
    stop: isRunning(goal),
    gate: goal.gates.length,
    alert: goal.alerts.length,
    monitor: goal.monitors.length,
    document: goal.document,
    note: goal.notes.length || unclosed.some(({ notes }) => notes.length > 0),
    sendBack: goal.done_todos,
    reopen: closedCount,
    [goal.branch ? "onBranch" : "inCheckout"]: true,
  });
  const offers = new Set<string>();
  for (const { actions } of unclosed) for (const offer of actions) offers.add(offer);
  return [goal.status, ...holding(facts), ...offers];
}
