import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { vi } from "vitest";
import { workbenchUrl } from "../../scripts/lib/code-server.mjs";
import { downloadVSCode, runEditorCli } from "../../scripts/lib/desktop-editor.mjs";
import { createProfile, extensionsDir } from "../../scripts/lib/editor-profile.mjs";
import { testDir, vsixPath } from "../../scripts/lib/paths.mjs";
import type { SuiteResults } from "./extension-host-main";
import { keepMachineHarnessesOut } from "./workbench/isolation";
import { type EditorOptions, startSession } from "./workbench/session";

interface SuiteOptions extends Omit<EditorOptions, "trust"> {
  /** The absolute path of a mocha file, which may import `vscode`. */
  suite: string;
}

const suiteTimeoutMs = 180_000;

/** Runs a mocha file next to the packaged extension. It throws if a test is skipped or none ran. */
export async function runExtensionHostSuite(options: SuiteOptions): Promise<SuiteResults> {
  const dir = mkdtempSync(join(tmpdir(), "loopx-host-"));
  const bundlePath = join(dir, "suite.cjs");
  const resultsPath = join(dir, "results.json");
  try {
    await bundleSuite(options.suite, bundlePath, resultsPath);
    if (process.env.LOOPX_TEST_WITHOUT_BROWSER) await runOnDesktop(options, bundlePath, dir);
    else await runInCodeServer(options, bundlePath);
    return requireComplete(JSON.parse(readFileSync(resultsPath, "utf8")));
  } finally {
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function bundleSuite(suite: string, outfile: string, resultsPath: string) {
  const contents = `
    import { runMocha } from "./extension-host-main";
    export const run = () =>
      runMocha(() => import(${JSON.stringify(suite)}), ${JSON.stringify(resultsPath)});`;
  await build({
    stdin: { contents, resolveDir: join(testDir, "support") },
    outfile,
    bundle: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
    logLevel: "error",
  });
}

async function runInCodeServer(options: SuiteOptions, bundlePath: string) {
  const { page, origin, profileDir, close } = await startSession(options);
  try {
    let exitCode: number | undefined;
    await page.exposeFunction("codeAutomationExit", (code: number) => {
      exitCode = code;
    });
    const url = workbenchUrl(origin, options.folder);
    const payload = [
      ["extensionDevelopmentPath", `vscode-remote://${url.host}${installedExtension(profileDir)}`],
      ["extensionTestsPath", `vscode-remote://${url.host}${bundlePath}`],
    ];
    url.searchParams.set("payload", JSON.stringify(payload));
    await page.goto(url.href);
    await vi.waitUntil(() => exitCode !== undefined, { timeout: suiteTimeoutMs });
    if (exitCode !== 0) throw new Error("The extension host could not run the suite.");
  } finally {
    await close();
  }
}

/** Does not use test-electron's `runTests`, which passes this process's environment on. */
async function runOnDesktop(options: SuiteOptions, bundlePath: string, profileDir: string) {
  keepMachineHarnessesOut(options.env);
  const { DISPLAY, XAUTHORITY } = process.env;
  const env = { ...options.env, DISPLAY, XAUTHORITY };
  const { app, cli } = await downloadVSCode();
  const profile = createProfile(profileDir, options.settings);
  runEditorCli(cli, [...profile, "--install-extension", options.vsix ?? vsixPath], env);
  const args = [
    options.folder,
    ...profile,
    ...["--no-sandbox", "--disable-workspace-trust", "--use-inmemory-secretstorage"],
    `--extensionDevelopmentPath=${installedExtension(profileDir)}`,
    `--extensionTestsPath=${bundlePath}`,
  ];
  await promisify(execFile)(app, args, { env, timeout: suiteTimeoutMs });
}

function installedExtension(profileDir: string) {
  const dir = extensionsDir(profileDir);
  const name = readdirSync(dir).find((entry) => entry.startsWith("loopx.loopx-"));
  if (!name) throw new Error("The VSIX did not install loopx.loopx.");
  return join(dir, name);
}

function requireComplete(results: SuiteResults) {
  if (results.skipped.length > 0) throw new Error(`Skipped: ${results.skipped.join(", ")}`);
  if (results.passed.length + results.failed.length === 0) throw new Error("No test ran.");
  return results;
}
