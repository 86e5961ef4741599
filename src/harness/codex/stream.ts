import * as z from "zod/mini";
import { parseJson } from "../../machine/json";
import { apiFailure } from "../api-failure";
import { Estimate } from "../estimate";
import { denied, failure, type HarnessEvent } from "../events";
import type { LaunchRequest } from "../request";
import { mcpDetail, refusalIn, shortPath, step } from "../steps";
import { CodexTranscript, codexTokens, followSubagents, transcriptOfThread } from "./transcript";

/** Codex waits for the network forever. Its third notice comes after about 15 seconds. */
const NOTICES_UNTIL_OFFLINE = 3;

const item = z.discriminatedUnion("type", [
  z.object({ type: z.literal("agent_message"), text: z.string() }),
  z.object({ type: z.literal("command_execution"), command: z.string() }),
  z.object({ type: z.literal("file_change"), changes: z.array(z.object({ path: z.string() })) }),
  z.object({
    type: z.literal("mcp_tool_call"),
    server: z.string(),
    tool: z.string(),
    arguments: z.catch(z.record(z.string(), z.unknown()), {}),
    result: z.catch(z.object({ content: z.array(z.object({ text: z.string() })) }), {
      content: [],
    }),
    error: z.nullish(z.object({ message: z.string() })),
  }),
  z.object({ type: z.literal("web_search"), query: z.string() }),
  z.object({ type: z.literal("reasoning") }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);

const codexLine = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal("item.started"), item }),
  z.object({ type: z.literal("item.completed"), item }),
  z.object({ type: z.literal("turn.completed"), usage: codexTokens }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal("error"), message: z.string() }),
]);

/** Of any item, even of a kind that LoopX does not know. */
const itemLine = z.object({
  type: z.string(),
  item: z.object({ id: z.string(), type: z.string() }),
});

/** Items that change no file. */
const ONLY_WORDS = ["agent_message", "reasoning", "todo_list", "web_search", "error"];
/** Items whose effects end with them. Any other, such as a subagent, may act unseen from then on. */
const TOOL_CALLS = ["command_execution", "file_change", "mcp_tool_call"];

type Item = z.infer<typeof item>;
type Context = Pick<LaunchRequest, "workingTree" | "permission"> & {
  readonly codexHome: string;
};

/** Turns one run's `codex exec --json` lines into events. */
export class CodexStream {
  private transcript: CodexTranscript | null = null;
  private tokens: number | null = null;
  private usd: number | null = null;
  private readonly estimate = new Estimate();
  private offlineNotices = 0;
  private readonly running = new Set<string>();
  private readonly subagentLines: ReturnType<typeof followSubagents>;

  constructor(private readonly context: Context) {
    this.subagentLines = followSubagents(context.codexHome);
  }

  read(text: string): HarnessEvent[] {
    const { type, item } = parseJson(itemLine, text) ?? {};
    if (item && !ONLY_WORDS.includes(item.type)) {
      const hasEnded = type === "item.completed" && TOOL_CALLS.includes(item.type);
      if (!hasEnded || !this.running.delete(item.id)) this.running.add(item.id);
    }
    return [...this.readTranscript(), ...this.readLine(text)];
  }

  get isActing(): boolean {
    return this.running.size > 0;
  }

  /** `find` gives the transcript's path, once there is one. */
  follow(find: () => string | null): void {
    this.transcript = new CodexTranscript(find, this.subagentLines);
  }

  poll(): HarnessEvent[] {
    return this.readTranscript();
  }

  finish(): HarnessEvent[] {
    if (this.transcript !== null) return this.readTranscript();
    const causes = "LoopX's MCP server did not start, or Codex rejected its settings";
    return [failure("error", `Codex exited before the turn began: ${causes}.`)];
  }

  private readLine(text: string): HarnessEvent[] {
    const line = parseJson(codexLine, text);
    switch (line?.type) {
      case "thread.started":
        this.follow(transcriptOfThread(this.context.codexHome, line.thread_id));
        return [];
      case "item.started":
        this.offlineNotices = 0;
        return startEvents(line.item, this.context);
      case "item.completed":
        this.offlineNotices = 0;
        return endEvents(line.item);
      case "turn.completed":
        return this.count(line.usage);
      case "turn.failed":
        return [apiFailure(line.error.message)];
      case "error":
        return this.readNotice(line.message);
      default:
        return [];
    }
  }

  private readNotice(text: string): HarnessEvent[] {
    if (text.includes("waiting for network") && ++this.offlineNotices >= NOTICES_UNTIL_OFFLINE) {
      return [failure("offline", "Codex cannot reach its server.")];
    }
    return [{ type: "warning", text }];
  }

  private readTranscript(): HarnessEvent[] {
    const { permission } = this.context;
    return (this.transcript?.read() ?? []).flatMap((fact): HarnessEvent[] => {
      if ("windows" in fact) return [{ type: "subscription", ...fact, extraUsageUntil: null }];
      if ("tokens" in fact) {
        this.estimate.add(fact.model, fact.request);
        return this.count(fact.tokens);
      }
      // With no sandbox, the same words are the operating system's own.
      return permission === "unrestricted" ? [] : [denied(fact.deniedCall, permission)];
    });
  }

  /** The stream and the transcript both give totals, and either may be ahead. */
  private count(tokens: number): HarnessEvent[] {
    const { figures } = this.estimate;
    if (this.tokens !== null && tokens <= this.tokens && figures.usd === this.usd) return [];
    this.tokens = Math.max(tokens, this.tokens ?? 0);
    this.usd = figures.usd;
    return [{ type: "usage", tokens: this.tokens, ...figures }];
  }
}

function startEvents(started: Item, { workingTree }: Context): HarnessEvent[] {
  switch (started.type) {
    case "command_execution":
      return [step("run", withoutShell(started.command))];
    case "file_change":
      return started.changes.map(({ path }) => step("edit", shortPath(path, workingTree)));
    case "mcp_tool_call":
      return [step(started.server, mcpDetail(started.server, started.tool, started.arguments))];
    default:
      return [];
  }
}

function endEvents(ended: Item): HarnessEvent[] {
  switch (ended.type) {
    case "agent_message":
      return [{ type: "message", text: ended.text }];
    case "web_search":
      return [step("web", ended.query)];
    case "error":
      return [{ type: "warning", text: ended.message }];
    case "mcp_tool_call": {
      if (!ended.error) {
        return ended.server === "loopx" ? refusalIn(ended.result.content[0]?.text ?? "") : [];
      }
      const call = `${ended.server} ${ended.tool}`;
      return /approval/i.test(ended.error.message)
        ? [denied(call, "unrestricted")]
        : [{ type: "warning", text: `${call}: ${ended.error.message}` }];
    }
    default:
      return [];
  }
}

/** Codex shows `npm test` as `/bin/bash -c 'npm test'`. */
function withoutShell(command: string): string {
  const quoted = /^\S+ -l?c (.+)$/s.exec(command)?.[1];
  if (quoted === undefined) return command;
  return quoted.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"/gs,
    (_, literal?: string, escaped = "") => literal ?? escaped.replace(/\\(["$`\\])/g, "$1"),
  );
}
