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

// The CLI imports its operations and the runner dynamically, and should-run reaches neither.
const withoutDynamicImports = {
  name: "without-dynamic-imports",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\./ }, ({ kind }) =>
      kind === "dynamic-import" ? { external: true } : null,
    ),
};

await Promise.all([
  build({
    ...node,
    entryPoints: ["src/cli/main.ts"],
    outfile: "dist/cli.js",
    banner: { js: "#!/usr/bin/env node" },
    bundle: false,
    external: [],
  }),
  build({ ...node, entryPoints: ["src/cli/all-commands.ts"], outfile: "dist/cli-all-commands.js" }),
  build({
    ...node,
    entryPoints: ["src/cli/only-should-run.ts"],
    outfile: "dist/cli-should-run.js",
    plugins: [withoutDynamicImports],
  }),
  build({
    ...node,
    entryPoints: {
      extension: "src/extension/main.ts",
      mcp: "src/mcp/main.ts",
      guard: "src/process/guard.ts",
    },
    outdir: "dist",
  }),
  build({
    ...common,
    entryPoints: ["webview/main.tsx", "webview/main.css"],
    outdir: "dist/board",
    loader: { ".ttf": "file" },
  }),
]);
cpSync(inRoot("bin"), inRoot("dist/bin"), { recursive: true });
chmodSync(inRoot("dist/cli.js"), 0o755);
