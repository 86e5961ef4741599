import type { BoardCommand, FromPage } from "../src/extension/protocol";

interface EditorApi {
  postMessage(message: FromPage): void;
  getState(): { selected: string | null } | undefined;
  setState(state: { selected: string | null }): void;
}

declare function acquireVsCodeApi(): EditorApi;

export const editor = acquireVsCodeApi();

type CommandArguments = Omit<Extract<FromPage, { type: "command" }>, "type" | "command">;

export function run(command: BoardCommand, target: CommandArguments = {}): void {
  editor.postMessage({ type: "command", command, ...target });
}
