import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { workbenchUrl } from "../../scripts/lib/code-server.mjs";
import { cacheDir } from "../../scripts/lib/paths.mjs";
import { quickInput } from "./workbench/quick-input";
import { type EditorOptions, startSession } from "./workbench/session";
import { views } from "./workbench/views";

export type Workbench = Awaited<ReturnType<typeof openWorkbench>>;

/** Opens a folder in a real code-server with the packaged VSIX. It is slow, so share it in a file. */
export async function openWorkbench(options: EditorOptions) {
  const { page, origin, close } = await startSession(options);
  const open = (folder: string) => load(page, workbenchUrl(origin, folder));
  try {
    await open(options.folder);
  } catch (error) {
    await close();
    throw error;
  }
  return {
    page,
    ...quickInput(page),
    ...views(page),
    /** Loads another folder or `.code-workspace` file, with a new extension host. */
    open,
    /** Writes `.cache/screenshots/<name>.png`, and returns its path. */
    screenshot: (name: string) => screenshot(page, name),
    close,
  };
}

async function load(page: Page, url: URL) {
  await page.goto(url.href);
  // The workbench is drawn seconds before it knows the extensions' commands and views.
  await page.waitForFunction(
    `["code/LifecyclePhase/Restored", "code/didLoadExtensions"]
      .every((mark) => performance.getEntriesByName(mark).length > 0)`,
    undefined,
    { timeout: 90_000 },
  );
}

async function screenshot(page: Page, name: string) {
  const dir = join(cacheDir, "screenshots");
  mkdirSync(dir, { recursive: true });
  const path = join(dir, `${name}.png`);
  await page.screenshot({ path, animations: "disabled" });
  return path;
}
