import { spawnSync } from "node:child_process";
import {
  codeServerCommand,
  currentVersion,
  isCodeServerInstalled,
} from "./code-server-install.mjs";

/** Pi needs Node 22, which code-server brings along. Null if there is none. */
export function nodeForPi() {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  return isCodeServerInstalled(currentVersion) ? codeServerCommand(currentVersion)[0] : null;
}

/** BSD's `script`, which macOS has, takes other flags. */
export function hasScript() {
  const { stdout } = spawnSync("script", ["--version"], { encoding: "utf8" });
  return stdout?.includes("util-linux") === true;
}
