import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { dist, useProject } from "../support/project";

const inRepository = (path: string): URL => new URL(`../../${path}`, import.meta.url);

test("the packed CLI installs offline and runs a turn of the sample", () => {
  const project = useProject({ git: "none" });
  // Without its scripts, since `prepare` would rebuild dist/ under the other tests.
  const { scripts: _, ...manifest } = JSON.parse(
    readFileSync(inRepository("package.json"), "utf8"),
  );
  project.write("package.json", JSON.stringify(manifest));
  cpSync(inRepository(".npmignore"), project.path(".npmignore"));
  cpSync(dist, project.path("dist"), { recursive: true });
  cpSync(inRepository("sample"), project.path("sample"), { recursive: true });
  const npm = (...args: string[]): string =>
    execFileSync("npm", [...args, "--offline", "--silent"], {
      cwd: project.root,
      env: { HOME: project.env.HOME, PATH: process.env.PATH },
      encoding: "utf8",
    }).trim();
  npm("install", "--global", "--prefix", project.path("../prefix"), `./${npm("pack")}`);

  const installed = "../prefix/lib/node_modules/loopx";
  expect(project.read(`${installed}/dist/third-party-notices.txt`)).toContain("commander");

  const loopx = (cwd: string, ...args: string[]): string =>
    execFileSync(project.path("../prefix/bin/loopx"), args, {
      cwd: project.path(cwd),
      env: project.env,
      encoding: "utf8",
    });
  loopx("..", "sample", "try");
  expect(loopx("../try", "run")).toContain("Turn R1: completed");
  expect(loopx("../try", "quota", "should-run")).toContain("Yes (run)");
  expect(loopx("../try", "mcp")).toBe("");
});
