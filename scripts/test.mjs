import { lintWorkflows } from "./lib/actionlint.mjs";
import { ensureChromium } from "./lib/chromium.mjs";
import { currentVersion, ensureCodeServer, oldestVersion } from "./lib/code-server-install.mjs";
import { ensureBuildTools, ensureTestTools } from "./lib/dependencies.mjs";
import { ensureFirstRelease } from "./lib/first-release.mjs";
import { ensureGh } from "./lib/gh-install.mjs";
import { ensureGitLfs } from "./lib/git-lfs-install.mjs";
import { hasScript, nodeForPi } from "./lib/harness-needs.mjs";
import { ensureNtfy } from "./lib/ntfy-install.mjs";
import { ensurePostgres } from "./lib/postgres-install.mjs";
import { runNode } from "./lib/run.mjs";
import { ensureSandbox } from "./lib/sandbox-install.mjs";
import { findGaps, runSuites } from "./lib/suites.mjs";
import { ensureTestRunners } from "./lib/test-runners.mjs";
import { runWindowsSuite } from "./lib/windows-suite.mjs";

const fast = process.argv.includes("--fast");
const filters = process.argv.slice(2).filter((arg) => arg !== "--fast");

ensureBuildTools();
ensureTestTools();
runNode("node_modules/@biomejs/biome/bin/biome", ["ci", "--error-on-warnings"]);
runNode("scripts/check-layers.mjs");
runNode("node_modules/typescript/bin/tsc");
runNode("node_modules/typescript/bin/tsc", ["-p", "webview"]);
const isLinted = fast || lintWorkflows();
runNode(fast ? "scripts/build.mjs" : "scripts/package.mjs");

const browserObstacle = fast ? undefined : installBrowserTools();
/** Programs that the tests install, each with the test files that need it. */
const PROGRAMS = [
  ["gh", ensureGh, "**/gh-*.test.ts"],
  ["ntfy", ensureNtfy, "**/phone.test.ts"],
  ["PostgreSQL", ensurePostgres, "**/team/*", "**/team.test.ts"],
  ["Git LFS", ensureGitLfs, "**/team/lfs.test.ts"],
  ["bubblewrap", () => fast || ensureSandbox(), "**/sandbox.test.ts"],
];
const missing = PROGRAMS.filter(([, ensure]) => !ensure());
const testsUpgrade = !fast && ensureFirstRelease();
// No fault, even in CI: a shallow clone or a download has no history to build it from.
if (!fast && !testsUpgrade)
  console.error("The upgrade is not tested: this copy's history lacks the first release.");
const leftOut = [
  ...missing.flatMap(([, , ...files]) => files),
  ...(testsUpgrade ? [] : ["**/upgrade.test.ts"]),
].map((files) => `--exclude=${files}`);
// The tests that need these skip themselves.
const lacks = [
  !fast && !nodeForPi() && "The tests with Pi were not run: it needs Node 22, or micromamba.",
  !fast && !hasScript() && "The tests in a terminal were not run: they need util-linux's `script`.",
].filter(Boolean);
const canProve = fast || ensureTestRunners();
const slowSuites = [...(canProve ? ["proof"] : []), "harness", "editor"];
const suites = ["unit", "cli", ...(fast ? [] : slowSuites)];
const outcome = runSuites({
  suites,
  filters: [...filters, ...leftOut],
  withoutBrowser: browserObstacle !== undefined,
});
// A filter leaves tests out on purpose.
const gaps =
  filters.length > 0 ? [] : findGaps(suites, outcome.files, lacks.length > 0 ? "harness" : null);
// After the others, since wine is slow on a busy machine.
const windows =
  fast || filters.length > 0 ? { ok: true, passed: 0, failed: 0 } : await runWindowsSuite();
const notRun = [
  windows.obstacle && `The Windows tests were not run: ${windows.obstacle}.`,
  browserObstacle && `The browser suites were not run: ${browserObstacle}.`,
  !canProve &&
    "The proof suite was not run: it needs make and a C compiler, and pytest and cargo or else micromamba.",
  !isLinted && "The workflows were not linted: installing actionlint needs micromamba.",
  ...missing.map(
    ([name]) => `The tests with ${name} were not run: installing it needs micromamba.`,
  ),
  ...lacks,
].filter(Boolean);

for (const gap of [...gaps, ...notRun]) console.error(gap);
const complete = gaps.length === 0 && !(notRun.length > 0 && process.env.CI);
console.log(`${outcome.passed + windows.passed} passed, ${outcome.failed + windows.failed} failed`);
process.exitCode = outcome.ok && windows.ok && complete ? 0 : 1;

/** Returns why the browser suites cannot run here, if they cannot. */
function installBrowserTools() {
  if (!ensureCodeServer(currentVersion) || !ensureCodeServer(oldestVersion)) {
    return "installing code-server needs micromamba on PATH, on Linux or macOS";
  }
  if (!ensureChromium()) return "Chromium is not on PATH, and CHROMIUM_PATH is not set";
  return undefined;
}
