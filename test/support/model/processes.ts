import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** The names of the programs whose working folder is `folder`, also from inside a sandbox. */
export function processesIn(folder: string): string[] {
  if (process.platform !== "linux") {
    const { stdout } = spawnSync("lsof", ["-a", "-d", "cwd", "-Fc", folder], { encoding: "utf8" });
    return stdout.split("\n").flatMap((line) => (line.startsWith("c") ? [line.slice(1)] : []));
  }
  return readdirSync("/proc").flatMap((pid) => {
    try {
      if (!Number(pid) || readlinkSync(`/proc/${pid}/cwd`) !== folder) return [];
      return [readFileSync(`/proc/${pid}/comm`, "utf8").trim()];
    } catch {
      // It has exited, or is another user's.
      return [];
    }
  });
}
