import { spawnSync } from "node:child_process";
import { rootDir } from "./paths.mjs";

/** Runs a program in this terminal, from the repository root, and ends the script if it fails. */
export function run(command, args, options = {}) {
  const { error, status, signal } = spawnSync(command, args, {
    cwd: rootDir,
    stdio: "inherit",
    ...options,
  });
  if (status === 0) return;
  const reason = error?.message ?? signal ?? `exit code ${status}`;
  fail(`${[command, ...args].join(" ")} failed (${reason}).`);
}

export function runNode(script, args = [], options = {}) {
  run(process.execPath, [script, ...args], options);
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}
