import { existsSync } from "node:fs";
import { type FoundHarness, findHarnesses } from "../harness/discovery";
import { driverOf } from "../harness/driver";
import { ask } from "../harness/program";
import { versionOf } from "../harness/rejection";
import { count, oneLine } from "../kernel/text";
import { branchAround } from "../machine/checkout";
import type { Environment } from "../machine/variables";
import { isOwnFile, OWN_NAMES } from "../store/ignore-file";
import { type Finding, fine, repairable, warning } from "./finding";

export async function checkGit(root: string, env: Environment): Promise<Finding[]> {
  const git = (...args: string[]): ReturnType<typeof ask> => ask("git", args, { env, cwd: root });
  const without =
    "so LoopX cannot tell what a turn changed, or whether it weakened a check that passes.";
  const version = await git("--version");
  if (version.exitCode !== 0)
    return [warning("git", `git was not found, ${without}`, "Install git.")];
  if (branchAround(root) === null) {
    const message = "This folder is in no repository. Branches, commits and teams need `git init`.";
    return [fine("git", `${version.stdout.trim()}. ${message}`)];
  }
  const tracked = await git("ls-files", "-z", "--", ".loopx");
  if (tracked.exitCode !== 0) {
    const message = `git cannot work here, ${without} ${oneLine(tracked.stderr)}`;
    return [warning("git", message, "Run `git init`, or do as git says.")];
  }
  const files = tracked.stdout
    .split("\0")
    .filter(
      (path) => /^\.loopx\/(?!\.gitignore)/.test(path) && isOwnFile(path.slice(".loopx/".length)),
    );
  if (files.length > 0) {
    const message = `git tracks ${count(files.length, "file")} of .loopx/, so a checkout or a merge can rewind or damage the journal.`;
    return [warning("git", message, "Run `git rm -r --cached .loopx`, then commit.")];
  }
  const ignored = await git("check-ignore", "--quiet", ".loopx/journal.jsonl");
  if (ignored.exitCode !== 0 && existsSync(`${root}/.loopx/.gitignore`)) {
    // The file may be another tool's, so a repair leaves it alone.
    const next = `Add these lines to it: ${OWN_NAMES.slice(1).join(" ")}`;
    return [warning("git", ".loopx/.gitignore does not keep the journal out of git.", next)];
  }
  return ignored.exitCode === 0 || !existsSync(`${root}/.loopx`)
    ? [fine("git", `${version.stdout.trim()}; .loopx/ is not tracked.`)]
    : [repairable("git", "git does not ignore .loopx/.", "writes .loopx/.gitignore again.")];
}

/** A harness that is missing matters only if a goal names it, or if there is no other. */
export async function checkHarnesses(
  env: Environment,
  wanted: readonly string[],
): Promise<Finding[]> {
  const found = await findHarnesses(env);
  const hasAnother = wanted.includes("shell") || found.some(({ path }) => path !== null);
  const installed = found.filter(({ path }) => path !== null);
  const sandboxes = await Promise.all(installed.map((each) => checkSandbox(each, env)));
  const programs = await Promise.all(
    found.map((each) => {
      if (each.path !== null) return checkInstalled(each, each.path, env);
      const message = `${each.title} was not found (looked for ${each.binary}).`;
      return hasAnother && !wanted.includes(each.harness)
        ? fine("harnesses", message)
        : warning("harnesses", message, each.installAdvice);
    }),
  );
  return [...programs, ...sandboxes.flat()];
}

async function checkSandbox(
  { harness, title }: FoundHarness,
  env: Environment,
): Promise<Finding[]> {
  const problem = await (await driverOf(harness)).sandboxProblem?.(env);
  if (problem) return [warning("harnesses", problem.message, problem.remedy)];
  return problem === null ? [fine("harnesses", `${title} runs its commands in a sandbox.`)] : [];
}

async function checkInstalled(
  { harness, title, installAdvice }: FoundHarness,
  path: string,
  env: Environment,
): Promise<Finding> {
  const { version, stderr } = await versionOf(path, env);
  if (!version) {
    const message = `${path} does not tell its version. ${oneLine(stderr)}`.trim();
    return warning("harnesses", message, installAdvice);
  }
  const { isLoggedIn, loginAdvice, testedVersion: tested = version } = await driverOf(harness);
  if ((await isLoggedIn?.(path, env)) === false)
    return warning("harnesses", `${title} ${version} is not logged in.`, loginAdvice);
  if (version.localeCompare(tested, "en", { numeric: true }) >= 0)
    return fine("harnesses", `${title} ${version} at ${path}`);
  const message = `${title} ${version} is older than ${tested}, which LoopX was tested with.`;
  return warning("harnesses", message, `Update it if turns fail to start. ${installAdvice}`);
}
