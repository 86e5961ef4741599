import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, sep } from "node:path";
import { testDir } from "./paths.mjs";
import { fail } from "./run.mjs";

/** Runs these vitest projects, and returns the counts with each file's tests. */
export function runSuites({ suites, filters, withoutBrowser }) {
  const namesProject = filters.some((filter) => filter.startsWith("--project"));
  const projects = namesProject ? [] : suites.map((suite) => `--project=${suite}`);
  const env = { ...process.env, LOOPX_TEST_WITHOUT_BROWSER: withoutBrowser ? "1" : "" };
  const { ok, report } = runVitest([...projects, ...filters], env);
  const files = report.testResults.map((file) => ({
    path: relative(testDir, file.name),
    failed: file.status === "failed",
    tests: file.assertionResults,
  }));
  // A file that fails to load, or fails in a hook, has no failed test of its own.
  const broken = files.filter((file) => file.failed && !file.tests.some(hasStatus("failed")));
  return {
    ok,
    files,
    passed: report.numPassedTests,
    failed: report.numFailedTests + broken.length,
  };
}

/** Names the skipped tests and the suites that ran none, both of which vitest lets pass. */
export function findGaps(suites, files, suiteThatMaySkip) {
  const ran = hasStatus("passed", "failed");
  const skipped = files
    .filter((file) => !file.failed && file.path.split(sep)[0] !== suiteThatMaySkip)
    .flatMap(({ path, tests }) =>
      tests.filter((test) => !ran(test)).map((test) => `Skipped: ${path} > ${test.fullName}`),
    );
  const empty = suites
    .filter((suite) => !files.some((it) => it.path.startsWith(suite + sep) && it.tests.some(ran)))
    .map((suite) => `The ${suite} suite ran no test.`);
  return [...skipped, ...empty];
}

function runVitest(args, env) {
  const reportDir = mkdtempSync(join(tmpdir(), "loopx-report-"));
  process.once("exit", () => rmSync(reportDir, { recursive: true }));
  const reportPath = join(reportDir, "report.json");
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${reportPath}`];
  const { status } = spawnSync(
    process.execPath,
    ["node_modules/vitest/vitest.mjs", "run", ...reporters, ...args],
    { cwd: testDir, env, stdio: "inherit" },
  );
  if (!existsSync(reportPath)) fail("vitest ended without a report.");
  return { ok: status === 0, report: JSON.parse(readFileSync(reportPath, "utf8")) };
}

function hasStatus(...statuses) {
  return (test) => statuses.includes(test.status);
}
