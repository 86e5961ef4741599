import type { GoalKey } from "../../src/extension/protocol";
import type { TodoAction } from "../../src/kernel/views/todo";
import { run } from "../editor";
import type { Session } from "../session";

export const ACTIONS: Record<TodoAction, readonly [icon: string, label: string]> = {
  runTurn: ["play", "Run"],
  stop: ["debug-stop", "Stop"],
  complete: ["check", "Complete"],
  claim: ["account", "Claim"],
  release: ["unlock", "Release"],
  handOff: ["arrow-swap", "Hand Off"],
  editTodo: ["edit", "Edit"],
  defer: ["watch", "Defer"],
  reopen: ["issue-reopened", "Reopen"],
  cancel: ["trash", "Cancel"],
};

export function act(
  { open, show }: Session,
  goal: GoalKey,
  todo_id: string,
  action: TodoAction,
): void {
  if (action !== "editTodo") {
    run(goal, action, { todo_id });
    return;
  }
  open(goal, todo_id);
  show("updateTodo");
}
