import * as field from "../../kernel/operations/fields";
import { allTodos } from "../../kernel/views/board";
import type { CommandTable } from "../dispatch";
import { settleOn } from "../folder-name";
import { goalsFor, pickGoal, pickIfSeveral, pickProject } from "../pickers";
import { ask, askOptional, nothingToPick, offer } from "../prompts";

export const noteCommands = {
  async sendNote(projects, target) {
    const { project, goal } = await pickGoal(projects, target, "Send Note");
    const { todo_id } = target;
    const prompt = `Every later packet of ${todo_id ?? "this goal"} carries it.`;
    const text = target.text ?? (await ask({ title: "Send Note", prompt, field: field.text }));
    return project.perform("addNote", { goal_id: goal.goal_id, todo_id, text });
  },

  async editNote(projects, target) {
    const choices = goalsFor(projects, target).flatMap(({ project, goal, ...board }) =>
      [{ notes: goal.notes, todo_id: undefined }, ...allTodos(board)].flatMap(
        ({ notes, todo_id }) => {
          const place = { goal_id: goal.goal_id, todo_id };
          return notes
            .filter(({ note_id }) => note_id === (target.note_id ?? note_id))
            .map((note) => ({
              value: { project, note, place },
              label: note.text,
              description: note.by,
            }));
        },
      ),
    );
    if (!choices[0]) throw nothingToPick("There are no notes.", "Add one with LoopX: Send Note.");
    const { project, note, place } = await pickIfSeveral("Edit Note", choices);
    settleOn(projects, project);
    const question = {
      title: "Edit Note",
      prompt: "Leave it empty to remove it.",
      value: note.text,
      field: field.text,
    };
    const text = target.text ?? (await askOptional(question));
    if (text) return project.perform("addNote", { text, replace: note.note_id });
    const receipt = await project.perform("removeNote", { note_id: note.note_id });
    const input = { ...place, text: note.text, by: note.by };
    offer("info", receipt.message, {
      Undo: ["loopx.perform", { root: project.root, use_case: "addNote", input }],
    });
    return receipt;
  },

  async dismissAlert(projects, target) {
    const project = await pickProject(projects, target, "Dismiss Alerts");
    return project.perform("dismissAlerts", { alert_id: target.alert_id }, target.goal_id);
  },
} satisfies CommandTable;
