import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { ensureBuildTools } from "./lib/dependencies.mjs";
import { thirdPartyNotices } from "./lib/notices.mjs";
import { rootDir } from "./lib/paths.mjs";

ensureBuildTools();
const { build } = await import("esbuild");
const inRoot = (path) => join(rootDir, path);

const common = {
  absWorkingDir: rootDir,
  bundle: true,
  minify: true,
  metafile: true,
  logLevel: "warning",
};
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

// Node takes milliseconds to load each of these, and most commands call none of them.
const SLOW_BUILTINS = /^(node:)?(child_process|os|zlib|\w+\/promises|stream\/consumers)$/;
const lazyBuiltins = {
  name: "lazy-builtins",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: SLOW_BUILTINS }, ({ path, namespace }) =>
      namespace === "lazy"
        ? { external: true }
        : { path: path.replace("node:", ""), namespace: "lazy" },
    );
    onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => {
      const names = Object.keys(createRequire(import.meta.url)(path));
      const contents = `for (const name of ${JSON.stringify(names)})
        Object.defineProperty(exports, name, { enumerable: true, get: () => require("node:${path}")[name] });`;
      return { contents };
    });
  },
};
// Each `import * as vscode` would otherwise copy the whole API. This copies it once.
const oneEditorApi = {
  name: "one-editor-api",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === "api" ? { external: true } : { path, namespace: "api" },
    );
    onLoad({ filter: /./, namespace: "api" }, () => ({ contents: 'export * from "vscode";' }));
  },
};
// esbuild leaves regular expressions unescaped, and one character past ASCII makes Node decode the
// whole bundle slowly, into a string of twice the size.
const asciiOnly = {
  name: "ascii-only",
  setup: ({ onEnd, initialOptions }) =>
    onEnd(({ errors }) => {
      if (errors.length > 0) return;
      const path = inRoot(initialOptions.outfile);
      const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
      writeFileSync(path, readFileSync(path, "utf8").replace(/[\u0080-\uffff]/g, escaped));
    }),
};
// src/machine/code-cache.ts runs these as scripts, which have no import() and give one function.
const cached = {
  ...node,
  supported: { "dynamic-import": false },
  banner: { js: "(function (module, require, __filename, __dirname) {" },
  footer: { js: "})" },
};

// A bundle that has since been renamed would otherwise be packaged too.
rmSync(inRoot("dist"), { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...node,
    entryPoints: ["src/cli/main.ts"],
    outfile: "dist/cli.js",
    banner: { js: "#!/usr/bin/env node" },
  }),
  build({
    ...cached,
    entryPoints: ["src/cli/all-commands.ts"],
    outfile: "dist/cli-all-commands.js",
    plugins: [lazyBuiltins, asciiOnly],
  }),
  build({
    ...cached,
    entryPoints: ["src/cli/only-should-run.ts"],
    outfile: "dist/cli-should-run.js",
    plugins: [withoutDynamicImports, lazyBuiltins, asciiOnly],
  }),
  build({
    ...cached,
    entryPoints: ["src/extension/main.ts"],
    outfile: "dist/extension-main.js",
    plugins: [oneEditorApi, lazyBuiltins, asciiOnly],
  }),
  build({
    ...cached,
    entryPoints: ["src/store/team/index.ts"],
    outfile: "dist/team.js",
    // The driver's optional native and Cloudflare parts.
    external: ["pg-native", "pg-cloudflare"],
    plugins: [asciiOnly],
  }),
  build({
    ...node,
    entryPoints: {
      extension: "src/extension/entry.ts",
      mcp: "src/mcp/main.ts",
      "plan-parser": "src/interop/plan/parse.ts",
      "yaml-parser": "src/playbooks/yaml.ts",
      "acp-client": "src/harness/acp/client.ts",
      prices: "src/harness/prices.ts",
      ntfy: "src/ntfy/client.ts",
      guard: "src/process/guard.ts",
      "command-guard": "src/harness/guard/main.ts",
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
writeFileSync(
  inRoot("dist/third-party-notices.txt"),
  thirdPartyNotices(results.map(({ metafile }) => metafile)),
);
cpSync(inRoot("bin"), inRoot("dist/bin"), { recursive: true });
cpSync(inRoot("playbooks"), inRoot("dist/playbooks"), { recursive: true });
chmodSync(inRoot("dist/cli.js"), 0o755);
