import { createRequire } from "node:module";
import type { Cost } from "../kernel/model";
import { bundled } from "../machine/bundle";
import type { RequestUsage } from "./prices";

const priceOf: typeof import("./prices").priceOf = (model, usage) =>
  createRequire(__filename)(bundled("prices.js")).priceOf(model, usage);

/** The tokens that count against a quota. */
export function tokensOf({ input, cacheWrite, output }: RequestUsage): number {
  return input + cacheWrite + output;
}

/** The dollars of a turn, from the price table until its harness reports them. */
export class Estimate {
  /** Of each request since the last report. Null where the model is not known or not listed. */
  private readonly prices = new Map<string | number, number | null>();
  private reported: number | null = null;

  /** A request that is given again under the same `id` replaces its earlier figures. */
  add(
    model: string | null | undefined,
    usage: RequestUsage | undefined,
    id: string | number = this.prices.size,
  ): void {
    this.prices.set(id, model && usage ? priceOf(model, usage) : null);
  }

  /** Takes the harness's own total, which covers every request so far. */
  report(usd: number): void {
    this.reported = usd;
    this.prices.clear();
  }

  get figures(): Pick<Cost, "usd" | "estimated"> {
    const prices = [...this.prices.values()];
    if (prices.length === 0 || prices.includes(null)) return { usd: this.reported };
    const usd = prices.reduce((sum: number, price) => sum + (price ?? 0), this.reported ?? 0);
    return { usd, estimated: true };
  }
}
