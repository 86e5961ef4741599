import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { anthropicApis } from "./model/anthropic";
import { geminiApi } from "./model/gemini";
import { openaiApi } from "./model/openai";
import {
  type Api,
  type Failure,
  replyUsage,
  type Step,
  usageLimitEnd,
  type WindowsUsed,
} from "./model/script";

export type { Step };

/** A scripted model on loopback that answers every harness. */
export interface Model {
  readonly url: string;
  /** Every model request so far, oldest first. A tool's result is in the request after its call. */
  readonly requests: readonly ModelRequest[];
  /** When a scripted usage limit ends, in epoch milliseconds: about an hour after the start. */
  readonly limitResetsAt: number;
  /** Replaces the steps that are left. Each request takes one; with none left, the turn ends. */
  script(steps: readonly Step[]): void;
  /** From now on, each reply tells of a subscription that is this far used. */
  subscribe(used: WindowsUsed): void;
  close(): Promise<void>;
}

interface ModelRequest {
  readonly harness: Api["harness"];
  /** The JSON text as sent. */
  readonly body: string;
}

/** What LoopX should count for each reply, in either harness. */
export const tokensPerReply = replyUsage.uncachedInput + replyUsage.cacheWrite + replyUsage.output;

export async function startModel(): Promise<Model> {
  const requests: ModelRequest[] = [];
  const failedSessions = new Map<string, Failure>();
  const limitResetsAt = usageLimitEnd(Date.now());
  let steps: Step[] = [];
  let replyCount = 0;
  let used: WindowsUsed | null = null;

  async function play(api: Api, session: string, response: ServerResponse): Promise<void> {
    const failure = failedSessions.get(session);
    if (failure) return api.fail(response, failure, limitResetsAt);
    const step = steps.shift() ?? { say: "The script has ended." };
    if ("hang" in step) return;
    const headers = used ? api.usageHeaders(used, limitResetsAt) : {};
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    if ("fail" in step) failedSessions.set(session, step.fail);
    else if ("wait" in step) await Promise.allSettled([step.wait]);
    else return api.reply(response, step, ++replyCount);
    // A harness that was stopped while waiting must not take the next turn's step.
    if (!response.destroyed) await play(api, session, response);
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url?.split("?")[0];
    const api = [...anthropicApis, openaiApi, geminiApi].find(
      (candidate) => candidate.path === path,
    );
    if (!api || request.method !== "POST") return void response.writeHead(404).end();
    const body = await text(request);
    requests.push({ harness: api.harness, body });
    if (api.offersTools(body)) await play(api, api.sessionOf(request.headers), response);
    else api.reply(response, { say: "OK" }, ++replyCount);
  }

  const server = createServer((request, response) => {
    answer(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    limitResetsAt,
    script(next) {
      steps = [...next];
    },
    subscribe(next) {
      used = next;
    },
    close() {
      const closed = new Promise<void>((resolve) => server.close(() => resolve()));
      server.closeAllConnections();
      return closed;
    },
  };
}
