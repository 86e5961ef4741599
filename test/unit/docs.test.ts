import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { rootDir } from "../../scripts/lib/paths.mjs";

const read = (path: string) => readFileSync(join(rootDir, path), "utf8");
const pages = readdirSync(join(rootDir, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const anchorsOf = (path: string) =>
  [...read(path).matchAll(/^#+ (.+)$/gm)].map(([, title = ""]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("the README lists every page", () => {
  expect(pages.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test.each(["README.md", ...pages])("every link in %s leads somewhere", (page) => {
  const links = [...read(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(join(rootDir, path)) || (anchor && !anchorsOf(path).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the editor's page names every command and setting", () => {
  const { commands, configuration } = JSON.parse(read("package.json")).contributes;
  const names = [
    ...commands.map(({ command }) => command.replace("loopx.", "")),
    ...Object.keys(configuration.properties).map((key) => key.replace(/\.\w+\./, ".HARNESS.")),
  ];
  expect(names.filter((name) => !read("docs/editor.md").includes(`\`${name}\``))).toEqual([]);
});
