import { readdirSync, readFileSync } from "node:fs";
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

const DOCS = new URL("../../docs/", import.meta.url);
const readPage = (name: string) => readFileSync(new URL(name, DOCS), "utf8");

/** Each `loopx …` in the manual's code, less its quoted text, with what it uses that no help has. */
function mistakesInManual(pages: [string, string][]): string[] {
  // Python LoopX's flags are accepted, but left out of the help.
  const names = readdirSync(DOCS).filter((name) => /(?<!python-runners)\.md$/.test(name));
  const text = [...names, "../README.md", "../CHANGELOG.md"].map(readPage).join("\n");
  const lines = text.replaceAll("\\\n", "").match(/(?<=^|`)loopx [a-z][^`\n]*/gm) ?? [];
  return lines.filter((line) => {
    const words = `${line.replace(/"[^"]*"|'[^']*'|[#|&].*/g, "")} `;
    const [, page] = pages.findLast(([name]) => words.startsWith(`loopx ${name} `)) ?? [];
    if (!page || page.includes("[options] [command]")) return true;
    return words.match(/--[a-z-]+/g)?.some((flag) => !page.includes(`${flag} `));
  });
}

test("every command has help, and the examples there and in the manual use real flags", async () => {
  const pages = await helpPages(useProject(), []);
  const commands = [];
  expect(pages.map(([name]) => name)).toEqual(expect.arrayContaining(["run", "todo supersede"]));
  expect(pages[0][1], "a command is in no section").not.toContain("\nCommands:");
  for (const [name, page] of pages) {
    const [reference = "", examples = ""] = page.split("\nExamples:\n");
    expect(examples, name).toContain(`  loopx ${name}`);
    if (reference.includes("[options] [command]")) continue;
    const flags = examples.replace(/"[^"]*"/g, "").match(/--[a-z-]+/g) ?? [];
    expect(
      flags.filter((flag) => !reference.includes(flag)),
      name,
    ).toEqual([]);
    commands.push(name);
  }
  const table = /## Commands\n.*?(\|.*?)\n\n/s.exec(readPage("cli.md"))?.[1] ?? "";
  const listed = [...table.matchAll(/`([^`]+)`/g)].map(([, name]) => name);
  expect(listed.sort()).toEqual(commands.sort());
  expect(mistakesInManual(pages)).toEqual([]);
});

test("`help` is another way to ask, and shows which arguments are required", async () => {
  const { stdout } = await useProject().loopx("help", "todo", "supersede");
  expect(stdout).toContain("Usage: loopx todo supersede <todo> <text...> [options]");
});
