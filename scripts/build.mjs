import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";
import { ensureBuildTools } from "./lib/dependencies.mjs";
import { rootDir } from "./lib/paths.mjs";

ensureBuildTools();
const { build } = await import("esbuild");
const inRoot = (path) => join(rootDir, path);

const common = { absWorkingDir: rootDir, bundle: true, minify: true, logLevel: "warning" };
// CommonJS on Node 20 is what the oldest supported editor can load.
const node = { ...common, platform: "node", target: "node20", external: ["vscode"] };

await Promise.all([
  build({
    ...node,
    entryPoints: ["src/cli/main.ts"],
    outfile: "dist/cli.js",
    banner: { js: "#!/usr/bin/env node" },
  }),
  build({
    ...node,
    entryPoints: { mcp: "src/mcp/main.ts", guard: "src/process/guard.ts" },
    outdir: "dist",
  }),
]);
cpSync(inRoot("bin"), inRoot("dist/bin"), { recursive: true });
chmodSync(inRoot("dist/cli.js"), 0o755);
