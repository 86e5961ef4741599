import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { AxeResults } from "axe-core";
import type { FrameLocator } from "playwright-core";

const source = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** What axe-core finds serious or critical in a webview, as lines to read. */
export async function seriousFindings(webview: FrameLocator): Promise<string[]> {
  const frame = await (await webview.locator("body").elementHandle())?.ownerFrame();
  if (!frame) throw new Error("No webview is shown.");
  // Through the debugger, since the page's own policy lets no other script in.
  if (!(await frame.evaluate(`"axe" in window`))) await frame.evaluate(`${source};0`);
  const { violations, passes }: AxeResults = await frame.evaluate(
    `axe.run(document, { resultTypes: ["violations"], preload: false })`,
  );
  if (!passes.some(({ id }) => id === "color-contrast")) throw new Error("axe-core saw no text.");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 120)} ${failureSummary}`),
    );
}
