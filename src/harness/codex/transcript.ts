import { join } from "node:path";
import * as z from "zod/mini";
import { DAY_MS } from "../../kernel/duration";
import type { UsageWindow } from "../../kernel/model";
import { parseJson } from "../../machine/json";
import { namesIn } from "../bundled";
import { tokensOf } from "../estimate";
import type { RequestUsage } from "../prices";
import { tailLines } from "../tail";

/** Codex's `input_tokens` includes cache reads and writes. */
const usage = z.pipe(
  z.object({
    input_tokens: z.number(),
    cached_input_tokens: z.number(),
    cache_write_input_tokens: z.optional(z.number()),
    output_tokens: z.number(),
  }),
  z.transform((used): RequestUsage => {
    const { cached_input_tokens: cacheRead, cache_write_input_tokens: cacheWrite = 0 } = used;
    const input = used.input_tokens - cacheRead - cacheWrite;
    return { input, cacheRead, cacheWrite, output: used.output_tokens };
  }),
);

const usageWindow = z.catch(
  z.nullable(
    z.object({ used_percent: z.number(), window_minutes: z.number(), resets_at: z.number() }),
  ),
  null,
);

export const codexTokens = z.pipe(usage, z.transform(tokensOf));

const record = z.object({
  payload: z.union([
    z.object({
      thread_token_usage: codexTokens,
      thread_id: z.optional(z.string()),
      model: z.nullish(z.string()),
      usage: z.optional(usage),
    }),
    z.object({
      type: z.literal("token_count"),
      rate_limits: z.object({
        // Any other id is that of a limit on one model.
        limit_id: z.nullish(z.literal("codex")),
        primary: usageWindow,
        secondary: usageWindow,
      }),
    }),
    z.object({ type: z.literal("custom_tool_call"), call_id: z.string(), input: z.string() }),
    z.object({ type: z.literal("function_call"), call_id: z.string(), arguments: z.string() }),
    z.object({
      type: z.enum(["custom_tool_call_output", "function_call_output"]),
      call_id: z.string(),
      output: z.union([z.string(), z.array(z.object({ text: z.optional(z.string()) }))]),
    }),
  ]),
});

/** A transcript's first record. A subagent has a thread of its own, in the session of its root. */
const sessionRecord = z.object({ payload: z.object({ session_id: z.string() }) });

export type TranscriptFact =
  /** The turn's tokens so far, and the request that has just added to them. */
  | { readonly tokens: number; readonly model?: string | null; readonly request?: RequestUsage }
  | { readonly windows: readonly UsageWindow[] }
  | { readonly deniedCall: string };

/**
 * Follows the transcript that Codex saves, for what its stream leaves out: each request's model and
 * tokens, also those of subagents, the subscription's windows, and calls that the sandbox refused.
 */
export class CodexTranscript {
  private readonly callInputs = new Map<string, string>();
  private readonly tokensByThread = new Map<string | undefined, number>();
  private main: { readonly path: string; readonly newLines: () => string[] } | null = null;

  constructor(
    private readonly find: () => string | null,
    private readonly subagentLines: (mainPath: string) => string[],
  ) {}

  /** What has been added since the last call. */
  read(): TranscriptFact[] {
    if (this.main === null) {
      const path = this.find();
      if (path === null) return [];
      this.main = { path, newLines: tailLines(path) };
    }
    const factsIn = (lines: string[]): TranscriptFact[] =>
      lines.flatMap((line) => this.readRecord(line));
    return [
      ...factsIn(this.main.newLines()),
      // A subagent's transcript starts with a copy of its parent's calls.
      ...factsIn(this.subagentLines(this.main.path)).filter((fact) => !("deniedCall" in fact)),
    ];
  }

  private readRecord(line: string): TranscriptFact[] {
    const payload = parseJson(record, line)?.payload;
    if (!payload) return [];
    if ("thread_token_usage" in payload) {
      const { thread_token_usage, thread_id, model, usage } = payload;
      this.tokensByThread.set(thread_id, thread_token_usage);
      const tokens = [...this.tokensByThread.values()].reduce((sum, each) => sum + each);
      return [{ tokens, model, request: usage }];
    }
    if (payload.type === "token_count") {
      const { primary, secondary } = payload.rate_limits;
      const windows = [primary ?? [], secondary ?? []].flat().map((window) => ({
        minutes: window.window_minutes,
        usedPercent: window.used_percent,
        resetsAt: window.resets_at * 1000,
      }));
      return windows.length > 0 ? [{ windows }] : [];
    }
    if (payload.type === "custom_tool_call" || payload.type === "function_call") {
      this.callInputs.set(payload.call_id, "input" in payload ? payload.input : payload.arguments);
      return [];
    }
    const input = this.callInputs.get(payload.call_id) ?? "";
    this.callInputs.delete(payload.call_id);
    const { output } = payload;
    const text = typeof output === "string" ? output : output.map((part) => part.text).join("\n");
    return isRefusal(text) ? [{ deniedCall: describeCall(input) }] : [];
  }
}

/** The sandbox refuses as the operating system, so a refusal is known only by its wording. */
function isRefusal(output: string): boolean {
  if (/^patch rejected: |` rejected: blocked by policy/m.test(output)) return true;
  const hasFailed = /"exit_code":[1-9]|^Process exited with code [1-9]/m.test(output);
  return hasFailed && /read-only file system|operation not permitted/i.test(output);
}

/** The input is JSON, a patch, or a script that holds either. */
function describeCall(input: string): string {
  const file = /\*\*\* (?:Add|Update|Delete) File: (.+?)(?:\\n|\n)/.exec(input)?.[1];
  if (file) return `edit ${file}`;
  const command = /\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*")/.exec(input)?.[1] ?? "";
  return `run ${parseJson(z.string(), command) ?? input}`;
}

export function transcriptOfThread(codexHome: string, threadId: string): () => string | null {
  return () =>
    recentTranscripts(codexHome).find((path) => path.endsWith(`${threadId}.jsonl`)) ?? null;
}

/** Codex's own interface does not tell its thread, so this looks for a new one with that prompt. */
export function transcriptStartedBy(codexHome: string, prompt: string): () => string | null {
  const tails = newTranscripts(codexHome);
  const quoted = JSON.stringify(prompt.trim()).slice(1, -1);
  return () => {
    const found = [...tails()].find(([, newLines]) =>
      newLines().some((line) => line.includes(quoted)),
    );
    return found?.[0] ?? null;
  };
}

/** Follows the transcripts of a thread's subagents. Call it before Codex starts. */
export function followSubagents(codexHome: string): (mainPath: string) => string[] {
  const tails = newTranscripts(codexHome);
  const isSubagent = new Map<string, boolean>();
  return (mainPath) =>
    [...tails()].flatMap(([path, newLines]) => {
      if (path === mainPath || isSubagent.get(path) === false) return [];
      const lines = newLines();
      if (lines[0] !== undefined && !isSubagent.has(path)) {
        const session = parseJson(sessionRecord, lines[0])?.payload.session_id;
        isSubagent.set(path, mainPath.endsWith(`${session}.jsonl`));
      }
      return isSubagent.get(path) ? lines : [];
    });
}

/** Gives a tail for each transcript that has begun since this was called, by its path. */
function newTranscripts(codexHome: string): () => ReadonlyMap<string, () => string[]> {
  const tails = new Map<string, () => string[]>();
  const earlier = new Set(recentTranscripts(codexHome));
  return () => {
    for (const path of recentTranscripts(codexHome))
      if (!earlier.has(path) && !tails.has(path)) tails.set(path, tailLines(path));
    return tails;
  };
}

/** Transcripts are filed by the local date of their start, which may be just before midnight. */
function recentTranscripts(codexHome: string): string[] {
  return [new Date(), new Date(Date.now() - DAY_MS)].flatMap((day) => {
    const parts = [day.getFullYear(), day.getMonth() + 1, day.getDate()];
    const folder = join(codexHome, "sessions", ...parts.map((n) => String(n).padStart(2, "0")));
    return namesIn(folder).map((name) => join(folder, name));
  });
}
