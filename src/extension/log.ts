import * as vscode from "vscode";
import type { Refusal } from "../kernel/refusal";
import { visible } from "../kernel/text";

let channel: vscode.LogOutputChannel | undefined;

/** What the extension did, and what it refused. Turns have terminals and logs of their own. */
export function outputChannel(): vscode.LogOutputChannel {
  channel ??= vscode.window.createOutputChannel("LoopX", { log: true });
  return channel;
}

export function logLine(text: string): void {
  outputChannel().info(visible(text));
}

export function logRefusal({ code, message, next }: Refusal): void {
  outputChannel()[code === "internal_error" ? "error" : "warn"](
    visible(`${code}: ${message} ${next}`),
  );
}
