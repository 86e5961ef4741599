import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { rootDir, testDir } from "./paths.mjs";
import { run, runNode } from "./run.mjs";

export function ensureBuildTools() {
  ensureInstalled(rootDir);
}

export function ensureTestTools() {
  ensureInstalled(testDir);
  // The one install script that is needed: it links Claude Code's binary, and is safe to repeat.
  runNode(join(testDir, "node_modules/@anthropic-ai/claude-code/install.cjs"));
}

function ensureInstalled(projectDir) {
  if (matchesLockFile(projectDir)) return;
  console.error(`Installing ${relative(rootDir, join(projectDir, "node_modules"))}`);
  // Under `prepare`, npm hands down the outer command's flags, such as --global or --omit=dev.
  const undoOuterFlags = ["--global=false", "--location=project", "--dry-run=false"];
  // Skipping scripts also keeps `prepare` from calling itself.
  const args = ["ci", "--ignore-scripts", "--include=dev", "--include=optional", ...undoOuterFlags];
  run("npm", args, {
    cwd: projectDir,
    // npm is a batch file on Windows.
    shell: process.platform === "win32",
    // `npm pack` prints its result on stdout, so the install reports on stderr.
    stdio: ["ignore", process.stderr, process.stderr],
  });
}

/** Looks at the packages themselves, not at a stamp, so that an install made by npm counts too. */
function matchesLockFile(projectDir) {
  const { packages } = readJson(join(projectDir, "package-lock.json"));
  return Object.entries(packages).every(([path, locked]) => {
    if (path === "") return true;
    const manifest = join(projectDir, path, "package.json");
    if (!existsSync(manifest)) return locked.optional === true;
    return readJson(manifest).version === locked.version;
  });
}

function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}
