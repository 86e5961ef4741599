import { existsSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import type { UseCaseName } from "../../app/perform";
import { Refusal } from "../../kernel/refusal";
import type { Board } from "../board";
import type { Command, CommandTable } from "../dispatch";
import { outputChannel } from "../log";
import type { PacketDocuments } from "../packets";
import { pickGoal, pickProject, pickTodo, targetOf } from "../pickers";
import type { Place } from "../protocol";
import { keyOf } from "../screen";

export function viewCommands(board: Board, packets: PacketDocuments) {
  const onPage =
    (title: string, page: Place["page"], form?: UseCaseName): Command =>
    async (projects, target) => {
      const goal = keyOf(await pickGoal(projects, target, title, "any"));
      board.go({ page, goal, detail: null }, form);
    };
  const onTodo =
    (title: string, form: UseCaseName): Command =>
    async (projects, target) => {
      const picked = await pickTodo(projects, target, title, "editTodo");
      board.go({ page: "board", goal: keyOf(picked), detail: picked.todo.todo_id }, form);
    };
  return {
    editTodo: onTodo("Edit Todo", "updateTodo"),
    splitTodo: onTodo("Split Todo", "supersedeTodo"),
    editGoal: onPage("Edit Goal", "board", "editGoal"),
    setQuota: onPage("Set Quota", "board", "setQuota"),
    openBoard: async (_projects, target) => board.show(target),
    openOverview: async () => board.go({ page: "overview", detail: null }),
    openTrajectory: onPage("Open Trajectory", "trajectory"),
    openSettings: onPage("Goal Settings", "settings"),
    addMonitor: onPage("Add Monitor", "board", "addMonitor"),
    openGate: onPage("Add Gate", "board", "askOwner"),
    addEvidence: onPage("Add Evidence", "board", "addClaimedEvidence"),
    replan: onPage("Replan", "board", "replan"),
    showOutput: async () => outputChannel().show(),
    async configureHarnesses() {
      // A path belongs to a machine, so a remote window has it only among the remote's settings.
      const open = vscode.env.remoteName ? "openRemoteSettings" : "openSettings";
      await vscode.commands.executeCommand(`workbench.action.${open}`, {
        query: "@ext:loopx.loopx binary",
      });
    },

    async showLog(projects, target) {
      const project = await pickProject(projects, target, "Show Turn Log");
      const turnId = target.turn_id ?? `R${project.context().state.counters.R}`;
      const path = project.workspace.turnFile(turnId, "log");
      if (!/^R\d+$/.test(turnId) || !existsSync(path))
        throw new Refusal(
          "unknown_turn",
          `There is no log of turn ${turnId}.`,
          "Only a turn that LoopX launched has one.",
        );
      await vscode.window.showTextDocument(vscode.Uri.file(path));
    },

    async showPacket(projects, target) {
      const goal = await pickGoal(projects, target, "Show Next Packet");
      await packets.show({ ...targetOf(goal), todo_id: target.todo_id });
    },

    async trySample(projects) {
      const { createSample } = await import("../../app/sample");
      const { root } = await createSample(join(await mkdtemp(join(tmpdir(), "loopx-")), "sample"));
      const forceNewWindow = projects.all.length > 0;
      await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(root), {
        forceNewWindow,
      });
    },
  } satisfies CommandTable;
}
