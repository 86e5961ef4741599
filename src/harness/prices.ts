import { calcPrice } from "@pydantic/genai-prices";

// This file is a bundle of its own, since the table is large and only a turn needs it.

/** The tokens of a model request. No two of these overlap. */
export interface RequestUsage {
  readonly input: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  readonly output: number;
}

/** One request at a time, since a long one has its own rate. Null for a model that is not listed. */
export function priceOf(model: string, used: RequestUsage): number | null {
  const usage = {
    input_tokens: used.input + used.cacheRead + used.cacheWrite,
    cache_read_tokens: used.cacheRead,
    cache_write_tokens: used.cacheWrite,
    output_tokens: used.output,
  };
  try {
    // Some of Codex's models have names that do not show their vendor.
    const price = calcPrice(usage, model) ?? calcPrice(usage, model, { providerId: "openai" });
    return price?.total_price ?? null;
  } catch {
    // It refuses counts that do not add up.
    return null;
  }
}
