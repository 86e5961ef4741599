import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { bundleTypeScript } from "./lib/bundle-typescript.mjs";
import { testDir } from "./lib/paths.mjs";
import { fail } from "./lib/run.mjs";

const [name, file] = process.argv.slice(2);
const folder = join(testDir, "frozen");
const frozen = createRequire(import.meta.url)(await bundleTypeScript("test/support/frozen.ts"));
if (!/^[\w.-]+$/.test(name ?? "")) fail("Usage: npm run freeze -- NAME [BACKUP-FILE]");
if (frozen.frozenNames(folder).includes(name))
  fail(`${name} is frozen already. Choose a new name.`);

const wanted = frozen.unfrozenKinds(folder);
if (!file && wanted.length === 0) fail("Every event kind is in a frozen journal already.");
const backup = file
  ? readFileSync(resolve(process.env.INIT_CWD ?? ".", file))
  : await frozen.simulateKinds(wanted);
if (!backup)
  fail(`No simulation has ${wanted.join(", ")}. Make a workspace that does, and pass its backup.`);
frozen.freeze(folder, name, backup);
console.log(`Wrote test/frozen/${name}.jsonl and ${name}.expected.`);
const left = frozen.unfrozenKinds(folder);
if (left.length > 0) console.log(`Still in no frozen journal: ${left.join(", ")}.`);
