import * as z from "zod/mini";
import type { RequestUsage } from "../prices";

const optionalText = z.nullish(z.string());
const count = z.catch(z.number(), 0);

export const usage = z.pipe(
  z.object({
    input_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
    output_tokens: count,
  }),
  z.transform(
    (used): RequestUsage => ({
      input: used.input_tokens,
      cacheRead: used.cache_read_input_tokens,
      cacheWrite: used.cache_creation_input_tokens,
      output: used.output_tokens,
    }),
  ),
);

const block = z.object({
  type: z.string(),
  text: optionalText,
  id: optionalText,
  name: optionalText,
  input: z.nullish(z.record(z.string(), z.unknown())),
  tool_use_id: optionalText,
  is_error: z.nullish(z.boolean()),
  content: z.optional(z.unknown()),
});

/** `utilization` is 1 at the limit, and `resetsAt` is in seconds. */
const usageWindow = z.catch(
  z.optional(z.object({ utilization: z.number(), resetsAt: z.number() })),
  undefined,
);

const system = z.discriminatedUnion("subtype", [
  z.object({
    type: z.literal("system"),
    subtype: z.literal("init"),
    mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })),
  }),
  z.object({
    type: z.literal("system"),
    subtype: z.literal("api_retry"),
    attempt: z.number(),
    error_status: z.nullable(z.number()),
  }),
  z.object({
    type: z.literal("system"),
    subtype: z.literal("permission_denied"),
    tool_use_id: z.string(),
  }),
]);

/** The parts of Claude Code's `stream-json` output that LoopX reads. */
export const claudeLine = z.discriminatedUnion("type", [
  system,
  z.object({
    type: z.literal("assistant"),
    message: z.object({
      id: z.string(),
      model: optionalText,
      content: z.array(block),
      usage: z.nullish(usage),
    }),
    /** Set when Claude Code wrote the message itself, to report a failed request. */
    error: optionalText,
  }),
  z.object({ type: z.literal("user"), message: z.object({ content: z.array(block) }) }),
  z.object({
    type: z.literal("stream_event"),
    api_message_id: z.string(),
    event: z.object({ type: z.literal("message_delta"), usage }),
  }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({
      status: z.string(),
      resetsAt: z.nullish(z.number()),
      isUsingOverage: z.nullish(z.boolean()),
      unifiedWindows: z.catch(z.object({ five_hour: usageWindow, seven_day: usageWindow }), {}),
    }),
  }),
  z.object({
    type: z.literal("result"),
    subtype: z.string(),
    is_error: z.boolean(),
    result: optionalText,
    api_error: optionalText,
    api_error_status: z.nullish(z.number()),
    errors: z.nullish(z.array(z.string())),
    total_cost_usd: z.number(),
    modelUsage: z.record(
      z.string(),
      z.object({ inputTokens: count, cacheCreationInputTokens: count, outputTokens: count }),
    ),
    permission_denials: z.array(z.object({ tool_use_id: z.string() })),
  }),
]);

export type ClaudeLine<Type extends z.infer<typeof claudeLine>["type"]> = Extract<
  z.infer<typeof claudeLine>,
  { type: Type }
>;
export type Block = z.infer<typeof block>;
