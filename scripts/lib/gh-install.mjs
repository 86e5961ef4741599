import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findOnPath } from "./find-on-path.mjs";
import { cacheDir } from "./paths.mjs";
import { run } from "./run.mjs";

const version = "2.102.0";
const prefix = join(cacheDir, "gh", version);
/** Written last, so that an interrupted install is done again. */
const installedMarker = join(prefix, ".installed");

export const ghPath = join(prefix, "bin", "gh");

function isGhInstalled() {
  return existsSync(installedMarker);
}

/** Returns false if the pinned GitHub CLI is missing and cannot be installed here. */
export function ensureGh() {
  if (isGhInstalled()) return true;
  if (process.platform === "win32" || !findOnPath(["micromamba"])) return false;
  console.error(`Installing gh ${version}`);
  rmSync(prefix, { recursive: true, force: true });
  const where = ["--root-prefix", join(cacheDir, "micromamba"), "--prefix", prefix];
  const what = ["--override-channels", "--channel", "conda-forge", `gh=${version}`];
  run("micromamba", ["create", "--yes", "--quiet", ...where, ...what]);
  writeFileSync(installedMarker, "");
  return true;
}
