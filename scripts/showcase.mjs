import { ensureChromium } from "./lib/chromium.mjs";
import { currentVersion, ensureCodeServer } from "./lib/code-server-install.mjs";
import { ensureTestTools } from "./lib/dependencies.mjs";
import { testDir } from "./lib/paths.mjs";
import { fail, run, runNode } from "./lib/run.mjs";

// Runs one file of test/showcase/: the screenshots, or the board's benchmark.

ensureTestTools();
runNode("scripts/package.mjs");
if (!ensureCodeServer(currentVersion) || !ensureChromium()) {
  fail("This needs micromamba and Chromium on PATH, on Linux or macOS.");
}
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "showcase/vitest.config.ts"];
run(process.execPath, [...vitest, ...process.argv.slice(2)], { cwd: testDir });
