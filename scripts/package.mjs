import { ensureBuildTools } from "./lib/dependencies.mjs";
import { rootDir, vsixPath } from "./lib/paths.mjs";
import { runNode } from "./lib/run.mjs";

ensureBuildTools();
runNode("scripts/build.mjs");

const { createVSIX } = await import("@vscode/vsce");
await createVSIX({
  cwd: rootDir,
  packagePath: vsixPath,
  // Everything is bundled into dist/.
  dependencies: false,
  // There is no public repository for the README's links to point at.
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
