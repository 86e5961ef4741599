import { readFileSync } from "node:fs";
import { procStat } from "./liveness";
import type { Environment } from "./variables";

/** The environment of this process, then the one that each of its ancestors was started with. */
export function* environmentsUpwards(): Generator<Environment> {
  yield process.env;
  // Elsewhere it takes another process to find out, which a sandbox does not allow.
  if (process.platform !== "linux") return;
  try {
    for (let pid = process.ppid; pid > 0; pid = procStat(pid).parent) {
      const variables = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
      yield Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/s)));
    }
  } catch {
    // From here on they are another user's, or have exited.
  }
}
