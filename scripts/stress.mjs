import { createRequire } from "node:module";
import { parseArgs } from "node:util";
import { createRig } from "./bench/rig.mjs";
import { bundleTypeScript } from "./lib/bundle-typescript.mjs";
import { fail, runNode } from "./lib/run.mjs";

const DEFAULTS = { writers: "16", kills: "1000", repairs: "10" };
const options = Object.fromEntries(
  Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: value }]),
);
const counts = Object.entries(parseArgs({ options }).values).map(([name, n]) => [name, Number(n)]);
if (!counts.every(([, n]) => Number.isInteger(n) && n >= 0))
  fail("Usage: npm run stress -- [--writers N] [--kills N] [--repairs N]");

runNode("scripts/build.mjs");
const { stress } = createRequire(import.meta.url)(await bundleTypeScript("test/support/stress.ts"));
const rig = await createRig();
try {
  const { cli, env } = rig;
  const root = rig.emptyProject();
  process.env.LOOPX_STATE_DIR = env.LOOPX_STATE_DIR;
  rig.node(root, cli, "connect", "--objective", "Survive");
  const began = performance.now();
  const { faults, refusals, ...seen } = await stress({
    cli,
    root,
    env,
    ...Object.fromEntries(counts),
  });
  const seconds = Math.round((performance.now() - began) / 1000);
  const causes = [...new Set(refusals)];
  console.log({
    ...Object.fromEntries(counts),
    ...seen,
    refused: refusals.length,
    causes,
    seconds,
    faults,
  });
  // With no clean-up in between, the next write works and doctor finds nothing wrong.
  rig.node(root, cli, "todo", "add", "Go on");
  console.log(rig.node(root, cli, "doctor"));
  if (Object.values(faults).some((fault) => (fault.length ?? fault) > 0)) process.exitCode = 1;
} finally {
  rig.remove();
}
