import {
  type ClientContext,
  client,
  ndJsonStream,
  PROTOCOL_VERSION,
  type PromptResponse,
  RequestError,
} from "@agentclientprotocol/sdk";
import { MINUTE_MS } from "../../kernel/duration";
import { apiFailure } from "../api-failure";
import type { Channel, Launch } from "../driver";
import { type Failure, failure, type Obstacle } from "../events";
import type { LaunchRequest } from "../request";
import { type GivenByFlags, Incompatible, openSession } from "./session";
import { NO_ANSWER, Updates } from "./updates";

// The entry of a bundle of its own, since only these turns need the protocol's SDK.

/** Where an agent departs from the protocol. */
export interface Dialect {
  readonly givenByFlags?: GivenByFlags;
  /** For an agent that reports a failed request as prose, and then ends its turn as usual. */
  readonly failurePrefix?: string;
}

/** Many agents take a denial for the user's wish to stop. They are told to go on, this many times. */
const MAX_REMINDERS = 8;
/** A code that sets the terminal's title or colour ends in no newline, so it may come first. */
const MESSAGE = /^(?:\p{Cc}[^{]*)?(?=.*"jsonrpc")(\{.*)/su;
const AUTH_REQUIRED = -32000;
/** Long enough for `npx` to download an agent. */
const FIRST_ANSWER_MS = 2 * MINUTE_MS;
const NO_SERVER = failure(
  "incompatible",
  "The agent gave no answer in the Agent Client Protocol. Check that its command starts an ACP server.",
);

const RULES: Partial<Record<Obstacle, string>> = {
  "read-only": "This turn may read files, but not edit them or run commands.",
  standard: "This turn may edit files only in its working tree.",
  web_tools: "This turn may not use web tools.",
  user_mcp: "This turn may use no MCP server but loopx.",
};

/** One turn as a client of the Agent Client Protocol. */
export function acpClient(
  request: LaunchRequest,
  dialect: Dialect,
): Pick<Launch, "converse" | "read" | "finish"> {
  const incoming = new TransformStream<Uint8Array, Uint8Array>();
  const lines = incoming.writable.getWriter();
  let updates: Updates | undefined;
  let hasAnswered = false;
  let isOver = false;
  let silence: NodeJS.Timeout | undefined;
  return {
    async converse(channel) {
      const heard = new Updates(request, channel.report);
      updates = heard;
      const outgoing = new WritableStream<Uint8Array>({
        write: (bytes) => void channel.stdin.write(bytes),
      });
      silence = setTimeout(() => channel.report([NO_SERVER]), FIRST_ANSWER_MS).unref();
      const problem = await client({ name: "loopx" })
        .onNotification("session/update", ({ params }) => heard.read(params.update))
        .onRequest("session/request_permission", ({ params }) =>
          channel.signal.aborted ? NO_ANSWER : heard.answer(params),
        )
        .connectWith(ndJsonStream(outgoing, incoming.readable), (agent) =>
          doTurn(agent, request, dialect, channel, heard),
        )
        .catch(failureOf);
      isOver = true;
      heard.flush();
      if (problem && !channel.signal.aborted) channel.report([problem]);
    },
    read(line) {
      const message = MESSAGE.exec(line)?.[1];
      // The SDK would answer a banner or a log line as a malformed request.
      if (!message) return [{ type: "stderr", text: line }];
      hasAnswered = true;
      clearTimeout(silence);
      lines.write(Buffer.from(`${message}\n`)).catch(() => {});
      return [];
    },
    finish({ exitCode }) {
      clearTimeout(silence);
      updates?.flush();
      if (isOver) return [];
      if (!hasAnswered) return [NO_SERVER];
      // Any other exit is reported as every harness's is, with its code and last error.
      return exitCode === 0 ? [failure("error", "The agent exited before its turn was over.")] : [];
    },
  };
}

async function doTurn(
  agent: ClientContext,
  request: LaunchRequest,
  { givenByFlags = {}, failurePrefix }: Dialect,
  { report, signal }: Channel,
  updates: Updates,
): Promise<Failure | null> {
  const { protocolVersion, agentInfo } = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    throw new Incompatible(
      `The agent speaks version ${protocolVersion} of the Agent Client Protocol, and LoopX version ${PROTOCOL_VERSION}. Update LoopX, or install an earlier release of the agent.`,
    );
  }
  const { sessionId, model } = await openSession(agent, request, givenByFlags, report);
  updates.usage.model = model;
  signal.addEventListener("abort", () => {
    agent.notify("session/cancel", { sessionId }).catch(() => {});
  });
  let text = request.packet;
  for (let reminders = 0; reminders <= MAX_REMINDERS && !signal.aborted; reminders += 1) {
    const prompt = [{ type: "text" as const, text }];
    const response: PromptResponse = await agent.request("session/prompt", { sessionId, prompt });
    // OpenCode gives only its last request's tokens, and unknown is better than too few.
    if (agentInfo?.name !== "OpenCode") report(updates.usage.addPrompt(response));
    const { lastChunk, lastDenial } = updates;
    if (failurePrefix && lastChunk.startsWith(failurePrefix)) return apiFailure(lastChunk);
    if (response.stopReason === "refusal") return failure("error", "The model refused the task.");
    if (/^max_/.test(response.stopReason))
      report([
        { type: "warning", text: `It stopped at a limit of its own (${response.stopReason}).` },
      ]);
    if (!lastDenial) break;
    updates.lastDenial = null;
    text = `LoopX denied \`${lastDenial.call}\`. ${RULES[lastDenial.obstacle]} Go on without it, write back if you have not, and end your turn.`;
  }
  return null;
}

function failureOf(error: unknown): Failure {
  if (error instanceof Incompatible) return failure("incompatible", error.message);
  if (!(error instanceof RequestError)) return failure("error", String(error));
  const { code, message, data } = error;
  if (code === AUTH_REQUIRED) return failure("logged_out", message);
  // Some agents give the provider's HTTP status as the code, and others its words as the data.
  const details = typeof data === "object" ? Object.values(data ?? {}) : [data];
  const words = [message, ...details.filter((each) => typeof each === "string")].join(": ");
  return apiFailure(words, code > 0 ? code : undefined);
}
