import { writeFileSync } from "node:fs";
import Mocha from "mocha";

export interface SuiteResults {
  passed: string[];
  failed: { title: string; error: string }[];
  skipped: string[];
}

/** Runs inside the extension host. Its console is not ours, so the results go to a file. */
export async function runMocha(loadSuite: () => Promise<unknown>, resultsPath: string) {
  const results: SuiteResults = { passed: [], failed: [], skipped: [] };
  const recordFailure = (title: string, error: unknown) =>
    results.failed.push({ title, error: (error instanceof Error && error.stack) || String(error) });

  const mocha = new Mocha({ timeout: 60_000, forbidOnly: true });
  // Sets up `describe` and `it`, as mocha does before it loads a file itself.
  mocha.suite.emit("pre-require", globalThis, "suite", mocha);
  try {
    await loadSuite();
    await new Promise((resolve) => {
      mocha
        .run(resolve)
        .on("pass", (test) => results.passed.push(test.fullTitle()))
        .on("pending", (test) => results.skipped.push(test.fullTitle()))
        .on("fail", (test, error) => recordFailure(test.fullTitle(), error));
    });
  } catch (error) {
    recordFailure("loading the suite", error);
  }
  writeFileSync(resultsPath, JSON.stringify(results));
}
