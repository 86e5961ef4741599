import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { rootDir } from "./lib/paths.mjs";

// What LoopX adds to a turn in a large, dirty repository: the whole of `loopx run`, less its agent.

const FILES = 20_000;
const ROUNDS = 11;
const MAX_ADDED_MS = 500;
const AGENT = "echo $$ >> src/0/0.ts && echo new > src/1/$$.ts";

const scratch = mkdtempSync(join(tmpdir(), "loopx-bench-"));
const cwd = join(scratch, "project");
const env = { HOME: scratch, LOOPX_STATE_DIR: join(scratch, "state"), PATH: process.env.PATH };
const run = (program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8" });
const loopx = (...args) => run(process.execPath, join(rootDir, "dist/cli.js"), ...args);

try {
  await makeRepository();
  loopx("goal", "add", "Measure", "--max-without-progress", "99", "--max-without-completion", "99");
  loopx("todo", "add", "Edit two files");
  const added = Array.from({ length: ROUNDS }, () => {
    return time(() => loopx("run", "--command", AGENT)) - time(() => run("sh", "-c", AGENT));
  }).sort((a, b) => a - b);
  const median = added[Math.floor(ROUNDS / 2)];
  const { turn } = JSON.parse(loopx("turn", "show", "--format", "json"));
  if (turn.changed_file_count !== 2) throw new Error("The turn's changes were not seen.");
  console.log(`Added to a turn, at ${FILES} files, over ${ROUNDS} turns:
  median ${median.toFixed(0)} ms, slowest ${added.at(-1).toFixed(0)} ms (limit ${MAX_ADDED_MS} ms)`);
  if (median > MAX_ADDED_MS) process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}

async function makeRepository() {
  for (let n = 0; n < FILES; n += 1) {
    const folder = join(cwd, "src", String(Math.floor(n / 40)));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${n % 40}.ts`), `export const value = ${n};\n`.repeat(20));
  }
  // git rereads every file that is no older than its index, which a real checkout's are not.
  await sleep(1100);
  run("git", "init", "--quiet");
  run("git", "add", ".");
  const settings = ["user.name=Bench", "user.email=bench@example.invalid", "gc.auto=0"];
  run("git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "--quiet", "-m", "Start");
  for (let n = 0; n < 20; n += 1) writeFileSync(join(cwd, "src", String(n), "1.ts"), "edited\n");
}

function time(job) {
  const start = performance.now();
  job();
  return performance.now() - start;
}
