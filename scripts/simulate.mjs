import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ensureBuildTools } from "./lib/dependencies.mjs";
import { cacheDir, testDir } from "./lib/paths.mjs";
import { fail } from "./lib/run.mjs";

const usage = `Usage: npm run simulate -- [--seeds N] [--seed S] [--hours H] [--start DATE]
                           [--coverage] [--commits FILE]`;

const options = readOptions();
const { simulate } = await loadSimulation();
const totals = {};
for (let seed = options.seed; seed < options.seed + options.seeds; seed += 1) {
  const began = performance.now();
  try {
    const { commits, counts } = await simulate({ ...options, seed });
    for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count;
    const seconds = ((performance.now() - began) / 1000).toFixed(1);
    const turns = counts.turn_started ?? 0;
    console.log(`Seed ${seed} passed: ${turns} turns, ${commits.length} commits, ${seconds} s`);
    if (options.commits) writeFileSync(options.commits, JSON.stringify(commits));
  } catch (error) {
    console.error(
      error.message.startsWith("Seed") ? error.message : `Seed ${seed}: ${error.stack}`,
    );
    process.exitCode = 1;
  }
}
if (options.coverage) {
  for (const name of Object.keys(totals).sort()) console.log(`${totals[name]}\t${name}`);
}

function readOptions() {
  const text = { type: "string" };
  const flags = { seeds: text, seed: text, hours: text, start: text, commits: text };
  let values;
  try {
    ({ values } = parseArgs({ options: { ...flags, coverage: { type: "boolean" } } }));
  } catch (error) {
    fail(`${error.message}\n${usage}`);
  }
  const numbers = {
    seed: Number(values.seed ?? 1),
    seeds: Number(values.seeds ?? (values.seed || values.commits ? 1 : 10)),
    hours: Number(values.hours ?? 1000),
    ...(values.start && { startAt: Date.parse(values.start) }),
  };
  if (!Object.values(numbers).every((number) => Number.isInteger(number) && number > 0))
    fail(usage);
  return { ...values, ...numbers };
}

async function loadSimulation() {
  ensureBuildTools();
  const { build } = await import("esbuild");
  const outfile = join(cacheDir, "simulation.cjs");
  const entryPoints = [join(testDir, "simulation/simulate.ts")];
  await build({ entryPoints, outfile, bundle: true, platform: "node", target: "node20" });
  return createRequire(import.meta.url)(outfile);
}
