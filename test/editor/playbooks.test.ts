import { expect, test } from "vitest";
import { commitAll } from "../cli/git/support";
import { jobIn } from "../cli/playbooks/support";
import { shareWorkbench } from "../support/editor-project";
import { EXPERIMENT_FILES, EXPERIMENTER } from "../support/experiment";

const editor = shareWorkbench(async (project) => {
  for (const [name, content] of Object.entries(EXPERIMENT_FILES)) project.write(name, content);
  project.write(".loopx-playbooks/release.yaml", "title: Cut a release\nobjective: Release\n");
  project.write(".loopx-playbooks/broken.yaml", "title: Broken\nobjektive: Oops\n");
  commitAll(project);
  return undefined;
});

const editorText = (): Promise<string> =>
  editor.bench.page
    .locator(".editor-instance .view-lines:visible")
    .innerText()
    .then((text) => text.replaceAll("\u00a0", " "));

test("New Goal asks a playbook's questions and previews it, and the board plots its metric", async () => {
  const { bench, project } = editor;
  await bench.runCommand("LoopX: New Goal");
  await bench.page.getByText("Run experiments").waitFor();
  await bench.screenshot("playbooks-1-new-goal");
  await bench.pick("Run experiments");
  await bench.type("node bench.js");
  await bench.pick("lower");
  await bench.type("fast");
  await bench.page.getByText("This must be a plain number").first().waitFor();
  await bench.type("4000");
  await bench.page.getByText("besides the scripts that it runs").first().waitFor();
  await bench.type("package.json");
  await expect.poll(editorText).toContain("This prints 4000 or lower");
  await bench.screenshot("playbooks-2-preview");
  expect(project.read(".loopx/journal.jsonl")).toBeNull();
  await bench.pick("Change an answer");
  await bench.pick("At which number");
  await bench.type("400");
  await bench.pick("Add goal: Get `node bench.js` to 400");
  await bench.card("T1", "Ready").waitFor();

  await jobIn(project).fly(EXPERIMENTER);
  await bench.card("G1").getByText("went from 5100").waitFor();
  await bench.screenshot("playbooks-3-board");
  await bench.turnTo("Trajectory");
  const plot = bench.webview().getByRole("figure", { name: "Best of node bench.js" });
  await plot.getByText("target 400").waitFor();
  expect(await plot.locator(".reverted").count()).toBe(1);
  await bench.screenshot("playbooks-4-plot");
});

test("the board's form leads to the playbooks, and a sign-off opens the document", async () => {
  const { bench, project } = editor;
  await bench.turnTo("Overview");
  await bench.webview().getByRole("button", { name: "New Goal" }).click();
  await bench.screenshot("playbooks-5-form");
  await bench.sidePanel().getByRole("button", { name: "Use a Playbook…" }).click();
  await bench.pick("Research and write");
  await bench.type("Which queue?");
  await bench.type("docs/queues.md");
  await bench.pick("Add goal");
  await bench.treeRow("Answer in docs/queues.md").first().waitFor();
  await jobIn(project).fly(
    'mkdir -p docs; echo "Use the boring one" > docs/queues.md; finish Wrote',
  );
  await bench.card("G2").getByRole("button", { name: "Open Document" }).waitFor();
  await bench.screenshot("playbooks-6-signoff");
  await bench.rowAction("Every todo is closed", "Approve");
  await expect.poll(editorText).toContain("Use the boring one");
  await bench.screenshot("playbooks-7-document");
  await bench.pick("Sign off");
  await expect
    .poll(async () => (await project.ok("goal", "show", "research")).goal.status)
    .toBe("done");
});
