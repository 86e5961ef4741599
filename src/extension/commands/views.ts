import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import { createSample } from "../../runner/sample";
import type { Board } from "../board";
import type { Command } from "../commands";
import type { PacketDocuments } from "../packets";
import { pickGoal, targetOf } from "../pickers";

export function viewCommands(board: Board, packets: PacketDocuments): Record<string, Command> {
  return {
    openBoard: async (_projects, target) => board.show(target),

    async showPacket(projects, target) {
      const goal = await pickGoal(projects, target, "Show Next Packet");
      await packets.show({ ...targetOf(goal), todo_id: target.todo_id });
    },

    async trySample(projects) {
      const { root } = await createSample(join(await mkdtemp(join(tmpdir(), "loopx-")), "sample"));
      const forceNewWindow = projects.all.length > 0;
      await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(root), {
        forceNewWindow,
      });
    },
  };
}
