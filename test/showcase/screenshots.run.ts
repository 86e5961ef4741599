import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { rootDir } from "../../scripts/lib/paths.mjs";
import { shareWorkbench } from "../support/editor-project";
import { liveIn } from "../support/lived-in";

/** The README and the manual show these. The rest stay in .cache/screenshots/, to be looked at. */
const PUBLISHED = ["overview-dark", "board-light", "trajectory-dark"];
const AGENT = "echo Edit src/payments/gateway.ts; sleep 600";

const editor = shareWorkbench(async (project) => {
  await liveIn(project);
  await project.ok("allow", AGENT);
  project.start("run", "--goal-id", "checkout", "--command", AGENT, "--agent-id", "codex");
  return {
    settings: {
      "window.title": "shop",
      "window.commandCenter": false,
      "workbench.editor.showTabs": "single",
    },
  };
});

async function shoot(name: string): Promise<void> {
  await editor.bench.page.mouse.move(0, 0);
  const path = await editor.bench.screenshot(name);
  if (!PUBLISHED.includes(name)) return;
  mkdirSync(join(rootDir, "docs", "images"), { recursive: true });
  copyFileSync(path, join(rootDir, "docs", "images", `${name}.png`));
}

async function tour(look: string): Promise<void> {
  const { bench } = editor;
  const page = bench.webview();
  await bench.turnTo("Overview");
  await page.getByText("of agent time").waitFor();
  await shoot(`overview-${look}`);
  await page.getByRole("listitem", { name: "checkout" }).getByRole("button").first().click();
  await bench.column("Running").getByText("gateway.ts").waitFor();
  await shoot(`board-${look}`);
  await bench.column("Done").getByRole("article").filter({ hasText: "verified" }).first().click();
  await bench.sidePanel().getByRole("region", { name: "Evidence" }).waitFor();
  await shoot(`detail-${look}`);
  await bench.turnTo("Trajectory");
  await page.getByRole("region", { name: "Timeline" }).waitFor();
  await shoot(`trajectory-${look}`);
  await bench.turnTo("Settings");
  await page.getByRole("form", { name: "Quota" }).waitFor();
  await shoot(`settings-${look}`);
}

test("screenshots of a lived-in workspace", async () => {
  const { bench } = editor;
  await bench.runCommand("LoopX: Open Overview");
  await bench.runCommand("Notifications: Clear All Notifications");
  await tour("dark");
  await bench.runCommand("View: Toggle Primary Side Bar Visibility");
  await bench.setTheme("Dark High Contrast");
  await tour("contrast");
  await bench.setTheme("Light Modern");
  await tour("light");
  // With the activity bar, this leaves the board 500 pixels.
  await bench.page.setViewportSize({ width: 548, height: 900 });
  await tour("narrow");
});
