import { expect, onTestFinished, test } from "vitest";
import { useProject } from "../support/project";
import { openWorkbench } from "../support/workbench";

test("the owner comments on a line, sends it back, sees it resolved and commits it", async () => {
  const project = useProject();
  const price = (body: string) =>
    project.write("../price", `export function price(cents) {\n  const tax = 1.2;\n  ${body}\n}\n`);
  const author = "cat > ../packet; cp ../price price.js; loopx todo complete T1 --evidence Done";
  await project.ok("goal", "add", "Price orders", "--agent-command", author);
  await project.ok("agent", "add", "critic", "--command", "sh ../critic");
  await project.ok("goal", "edit", "--reviewer", "critic");
  await project.ok("todo", "add", "Add the tax");
  price("return Math.round(Math.round(cents) * tax);");
  project.write("../critic", 'loopx review return T1 --finding "price.js:2: Name the **rate**"');
  await project.ok("run");
  await project.ok("run");

  const bench = await openWorkbench({ folder: project.root, env: project.env });
  onTestFinished(bench.close);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") await bench.screenshot("failed-comments");
  });
  const { page } = bench;
  const thread = (text: string) => page.locator(".review-widget").filter({ hasText: text });
  const showChanges = async () => {
    await bench.runCommand("LoopX: Show Changes");
    await bench.pick("The whole goal");
  };
  await bench.openActivity("LoopX");
  await bench.runCommand("LoopX: Show Changes");
  await bench.pick("R1 Add the tax");
  await thread("Name the **rate**").getByText("Sent back").waitFor();

  await bench.screenshot("comments-0-finding");
  // The + is drawn in the margin, beside the line that the mouse is on.
  await page.locator(".view-line").filter({ hasText: "Math.round" }).hover();
  await page.locator(".comment-range-glyph.line-hover").first().click();
  await page.locator(".review-widget .comment-form .monaco-editor").click();
  await page.keyboard.insertText("This rounds twice");
  await page.locator(".review-widget .monaco-button", { hasText: "Add Comment" }).click();
  await thread("This rounds twice").getByText("Not sent yet").waitFor();
  await bench.screenshot("comments-1-written");

  await bench.statusItem("loopx.loopx.review").click();
  await bench.type("Nearly there");
  await thread("This rounds twice").getByText("Sent back").waitFor();
  await bench.screenshot("comments-2-sent");

  price("return Math.round(cents * tax);");
  project.write("../critic", "loopx review pass T1");
  await project.ok("run");
  expect(project.read("../packet")).toContain(
    "From the owner: Nearly there\n- price.js:3: This rounds twice\n      return Math.round(Math.round(",
  );
  await project.ok("run");
  await thread("This rounds twice").getByText("Resolved").waitFor();
  await showChanges();
  await page
    .locator(".view-line")
    .filter({ hasText: /round\(cents\s\*/ })
    .waitFor();
  await thread("Name the **rate**").getByText("Resolved").waitFor();
  await bench.screenshot("comments-3-resolved");

  project.write("mine.txt", "Not for this commit\n");
  await bench.runCommand("LoopX: Commit Finished Todos");
  await bench.dialog().getByText("Files: price.js").waitFor();
  await bench.screenshot("comments-4-commit");
  await bench.dialog().getByRole("button", { name: "Commit", exact: true }).click();
  await bench.notification("Made 1 commit").waitFor();
  expect(project.git("status", "--short")).toBe("?? mine.txt");
  expect(project.git("log", "-1", "--format=%s")).toBe("Add the tax");
});
