import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ensureBuildTools } from "./lib/dependencies.mjs";
import { isRepositoryAddress, withoutRelativeLinks, withRepository } from "./lib/listing.mjs";
import { rootDir, vsixPath } from "./lib/paths.mjs";
import { fail, runNode } from "./lib/run.mjs";

const usage =
  "Usage: npm run package -- [--repository https://github.com/OWNER/NAME] [--out FILE] [--no-build]";
const { repository, out, "no-build": isBuilt } = readOptions();

ensureBuildTools();
if (!isBuilt) runNode("scripts/build.mjs");
const { createVSIX } = await import("@vscode/vsce");

// The manifest and the pages differ from the repository's, so a copy is packaged.
const copy = mkdtempSync(join(tmpdir(), "loopx-package-"));
process.once("exit", () => rmSync(copy, { recursive: true }));
// Only what .vscodeignore lets in is copied, since vsce would walk through all the test tools too.
const letIn = readFileSync(join(rootDir, ".vscodeignore"), "utf8").match(/(?<=^!)[^/\r\n]+/gm);
for (const name of new Set([...letIn, ".vscodeignore", "package.json", "README.md"]))
  cpSync(join(rootDir, name), join(copy, name), { recursive: true });
const rewrite = (file, change) =>
  writeFileSync(join(copy, file), change(readFileSync(join(copy, file), "utf8")));
if (repository)
  rewrite("package.json", (text) => JSON.stringify(withRepository(JSON.parse(text), repository)));
else for (const page of ["README.md", "CHANGELOG.md"]) rewrite(page, withoutRelativeLinks);

await createVSIX({
  cwd: copy,
  packagePath: out ? resolve(out) : vsixPath,
  // Everything is bundled into dist/.
  dependencies: false,
  allowMissingRepository: !repository,
});

function readOptions() {
  const text = { type: "string" };
  const options = { repository: text, out: text, "no-build": { type: "boolean" } };
  let values;
  try {
    ({ values } = parseArgs({ options }));
  } catch (error) {
    fail(`${error.message}\n${usage}`);
  }
  if (values.repository !== undefined && !isRepositoryAddress(values.repository))
    fail(`Give the https address of the repository's front page on GitHub or GitLab.\n${usage}`);
  return values;
}
