import { defineConfig } from "vitest/config";

const suite = (name: string, timeoutMs: number) => ({
  test: {
    name,
    include: [`${name}/**/*.test.ts`],
    testTimeout: timeoutMs,
    hookTimeout: timeoutMs,
    expect: { requireAssertions: true, poll: { timeout: timeoutMs / 2 } },
  },
});

export default defineConfig({
  test: {
    allowOnly: false,
    projects: [
      suite("unit", 60_000),
      suite("cli", 60_000),
      suite("harness", 120_000),
      suite("editor", 240_000),
    ],
  },
});
