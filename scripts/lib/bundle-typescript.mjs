import { basename, join } from "node:path";
import { ensureBuildTools } from "./dependencies.mjs";
import { cacheDir, rootDir } from "./paths.mjs";

/** Bundles one TypeScript file of this repository, and returns the path of a script that Node runs. */
export async function bundleTypeScript(path) {
  ensureBuildTools();
  const { build } = await import("esbuild");
  const outfile = join(cacheDir, `${basename(path, ".ts")}.cjs`);
  const entryPoints = [join(rootDir, path)];
  await build({ entryPoints, outfile, bundle: true, platform: "node", target: "node20" });
  return outfile;
}
