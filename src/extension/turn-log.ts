import { closeSync, fstatSync, openSync } from "node:fs";
import { oneLine } from "../kernel/text";
import { subjectOf } from "../kernel/views/headline";
import { ifExists, readRange } from "../machine/files";
import type { Project } from "./project";
import type { ProjectGoal } from "./projects";
import type { LiveTurn } from "./protocol";

const TAIL_BYTES = 6000;

/** The last whole lines of a turn's log. Null if it has none. */
export function logTail({ workspace }: Project, turnId: string): string | null {
  const fd = ifExists(() => openSync(workspace.turnFile(turnId, "log"), "r"));
  if (fd === null) return null;
  try {
    const { size } = fstatSync(fd);
    const text = readRange(fd, Math.max(0, size - TAIL_BYTES), size)
      .toString()
      .trimEnd();
    return size > TAIL_BYTES ? `…${text.slice(Math.max(0, text.indexOf("\n")))}` : text;
  } finally {
    closeSync(fd);
  }
}

export function liveTurns({ project, goal }: ProjectGoal): LiveTurn[] {
  return goal.running_turns.map((turn) => {
    const lines = logTail(project, turn.turn_id)?.split("\n") ?? [];
    // The shell harness has no steps, only what it prints.
    const step = lines.findLast((line) => line.startsWith("> "))?.slice(2) ?? lines.at(-1);
    const todo = project.workspace.journal.read().todos.get(turn.todo_id ?? "");
    const text = oneLine(todo?.text ?? `Working on ${subjectOf(turn)}`);
    return { ...turn, text, step: oneLine(step ?? "") || null };
  });
}
