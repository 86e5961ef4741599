import { statSync } from "node:fs";
import { delimiter, join } from "node:path";

const suffixes = process.platform === "win32" ? [".exe", ".cmd"] : [""];

/**
 * Returns the first of these programs that is installed.
 * @param {string[]} names
 */
export function findOnPath(names, path = process.env.PATH ?? "") {
  const dirs = path.split(delimiter).filter(Boolean);
  return names
    .flatMap((name) => dirs.flatMap((dir) => suffixes.map((suffix) => join(dir, name + suffix))))
    .find(isFile);
}

/** @param {string} path */
function isFile(path) {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
