import * as z from "zod/mini";
import { Estimate, tokensOf } from "../estimate";
import type { HarnessEvent } from "../events";
import type { RequestUsage } from "../prices";

const count = z.catch(z.number(), 0);

/** Agents differ on whether their input tokens include cache reads, but each counts them in the total. */
const withUsage = z.pipe(
  z.object({
    usage: z.object({
      totalTokens: z.number(),
      cachedReadTokens: count,
      cachedWriteTokens: count,
      outputTokens: count,
      thoughtTokens: count,
    }),
  }),
  z.transform(({ usage }): RequestUsage => {
    const { cachedReadTokens: cacheRead, cachedWriteTokens: cacheWrite } = usage;
    const uncached = usage.totalTokens - cacheRead - cacheWrite;
    const output = Math.min(uncached, usage.outputTokens + usage.thoughtTokens);
    return { input: uncached - output, cacheRead, cacheWrite, output };
  }),
);

/** Adds up what an agent says that it has used. Tokens are still a draft in the protocol. */
export class Usage {
  /** Set once the session is open, if LoopX or the agent has named its model. */
  model: string | null = null;
  private readonly ofRequests = { tokens: 0, estimate: new Estimate() };
  private readonly ofPrompts = { tokens: 0, estimate: new Estimate() };
  private ofEarlierPrompts = 0;
  private usd: number | null = null;

  /** Qwen Code gives each request's tokens in the `_meta` of a message. */
  addRequest(meta: unknown): HarnessEvent[] {
    const used = withUsage.safeParse(meta).data;
    if (!used) return [];
    this.ofRequests.tokens += tokensOf(used);
    this.ofRequests.estimate.add(this.model, used);
    return this.events();
  }

  /** The total should be the session's. One that has shrunk can only be this prompt's. */
  addPrompt(response: unknown): HarnessEvent[] {
    const used = withUsage.safeParse(response).data;
    if (!used) return [];
    const { ofPrompts } = this;
    if (this.ofEarlierPrompts + tokensOf(used) < ofPrompts.tokens)
      this.ofEarlierPrompts = ofPrompts.tokens;
    ofPrompts.tokens = this.ofEarlierPrompts + tokensOf(used);
    ofPrompts.estimate.add(this.model, used, this.ofEarlierPrompts);
    return this.events();
  }

  setCost({ amount, currency }: { amount: number; currency: string }): HarnessEvent[] {
    // Zero is what an agent reports for a model whose price it does not know.
    if (currency === "USD" && amount > 0) this.usd = amount;
    return this.events();
  }

  private events(): HarnessEvent[] {
    const { ofRequests, ofPrompts, usd } = this;
    const { tokens, estimate } = ofRequests.tokens < ofPrompts.tokens ? ofPrompts : ofRequests;
    return [{ type: "usage", tokens: tokens || null, ...(usd ? { usd } : estimate.figures) }];
  }
}
