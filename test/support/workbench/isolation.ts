import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, sep } from "node:path";
import { findOnPath } from "../../../scripts/lib/find-on-path.mjs";
import { cacheDir, testDir } from "../../../scripts/lib/paths.mjs";

/** Makes sure that the editor and its login shells find no `claude` or `codex` of the user's. */
export function keepMachineHarnessesOut({ HOME, PATH }: NodeJS.ProcessEnv) {
  if (!HOME || !PATH || ![tmpdir(), cacheDir].some((scratch) => isInside(scratch, HOME))) {
    throw new Error("The editor's environment needs a PATH and a scratch HOME.");
  }
  const foreign = PATH.split(delimiter)
    .flatMap((dir) => ["claude", "codex"].flatMap((name) => findOnPath([name], dir) ?? []))
    .find((path) => !isInside(join(testDir, "node_modules"), path) && !isInside(tmpdir(), path));
  if (foreign) throw new Error(`The editor's PATH reaches ${foreign}, which is not a pinned copy.`);

  // A login shell adds system folders to PATH. Undo that ahead of whatever a test's profile does.
  const resetPath = `PATH='${PATH.replaceAll("'", "'\\''")}'\n`;
  for (const name of [".profile", ".zprofile"]) prependOnce(join(HOME, name), resetPath);
}

function prependOnce(path: string, line: string) {
  const text = existsSync(path) ? readFileSync(path, "utf8") : "";
  if (!text.startsWith(line)) writeFileSync(path, line + text);
}

function isInside(dir: string, path: string) {
  return realpathSync(path).startsWith(realpathSync(dir) + sep);
}
