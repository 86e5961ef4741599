import { ensureChromium } from "./lib/chromium.mjs";
import { currentVersion, ensureCodeServer, oldestVersion } from "./lib/code-server-install.mjs";
import { ensureBuildTools, ensureTestTools } from "./lib/dependencies.mjs";
import { ensureGh } from "./lib/gh-install.mjs";
import { runNode } from "./lib/run.mjs";
import { findGaps, runSuites } from "./lib/suites.mjs";

const fast = process.argv.includes("--fast");
const filters = process.argv.slice(2).filter((arg) => arg !== "--fast");
const suites = fast ? ["unit", "cli"] : ["unit", "cli", "harness", "editor"];

ensureBuildTools();
ensureTestTools();
runNode("node_modules/@biomejs/biome/bin/biome", ["ci", "--error-on-warnings"]);
runNode("node_modules/typescript/bin/tsc");
runNode("node_modules/typescript/bin/tsc", ["-p", "webview"]);
runNode(fast ? "scripts/build.mjs" : "scripts/package.mjs");

const browserObstacle = fast ? undefined : installBrowserTools();
const withoutGh = !ensureGh();
const leftOut = withoutGh ? ["--exclude=**/gh-*.test.ts"] : [];
const outcome = runSuites({
  suites,
  filters: [...filters, ...leftOut],
  withoutBrowser: browserObstacle !== undefined,
});
// A filter leaves tests out on purpose.
const gaps = filters.length > 0 ? [] : findGaps(suites, outcome.files);

for (const gap of gaps) console.error(gap);
if (browserObstacle) console.error(`The browser suites were not run: ${browserObstacle}.`);
if (withoutGh) console.error("The tests with gh were not run: installing it needs micromamba.");
const complete = gaps.length === 0 && !((browserObstacle || withoutGh) && process.env.CI);
console.log(`${outcome.passed} passed, ${outcome.failed} failed`);
process.exitCode = outcome.ok && complete ? 0 : 1;

/** Returns why the browser suites cannot run here, if they cannot. */
function installBrowserTools() {
  if (!ensureCodeServer(currentVersion) || !ensureCodeServer(oldestVersion)) {
    return "installing code-server needs micromamba on PATH, on Linux or macOS";
  }
  if (!ensureChromium()) return "Chromium is not on PATH, and CHROMIUM_PATH is not set";
  return undefined;
}
