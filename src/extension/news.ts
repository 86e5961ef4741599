import * as vscode from "vscode";
import { targetOf } from "./pickers";
import type { ProjectGoal, Projects } from "./projects";
import { offer } from "./prompts";

type News = readonly [key: string, tell: () => void];

/**
 * Tells the owner, once each, of a new gate, a new alert and a finished goal. What was there when
 * the folder opened is left to the badge, except an autopilot that was cut off: it is offered, and
 * never resumed by itself.
 */
export function announceNews(projects: Projects): vscode.Disposable {
  const known = new Map<string, Set<string>>();
  const update = (): void => {
    for (const project of projects.all) {
      const { root, view } = project;
      if (view.problem) continue;
      const news = view.boards.flatMap((board) => newsOf({ ...board, project }));
      const told = known.get(root) ?? new Set(news.map(([key]) => key));
      if (view.autopilot === "interrupted") news.push(["interrupted", () => offerToResume(root)]);
      if (vscode.workspace.isTrusted) for (const [key, tell] of news) if (!told.has(key)) tell();
      known.set(root, new Set(news.map(([key]) => key)));
    }
  };
  update();
  return projects.onDidChange(update);
}

function newsOf(picked: ProjectGoal): News[] {
  const { goal } = picked;
  const target = targetOf(picked);
  const board = { "Open Board": ["loopx.openBoard", target] } as const;
  const gates = goal.gates.filter(({ opened_by }) => opened_by !== "owner");
  return [
    ...gates.map(({ gate_id, question }): News => {
      const approve = { Approve: ["loopx.approve", { ...target, gate_id }] } as const;
      return [
        gate_id,
        () => offer("info", `${gate_id} needs you: ${question}`, { ...approve, ...board }),
      ];
    }),
    ...goal.alerts.map(({ alert_id, text }): News => {
      const dismiss = { Dismiss: ["loopx.dismissAlert", { ...target, alert_id }] } as const;
      return [alert_id, () => offer("warning", text, { ...board, ...dismiss })];
    }),
    ...(goal.status === "done"
      ? [
          [
            `done ${goal.goal_id}`,
            () => offer("info", `Goal done: ${goal.objective}`, board),
          ] satisfies News,
        ]
      : []),
  ];
}

function offerToResume(root: string): void {
  offer("info", "LoopX's autopilot was interrupted. Nothing runs until you resume it.", {
    Resume: ["loopx.startAutopilot", { root }],
    "Leave It Off": ["loopx.stopAutopilot", { root }],
  });
}
