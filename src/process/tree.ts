import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { procStat } from "../machine/liveness";

/** Every descendant inherits this, so even one that has detached itself can be found. */
export const TAGS_VARIABLE = "LOOPX_PROCESS_TAGS";

interface Entry {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly tagged: boolean;
}

/** Signals a process group's leader and all that it started. Returns how many there were. */
export function signalTree(
  leader: number | undefined,
  tag: string,
  signal: NodeJS.Signals,
): number {
  if (process.platform === "win32") {
    if (leader) spawnSync("taskkill", ["/pid", String(leader), "/t", "/f"], { windowsHide: true });
    return 0;
  }
  // Harnesses give each command a process group of its own, so signalling one group is not enough.
  const entries = process.platform === "linux" ? fromProc(tag) : fromPs(tag);
  const tree = new Set(
    entries.filter(({ group, tagged }) => tagged || group === leader).map(({ pid }) => pid),
  );
  for (const pid of tree) {
    for (const child of entries) if (child.parent === pid) tree.add(child.pid);
  }
  for (const pid of tree) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has exited since the list was made.
    }
  }
  return tree.size;
}

/** Repeats, because a process may start another between the listing and the signal. */
export function killTree(leader: number | undefined, tag: string): void {
  for (let round = 0; round < 20 && signalTree(leader, tag, "SIGKILL") > 0; round += 1);
}

function fromProc(tag: string): Entry[] {
  return readdirSync("/proc").flatMap((name): Entry[] => {
    const pid = Number(name);
    if (!pid) return [];
    try {
      const { state, parent, group } = procStat(pid);
      const tagged = readFileSync(`/proc/${pid}/environ`).includes(tag);
      return state === "Z" ? [] : [{ pid, parent, group, tagged }];
    } catch {
      // It has exited, or is another user's.
      return [];
    }
  });
}

function fromPs(tag: string): Entry[] {
  const args = ["-xEww", "-o", "pid=,ppid=,pgid=,command="];
  const lines = execFileSync("/bin/ps", args, { encoding: "utf8", maxBuffer: 2 ** 28 }).split("\n");
  return lines.flatMap((line): Entry[] => {
    const [pid, parent = 0, group = 0] = line.trim().split(/\s+/, 3).map(Number);
    return pid ? [{ pid, parent, group, tagged: line.includes(tag) }] : [];
  });
}
