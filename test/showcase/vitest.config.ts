import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

// These drive the same workbench as the editor suite, but make pictures and figures, not verdicts.
export default defineConfig({
  test: {
    root: fileURLToPath(new URL(".", import.meta.url)),
    include: ["*.run.ts"],
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000 } },
    fileParallelism: false,
  },
});
