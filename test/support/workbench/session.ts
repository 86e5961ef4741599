import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { findChromium } from "../../../scripts/lib/chromium.mjs";
import { startCodeServer } from "../../../scripts/lib/code-server.mjs";
import {
  codeServerCommand,
  currentVersion,
  isCodeServerInstalled,
  type oldestVersion,
} from "../../../scripts/lib/code-server-install.mjs";
import { vsixPath } from "../../../scripts/lib/paths.mjs";
import { provideExtension } from "./installed-extension";
import { keepMachineHarnessesOut } from "./isolation";

export interface EditorOptions {
  /** A folder, or a `.code-workspace` file. */
  folder: string;
  /** The editor's whole environment, with a scratch HOME. Nothing is inherited. */
  env: NodeJS.ProcessEnv;
  version?: typeof currentVersion | typeof oldestVersion;
  settings?: Record<string, unknown>;
  /** False opens folders in Restricted Mode. */
  trust?: boolean;
  vsix?: string;
}

const testSettings = {
  "security.workspace.trust.startupPrompt": "never",
  // These two put the terminal's text in the page, and keep echo prediction out of it.
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.localEchoEnabled": "off",
  "terminal.integrated.enablePersistentSessions": false,
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.reduceMotion": "on",
};

/** Starts a code-server and a browser with one blank page. */
export async function startSession(options: EditorOptions) {
  const { env, version = currentVersion, trust = true, vsix = vsixPath } = options;
  const executablePath = findChromium();
  if (!executablePath || !isCodeServerInstalled(version)) {
    throw new Error(`This test needs Chromium and code-server ${version}: run it with npm test.`);
  }
  keepMachineHarnessesOut(env);

  const profileDir = mkdtempSync(join(tmpdir(), "loopx-editor-"));
  const settings = { ...testSettings, ...options.settings };
  const editor = { command: codeServerCommand(version), profileDir, env, settings };
  await provideExtension(version, { ...editor, vsix });
  const server = await startCodeServer({ ...editor, trust });
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  // Playwright closes the browser when the run is interrupted; the server must not outlive it.
  browser.once("disconnected", server.stop);
  const close = async () => {
    await server.stop();
    await browser.close();
    rmSync(profileDir, { recursive: true, force: true, maxRetries: 5 });
  };
  return { page: await newOfflinePage(browser), origin: server.origin, profileDir, close };
}

async function newOfflinePage(browser: Browser) {
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await context.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  return context.newPage();
}
