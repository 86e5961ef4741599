import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

export interface Loaded<Exports> {
  readonly exports: Exports;
  /** Writes the cache if there was none. The later it is called, the more has been compiled. */
  save(): void;
}

/**
 * Runs a bundle, keeping the code that V8 compiles for it under `purpose`. The cache lies beside the
 * bundle, so that only those who could change the code can change it. Without it, a start is slower.
 */
export function loadWithCodeCache<Exports>(bundle: string, purpose: string): Loaded<Exports> {
  const filename = join(__dirname, bundle);
  // V8 itself checks only its version, its flags and the length of the source.
  const key = [purpose, statSync(filename).ctimeMs, process.versions.v8, process.arch].join("-");
  const path = join(__dirname, "code-cache", key);
  const cachedData = readIfPossible(path);
  // The build leaves only ASCII in a bundle, and this is the fastest way to read that.
  const source = readFileSync(filename).toString("latin1");
  const script = new Script(source, { filename, cachedData });
  const module = { exports: {} as Exports };
  script.runInThisContext()(module, require, filename, __dirname);
  const isCached = cachedData !== undefined && !script.cachedDataRejected;
  return { exports: module.exports, save: () => isCached || saveIfPossible(path, script) };
}

function readIfPossible(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

function saveIfPossible(path: string, script: Script): void {
  const temporary = `${path}.${Math.random()}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    // First, so that a read-only install fails before the costly part.
    writeFileSync(temporary, "");
    try {
      writeFileSync(temporary, script.createCachedData(), { flush: true });
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch {
    // The next start compiles the code again.
  }
}
