import { describe, expect, test } from "vitest";
import { shareWorkbench } from "../support/editor-project";

const AGENT = 'touch agent-ran; loopx todo complete "$LOOPX_TODO_ID" --evidence done';

describe("a multi-root workspace", () => {
  const editor = shareWorkbench(async (project) => {
    for (const name of ["api", "web"]) {
      project.write(`../${name}/README.md`, name);
      const shell = project.shell({ cwd: `../${name}` });
      await shell.ok("connect");
      await shell.ok("goal", "add", `Ship the ${name}`, "--agent-command", AGENT);
      await shell.ok("todo", "add", `Build the ${name}`);
    }
    const folders = [{ path: "api" }, { path: "web" }, { path: "project" }];
    project.write("../all.code-workspace", JSON.stringify({ folders }));
    return { folder: project.path("../all.code-workspace") };
  });

  test("runs a turn in the folder of its goal, though ids repeat", async () => {
    const { bench, project } = editor;
    await bench.rowAction("Build the web", "Run Turn");
    await bench.treeRow("Every todo is closed").waitFor();
    await bench.screenshot("multi-root");
    expect([project.read("../api/agent-ran"), project.read("../web/agent-ran")]).toEqual([
      null,
      "",
    ]);
  });

  test("asks which folder a new goal belongs to", async () => {
    const { bench, project } = editor;
    await bench.runCommand("LoopX: New Goal");
    await bench.pick("project");
    await bench.type("Write the manual");
    await bench.type("");
    await bench.treeRow("Write the manual").waitFor();
    expect((await project.ok("goal", "list")).goals).toMatchObject([
      { objective: "Write the manual" },
    ]);
  });
});

describe("an untrusted workspace", () => {
  const editor = shareWorkbench(async (project) => {
    await project.ok("goal", "add", "Ship it", "--agent-command", AGENT);
    await project.ok("todo", "add", "Build it");
    await project.ok("monitor", "add", "Watch", "--every", "1m", "--command", "touch polled");
    return { trust: false };
  });

  test("shows its state and runs nothing", async () => {
    const { bench, project } = editor;
    const journal = project.read(".loopx/journal.jsonl");
    await bench.treeRow("Build it").click();
    await bench.card("T1", "Ready").waitFor();
    await bench.screenshot("untrusted");
    expect(
      await bench.webview().getByRole("button", { name: "Run", exact: true }).isDisabled(),
    ).toBe(true);
    expect(await bench.card("T1").getAttribute("draggable")).toBe("false");
    await bench.treeRow("Build it").hover();
    await bench
      .treeRow("Build it")
      .getByRole("button", { name: "Run Turn" })
      .click({ force: true });
    await bench.runCommand("LoopX: Show Next Packet");
    await bench.page.locator(".view-line").filter({ hasText: "Ship" }).first().waitFor();
    expect([project.read("agent-ran"), project.read("polled")]).toEqual([null, null]);
    expect(project.read(".loopx/journal.jsonl")).toBe(journal);
  });
});
