import * as vscode from "vscode";
import type { BranchFrom } from "../../app/own-branch";
import type { RevertReceipt } from "../../app/revert";
import * as field from "../../kernel/operations/fields";
import { Refusal } from "../../kernel/refusal";
import { count, listSome } from "../../kernel/text";
import { showDiff } from "../diffs";
import type { CommandTable, Target } from "../dispatch";
import { goalsFor, pickGate, pickGoal, pickProject, pickTodo, targetOf } from "../pickers";
import type { Project } from "../project";
import type { Projects } from "../projects";
import { ask, type Choice, confirm, nothingToPick, offer, pick, told } from "../prompts";

const FILES_IN_PREVIEW = 20;

const BRANCH_STARTS: Choice<BranchFrom>[] = [
  { value: "head", label: "HEAD", detail: "Your uncommitted changes stay out of it." },
  {
    value: "uncommitted",
    label: "Uncommitted changes",
    detail: "They are copied, and stay in your checkout too.",
  },
];

export const reviewCommands = {
  async showChanges(projects, target) {
    const title = "Show Changes";
    if (target.turn_id)
      return showDiff(await pickProject(projects, target, title), {
        kind: "turn",
        id: target.turn_id,
      });
    if (target.doubt_id) {
      const project = await pickProject(projects, target, title);
      return showDiff(project, { kind: "doubt", id: target.doubt_id });
    }
    if (target.gate_id) {
      const { project, gate } = await pickGate(projects, target, title);
      return showDiff(project, { kind: "gate", id: gate.gate_id });
    }
    const { project, goal } = await pickGoal(projects, target, title, "any");
    if (target.todo_id) return showDiff(project, { kind: "todo", id: target.todo_id });
    const whole = { value: null, label: "The whole goal" };
    const turns = turnChoices(projects, { root: project.root, goal_id: goal.goal_id });
    const turn = target.goal_id ? null : await pick(title, [whole, ...turns], "Of what?");
    return showDiff(project, { kind: turn ? "turn" : "goal", id: turn?.id ?? goal.goal_id });
  },

  async revertTurn(projects, target) {
    const { project, id } = await pickTurn(projects, target);
    const input = { turn_id: id, note: target.note };
    const preview = await project.perform("revertTurn", { ...input, dry_run: true });
    const detail = describeRevert(preview);
    if (
      !target.reviewed &&
      (await confirm(`Revert turn ${id}?`, detail, "Revert", "Show Changes")) !== "Revert"
    ) {
      return showDiff(project, { kind: "turn", id });
    }
    return told(project.perform("revertTurn", input));
  },

  async sendBack(projects, target) {
    const { project, todo } = await pickTodo(projects, target, "Send Back", "reopen");
    const prompt = "What is still wrong? Its changes stay, and this goes into its next packet.";
    const note =
      target.note ?? (await ask({ title: `Send back ${todo.todo_id}`, prompt, field: field.text }));
    const receipt = await project.perform("reopenTodo", { todo_id: todo.todo_id, note });
    offer("info", `Sent ${todo.todo_id} back. Its next agent gets your note.`, {});
    return receipt;
  },

  async commitWork(projects, target) {
    const { project, goal } = await pickGoal(
      projects,
      target,
      "Commit Finished Todos",
      "inCheckout",
    );
    const input = { goal_id: goal.goal_id };
    const { message, files } = await project.perform("commitWork", { ...input, dry_run: true });
    const detail = [
      message,
      `Files: ${listSome(files, FILES_IN_PREVIEW)}`,
      "An edit that you made during a turn may be among the changes.",
    ].join("\n\n");
    if (
      !target.reviewed &&
      (await confirm("Commit the finished todos?", detail, "Commit", "Show Changes")) !== "Commit"
    )
      return showDiff(project, { kind: "goal", id: goal.goal_id });
    return told(project.perform("commitWork", input));
  },

  async useOwnBranch(projects, target) {
    const title = "Work on Its Own Branch";
    const picked = await pickGoal(projects, target, title, "inCheckout");
    const { project, goal } = picked;
    const from =
      BRANCH_STARTS.find(({ value }) => value === target.choice)?.value ??
      (await pick(title, BRANCH_STARTS, "Start from"));
    const receipt = await project.perform("putOnBranch", { goal_id: goal.goal_id, from });
    offer("info", `The goal now works on ${receipt.branch}.`, {
      "Open Worktree": ["loopx.openWorktree", targetOf(picked)],
    });
    return receipt;
  },

  async openWorktree(projects, target) {
    const { goal } = await pickGoal(projects, target, "Open Worktree", "onBranch");
    if (!goal.branch)
      throw new Refusal(
        "no_branch",
        "That goal works in this folder.",
        "It has no worktree to open.",
      );
    await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(goal.branch.folder), {
      forceNewWindow: true,
    });
  },

  async includeFile(projects, target) {
    const title = "Commit a Held-Back File";
    const { project, goal } = await pickGoal(projects, target, title, "onBranch");
    const choices = goal.held_back.map(({ path, reason, location }) => ({
      value: path,
      label: path,
      description: reason,
      detail: location,
    }));
    if (choices.length === 0 && target.text === undefined)
      throw nothingToPick("No file is held back.", "All of the goal's work is on its branch.");
    const path = target.text ?? (await pick(title, choices, "Which file belongs on the branch?"));
    return project.perform("includeFiles", { goal_id: goal.goal_id, paths: [path] });
  },

  async mergeGoal(projects, target) {
    const picked = await pickGoal(projects, target, "Review and Merge", "onBranch");
    const receipt = await picked.project.perform("askToMerge", { goal_id: picked.goal.goal_id });
    const gate = { ...targetOf(picked), gate_id: receipt.gate_id };
    await vscode.commands.executeCommand("loopx.openBoard", gate);
    return receipt;
  },
} satisfies CommandTable;

/** Refuses while one of the files has unsaved edits, which git cannot see and a save would put back. */
export function describeRevert({
  folder,
  files = [],
  cautions = [],
}: Partial<RevertReceipt>): string {
  const unsaved = new Set(
    vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty).map(({ uri }) => uri.fsPath),
  );
  const edited = files
    .map(({ path }) => path)
    .filter((path) => unsaved.has(vscode.Uri.file(`${folder}/${path}`).fsPath));
  if (edited.length > 0) {
    throw new Refusal(
      "later_edits",
      `You have unsaved edits in ${listSome(edited)}.`,
      "Save or undo them first.",
    );
  }
  const lines = files
    .slice(0, FILES_IN_PREVIEW)
    .map(({ action, path }) => `${action === "delete" ? "Deletes" : "Restores"} ${path}`);
  const more =
    files.length > FILES_IN_PREVIEW
      ? [`and ${count(files.length - FILES_IN_PREVIEW, "more file")}`]
      : [];
  return [[...lines, ...more].join("\n"), ...cautions].join("\n\n");
}

interface PickedTurn {
  readonly project: Project;
  readonly id: string;
}

async function pickTurn(projects: Projects, target: Target): Promise<PickedTurn> {
  const title = "Revert Turn";
  if (target.turn_id)
    return { project: await pickProject(projects, target, title), id: target.turn_id };
  const choices = turnChoices(projects, target);
  if (choices.length === 0)
    throw nothingToPick("No turn has changes to revert.", "Nothing needs doing.");
  return pick(title, choices, "Which turn?");
}

/** The turns that changed files, newest first. */
function turnChoices(projects: Projects, target: Target): Choice<PickedTurn>[] {
  return goalsFor(projects, target).flatMap(({ project, goal }) => {
    const { todos } = project.workspace.journal.read();
    return [...project.workspace.history({ parts: ["turns"], goalId: goal.goal_id }).turns.values()]
      .filter((turn) => turn.changed_file_count && !turn.reverted)
      .filter(({ todo_id }) => todo_id === (target.todo_id ?? todo_id))
      .reverse()
      .map((turn) => ({
        value: { project, id: turn.turn_id },
        label: `${turn.turn_id} ${todos.get(turn.todo_id ?? "")?.text ?? "Planning"}`,
        description: turn.agent_id,
        detail: listSome(turn.changed_files ?? []),
      }));
  });
}
