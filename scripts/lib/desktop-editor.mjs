import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { cacheDir } from "./paths.mjs";

const vscodeVersion = "1.114.0";

/** Returns the application, and the `code` command that belongs to it. */
export async function downloadVSCode() {
  const electron = await import("@vscode/test-electron");
  const app = await electron.downloadAndUnzipVSCode({
    version: vscodeVersion,
    cachePath: join(cacheDir, "vscode"),
  });
  return { app, cli: electron.resolveCliPathFromVSCodeExecutablePath(app) };
}

/**
 * Runs a `code` or `cursor` command to its end.
 * @param {string} cli
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 */
export function runEditorCli(cli, args, env) {
  // On Windows these are batch files, which need a shell and so quoted arguments.
  const shell = process.platform === "win32";
  const quote = (/** @type {string} */ word) => (shell ? `"${word}"` : word);
  // Electron refuses to start as root with its sandbox on.
  const rootFlags = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  execFileSync(quote(cli), [...rootFlags, ...args].map(quote), { env, shell, stdio: "inherit" });
}
