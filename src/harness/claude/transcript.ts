import { join } from "node:path";
import * as z from "zod/mini";
import { parseJson } from "../../machine/json";
import { quoteForSh } from "../../process/quote";
import { namesIn } from "../bundled";
import type { HarnessEvent } from "../events";
import { tailLines } from "../tail";
import { usage } from "./lines";
import { Spending } from "./spending";

const sessionStart = z.object({ transcript_path: z.string() });
const reply = z.object({
  type: z.literal("assistant"),
  timestamp: z.string(),
  message: z.object({ id: z.string(), model: z.nullish(z.string()), usage }),
});

/** Counts an interactive turn's tokens in the transcripts that Claude Code saves. */
export class ClaudeTranscripts {
  /** Names each conversation's transcript as it starts, also after `/clear` or `/resume`. */
  readonly hooks: object;
  private readonly newSessions: () => string[];
  private readonly sessions = new Set<string>();
  private readonly tails = new Map<string, () => string[]>();
  private readonly spending = new Spending();
  private readonly startedAt = Date.now();

  constructor(scratchDir: string) {
    const log = join(scratchDir, "claude-sessions");
    const command = `{ cat; echo; } >> ${quoteForSh(log)}`;
    this.hooks = { SessionStart: [{ hooks: [{ type: "command", command }] }] };
    this.newSessions = tailLines(log);
  }

  poll(): HarnessEvent[] {
    for (const line of this.newSessions()) {
      const path = parseJson(sessionStart, line)?.transcript_path;
      if (path) this.sessions.add(path);
    }
    for (const path of [...this.sessions].flatMap(withSubagents))
      if (!this.tails.has(path)) this.tails.set(path, tailLines(path));
    return (
      [...this.tails.values()]
        .flatMap((newLines) => newLines())
        .flatMap((line) => parseJson(reply, line) ?? [])
        // A resumed conversation begins with replies from before the turn.
        .filter(({ timestamp }) => Date.parse(timestamp) >= this.startedAt)
        .flatMap(({ message }) => this.spending.add(message))
    );
  }
}

function withSubagents(transcript: string): string[] {
  const folder = join(transcript.replace(/\.jsonl$/, ""), "subagents");
  const names = namesIn(folder).filter((name) => name.endsWith(".jsonl"));
  return [transcript, ...names.map((name) => join(folder, name))];
}
