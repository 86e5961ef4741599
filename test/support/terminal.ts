import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import xterm from "@xterm/headless";
import { expect, onTestFinished } from "vitest";
import { quoteForSh } from "../../src/process/quote";
import { ProcessTree, withTag } from "../../src/process/tree";
import type { Project } from "./project";

const SIZE = { cols: 160, rows: 60 };

/** Runs a command in a pseudo-terminal from util-linux's `script`, until the test ends. */
export function useTerminal({ root, env }: Pick<Project, "root" | "env">, words: string[]) {
  const tag = randomUUID();
  const line = `stty cols ${SIZE.cols} rows ${SIZE.rows}; exec ${words.map(quoteForSh).join(" ")}`;
  const child = spawn("script", ["--quiet", "--flush", "--return", "-c", line, "/dev/null"], {
    cwd: root,
    env: withTag({ ...env, TERM: "xterm-256color" }, tag),
  });
  // The harnesses redraw single characters and ask where the cursor is, so this takes an emulator.
  const terminal = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  child.stdout.on("data", (chunk: Buffer) => terminal.write(chunk));
  terminal.onData((answer) => child.stdin.write(answer));
  child.stdin.on("error", () => {});
  const exited = once(child, "close").then(([code]): number | null => code);
  onTestFinished(async () => {
    new ProcessTree(undefined, tag).kill();
    await exited;
    terminal.dispose();
  });

  function screen(): string {
    const { active } = terminal.buffer;
    const rows = Array.from({ length: active.length }, (_, row) => active.getLine(row));
    return rows.map((row) => row?.translateToString(true)).join("\n");
  }
  const shows = (text: string): Promise<void> => expect.poll(screen).toContain(text);
  /** Pastes the text, since Codex takes an Enter soon after fast typing for a line break. */
  async function enter(text: string): Promise<void> {
    terminal.input(`\x1b[200~${text}\x1b[201~`);
    await shows(text);
    terminal.input("\r");
  }
  return { screen, shows, enter, exited };
}
