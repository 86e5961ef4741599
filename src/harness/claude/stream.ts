import { parseJson } from "../../machine/json";
import { apiFailure } from "../api-failure";
import { denied, type FailureCause, failure, type HarnessEvent, type Obstacle } from "../events";
import type { LaunchRequest } from "../request";
import { mcpDetail, refusalIn, shortPath, step } from "../steps";
import { type Block, type ClaudeLine, claudeLine } from "./lines";
import { Spending } from "./spending";
import { subscriptionIn } from "./subscription";

/** Claude Code retries for minutes. These counts are reached after about 15 and 2 seconds. */
const RETRIES_UNTIL_OFFLINE = 6;
const RETRIES_UNTIL_LOGGED_OUT = 3;

const CAUSES = new Map<string, FailureCause>([
  ["authentication_failed", "logged_out"],
  ["rate_limit", "usage_limit"],
  ["billing_error", "usage_limit"],
  ["connection_failed", "offline"],
]);

/** For each tool, the name of its step and the input that says most about a call. */
const STEPS = new Map<string, readonly [tool: string, input: string]>([
  ["Bash", ["run", "command"]],
  ["Read", ["read", "file_path"]],
  ["Edit", ["edit", "file_path"]],
  ["Write", ["edit", "file_path"]],
  ["NotebookEdit", ["edit", "notebook_path"]],
  ["Glob", ["search", "pattern"]],
  ["Grep", ["search", "pattern"]],
  ["WebSearch", ["web", "query"]],
  ["WebFetch", ["web", "url"]],
  ["Task", ["agent", "description"]],
  ["Agent", ["agent", "description"]],
  ["Skill", ["skill", "skill"]],
]);

const ONLY_LOOKS = ["read", "search", "web"];
const IN_BACKGROUND = /\b(in|to) (the )?background\b/i;

interface Call {
  readonly tool: string;
  readonly detail: string;
  /** Null for a tool that LoopX's settings say nothing about. */
  readonly obstacle: Obstacle | null;
}

type Context = Pick<LaunchRequest, "workingTree" | "permission" | "webTools" | "userMcp">;

/** Turns one run's `stream-json` lines into events. */
export class ClaudeStream {
  private readonly calls = new Map<string, Call>();
  private readonly spending = new Spending();
  /** The calls that may change files and have not ended. */
  private readonly running = new Set<string>();
  private apiError: string | null = null;
  private resetsAt: number | null = null;
  private hasStarted = false;

  constructor(private readonly context: Context) {}

  read(text: string): HarnessEvent[] {
    const line = parseJson(claudeLine, text);
    switch (line?.type) {
      case "system":
        return this.readSystem(line);
      case "assistant":
        return this.readAssistant(line);
      case "user":
        return line.message.content.flatMap((block) => this.readToolResult(block));
      case "stream_event":
        return this.spending.add({ id: line.api_message_id, usage: line.event.usage });
      case "rate_limit_event": {
        const { status, resetsAt } = line.rate_limit_info;
        this.resetsAt = status === "rejected" && resetsAt ? resetsAt * 1000 : null;
        return subscriptionIn(line.rate_limit_info);
      }
      case "result":
        return this.readResult(line);
      default:
        return [];
    }
  }

  get isActing(): boolean {
    return this.running.size > 0;
  }

  finish(): HarnessEvent[] {
    if (this.hasStarted) return [];
    return [failure("error", "Claude Code exited before the turn began. Its output says why.")];
  }

  private readSystem(line: ClaudeLine<"system">): HarnessEvent[] {
    if (line.subtype === "permission_denied") return this.deny(line.tool_use_id);
    if (line.subtype === "api_retry") return this.readRetry(line.attempt, line.error_status);
    this.hasStarted = true;
    const status = line.mcp_servers.find(({ name }) => name === "loopx")?.status ?? "missing";
    if (status === "connected") return [];
    return [failure("error", `Claude Code could not start LoopX's MCP server (${status}).`)];
  }

  private readRetry(attempt: number, status: number | null): HarnessEvent[] {
    if (status === null && attempt >= RETRIES_UNTIL_OFFLINE) {
      return [failure("offline", "Claude Code cannot reach its server.")];
    }
    if (status === 401 && attempt >= RETRIES_UNTIL_LOGGED_OUT) {
      return [failure("logged_out", "Claude Code's login was rejected (HTTP 401).")];
    }
    const reason = status === null ? "no connection" : `HTTP ${status}`;
    return [{ type: "warning", text: `Retrying a model request (${reason}).` }];
  }

  private readAssistant({ message, error }: ClaudeLine<"assistant">): HarnessEvent[] {
    this.apiError = error ?? null;
    if (error) return [];
    const events = message.content.flatMap((block): HarnessEvent[] => {
      if (block.type === "text" && block.text) return [{ type: "message", text: block.text }];
      if (block.type !== "tool_use" || !block.id || !block.name) return [];
      const call = describeCall(block.name, block.input ?? {}, this.context);
      this.calls.set(block.id, call);
      if (!ONLY_LOOKS.includes(call.tool)) this.running.add(block.id);
      return [step(call.tool, call.detail)];
    });
    return [...events, ...this.spending.add(message)];
  }

  /** A call to a tool that LoopX withheld is an error to Claude Code, not a denial. */
  private readToolResult({ tool_use_id: id, is_error, content }: Block): HarnessEvent[] {
    // A command is moved to the background if the agent asks for that, or if it takes too long.
    if (id && !IN_BACKGROUND.test(JSON.stringify(content ?? ""))) this.running.delete(id);
    if (!id || !is_error || typeof content !== "string") return [];
    const call = this.calls.get(id);
    if (call?.tool === "loopx") return refusalIn(content);
    // The sandbox refuses as the operating system, so its refusal is known only by the wording.
    const isConfined = call?.tool === "run" && this.context.permission === "standard";
    if (isConfined && /read-only file system|operation not permitted/i.test(content))
      return [denied(`${call.tool} ${call.detail}`, "standard")];
    if (!call?.obstacle) return [];
    return content.startsWith("<tool_use_error>Error: No such tool available") ? this.deny(id) : [];
  }

  private readResult(line: ClaudeLine<"result">): HarnessEvent[] {
    // Unlike `usage`, these two are cumulative when a background command causes a second result.
    const perModel = Object.values(line.modelUsage);
    const tokens = sum(
      perModel.flatMap((used) => [
        used.inputTokens,
        used.cacheCreationInputTokens,
        used.outputTokens,
      ]),
    );
    const events: HarnessEvent[] = [
      ...line.permission_denials.flatMap((denial) => this.deny(denial.tool_use_id)),
      this.spending.report(tokens, line.total_cost_usd),
    ];
    if (!line.is_error) return events;
    const text = line.result || line.errors?.join(" ") || line.subtype;
    const cause = this.causeOf(line, text);
    return [...events, failure(cause, text, cause === "usage_limit" ? this.resetsAt : null)];
  }

  private causeOf(line: ClaudeLine<"result">, text: string): FailureCause {
    if (line.subtype === "error_max_budget_usd") return "ceiling";
    const named = CAUSES.get(line.api_error ?? "") ?? CAUSES.get(this.apiError ?? "");
    if (named || !line.api_error_status) return named ?? "error";
    // An overload or a spend cap has no code of its own.
    const { cause } = apiFailure(text, line.api_error_status);
    return cause === "overloaded" || cause === "usage_limit" ? cause : "error";
  }

  /** Reports a call once, though the result lists every denial again. */
  private deny(callId: string): HarnessEvent[] {
    const call = this.calls.get(callId);
    if (!call) return [];
    this.calls.delete(callId);
    return [denied(`${call.tool} ${call.detail}`, call.obstacle ?? "unrestricted")];
  }
}

function describeCall(name: string, input: Record<string, unknown>, context: Context): Call {
  const [, server, mcpTool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
  if (server && mcpTool) {
    const isWithheld = server !== "loopx" && !context.userMcp;
    const detail = mcpDetail(server, mcpTool, input);
    return { tool: server, detail, obstacle: isWithheld ? "user_mcp" : null };
  }
  const [tool, key] = STEPS.get(name) ?? [name, "description"];
  const value = input[key];
  const text = typeof value === "string" ? value : "";
  const detail = key.endsWith("_path") ? shortPath(text, context.workingTree) : text;
  if (tool === "web") return { tool, detail, obstacle: context.webTools ? null : "web_tools" };
  const isLimited = tool === "edit" || (tool === "run" && context.permission === "read-only");
  return { tool, detail, obstacle: isLimited ? context.permission : null };
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
