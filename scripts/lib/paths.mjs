import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const rootDir = fileURLToPath(new URL("../..", import.meta.url));
export const testDir = join(rootDir, "test");
export const cacheDir = join(rootDir, ".cache");
export const vsixPath = join(rootDir, "loopx.vsix");
