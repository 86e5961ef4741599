import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findOnPath } from "./find-on-path.mjs";
import { cacheDir } from "./paths.mjs";
import { run } from "./run.mjs";

export const currentVersion = "4.114.0";
/** Code 1.99, the oldest that `engines.vscode` admits. */
export const oldestVersion = "4.99.4";

/**
 * Returns false if this version is missing and cannot be installed here.
 * @param {string} version
 */
export function ensureCodeServer(version) {
  if (isCodeServerInstalled(version)) return true;
  // code-server has no Windows build.
  if (process.platform === "win32" || !findOnPath(["micromamba"])) return false;
  console.error(`Installing code-server ${version}`);
  rmSync(prefix(version), { recursive: true, force: true });
  const where = ["--root-prefix", join(cacheDir, "micromamba"), "--prefix", prefix(version)];
  const what = ["--override-channels", "--channel", "conda-forge", `code-server=${version}`];
  run("micromamba", ["create", "--yes", "--quiet", ...where, ...what]);
  writeFileSync(installedMarker(version), "");
  return true;
}

/** @param {string} version */
export function isCodeServerInstalled(version) {
  return existsSync(installedMarker(version));
}

/**
 * Skips conda's wrapper, which takes any `node` on PATH and splits arguments at spaces.
 * @param {string} version
 * @returns {[string, string]}
 */
export function codeServerCommand(version) {
  const entry = join(prefix(version), "share/code-server/out/node/entry.js");
  return [join(prefix(version), "bin/node"), entry];
}

/**
 * Written last, so that an interrupted install is done again.
 * @param {string} version
 */
function installedMarker(version) {
  return join(prefix(version), ".installed");
}

/** @param {string} version */
function prefix(version) {
  return join(cacheDir, "code-server", version);
}
