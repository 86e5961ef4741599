import { chmod } from "node:fs/promises";
import { delimiter } from "node:path";
import type * as vscode from "vscode";
import { bundled } from "../machine/bundle";
import { Board } from "./board";
import { Commands } from "./commands";
import { agentCommands } from "./commands/agents";
import { gateCommands } from "./commands/gates";
import { goalCommands } from "./commands/goals";
import { healthCommands } from "./commands/health";
import { interopCommands } from "./commands/interop";
import { newGoalCommands } from "./commands/new-goal";
import { noteCommands } from "./commands/notes";
import { notifyCommands } from "./commands/notify";
import { reviewCommands } from "./commands/review";
import { runCommands } from "./commands/run";
import { todoCommands } from "./commands/todos";
import { viewCommands } from "./commands/views";
import { answerDashboard } from "./dashboard";
import { serveCheckpoints } from "./diffs";
import { outputChannel } from "./log";
import { announceNews } from "./news";
import { PacketDocuments } from "./packets";
import { Previews } from "./previews";
import { Projects } from "./projects";
import { serveAgents } from "./serve-agents";
import { showQuota } from "./status-bar";
import { showTree } from "./tree";
import { trackWelcome } from "./welcome";

export function activate(context: vscode.ExtensionContext): void {
  const own = <T extends vscode.Disposable>(disposable: T): T => {
    context.subscriptions.push(disposable);
    return disposable;
  };
  own(outputChannel());
  const projects = own(new Projects());
  const commands = own(new Commands(projects));
  const board = own(new Board(context, projects, commands));
  const packets = own(new PacketDocuments(projects));
  const previews = own(new Previews());
  commands.register({
    ...newGoalCommands(previews),
    ...goalCommands,
    ...todoCommands,
    ...gateCommands,
    ...noteCommands,
    ...notifyCommands,
    ...reviewCommands,
    ...runCommands,
    ...healthCommands(own),
    ...interopCommands(previews),
    ...agentCommands(previews),
    ...viewCommands(board, packets),
  });
  own(serveCheckpoints(projects));
  own(showTree(projects));
  own(showQuota(projects));
  own(announceNews(projects));
  own(answerDashboard(projects, board));
  own(trackWelcome(projects));
  own(serveAgents(projects));
  offerCli(context.environmentVariableCollection);
}

/** At the end of PATH, so that a `loopx` the user has installed, such as Python's, still wins. */
function offerCli(environment: vscode.EnvironmentVariableCollection): void {
  // Without the second option, a login shell's profile can reset PATH afterwards.
  const options = { applyAtProcessCreation: true, applyAtShellIntegration: true };
  environment.description = "Adds the `loopx` command";
  environment.append("PATH", delimiter + bundled("bin"), options);
  environment.replace("LOOPX_RUNTIME", process.execPath);
  // A VSIX that was packaged on Windows has no execute bits.
  for (const script of ["loopx", "node-stand-in/node"])
    chmod(bundled("bin", script), 0o755).catch(() => {});
}
