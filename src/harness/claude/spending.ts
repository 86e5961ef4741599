import { Estimate, tokensOf } from "../estimate";
import type { HarnessEvent } from "../events";
import type { RequestUsage } from "../prices";

interface Reply {
  readonly id: string;
  readonly model?: string | null;
  readonly usage?: RequestUsage | null;
}

/** Adds up the model's replies as they come, since Claude Code gives its totals only at the end. */
export class Spending {
  private readonly replies = new Map<string, Reply>();
  private readonly estimate = new Estimate();
  private tokens = 0;

  /** A reply's usage is repeated with each of its blocks, and grows until it ends. */
  add({ id, model, usage: given }: Reply): HarnessEvent[] {
    const known = this.replies.get(id);
    const most = (key: keyof RequestUsage): number =>
      Math.max(given?.[key] ?? 0, known?.usage?.[key] ?? 0);
    const usage = {
      input: most("input"),
      cacheRead: most("cacheRead"),
      cacheWrite: most("cacheWrite"),
      output: most("output"),
    };
    const reply = { id, model: model ?? known?.model, usage };
    this.replies.set(id, reply);
    const growth = tokensOf(usage) - (known?.usage ? tokensOf(known.usage) : 0);
    if (growth === 0) return [];
    this.tokens += growth;
    this.estimate.add(reply.model, usage, id);
    return [this.event()];
  }

  report(tokens: number, usd: number): HarnessEvent {
    this.tokens = tokens;
    this.estimate.report(usd);
    return this.event();
  }

  private event(): HarnessEvent {
    return { type: "usage", tokens: this.tokens, ...this.estimate.figures };
  }
}
