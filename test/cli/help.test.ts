import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { type Project, useProject } from "../support/project";

/** The help of a command and of every command below it, by their words. */
async function helpPages(project: Project, words: string[]): Promise<[string, string][]> {
  const { code, stdout } = await project.loopx(...words, "--help");
  if (code !== 0) throw new Error(`loopx ${words.join(" ")} --help exited with ${code}`);
  const listings = stdout
    .split("\n\n")
    .filter((block) => /^(?!Options|Arguments|Examples).*:\n/.test(block));
  const names = listings.flatMap((block) => block.match(/(?<=^ {2})[a-z-]+/gm) ?? []);
  const pages: [string, string][] = [[words.join(" "), stdout]];
  for (const name of names) pages.push(...(await helpPages(project, [...words, name])));
  return pages;
}

test("every command has help, whose examples use its real flags, and is in the manual", async () => {
  const pages = await helpPages(useProject(), []);
  const manual = readFileSync(new URL("../../docs/cli.md", import.meta.url), "utf8");
  expect(pages.map(([name]) => name)).toEqual(expect.arrayContaining(["run", "todo supersede"]));
  for (const [name, page] of pages) {
    const [reference = "", examples = ""] = page.split("\nExamples:\n");
    expect(examples, name).toContain(`  loopx ${name}`);
    if (reference.includes("[options] [command]")) continue;
    const flags = examples.replace(/"[^"]*"/g, "").match(/--[a-z-]+/g) ?? [];
    expect(
      flags.filter((flag) => !reference.includes(flag)),
      name,
    ).toEqual([]);
    expect(manual, "docs/cli.md").toContain(`\`${name}`);
  }
});

test("`help` is another way to ask, and shows which arguments are required", async () => {
  const { stdout } = await useProject().loopx("help", "todo", "supersede");
  expect(stdout).toContain("Usage: loopx todo supersede <todo> <text...> [options]");
});
