import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { rootDir } from "./lib/paths.mjs";
import { runNode } from "./lib/run.mjs";

const TODOS = 1000;
const LONG_HISTORY_MB = 10;
const ROUNDS = 41;
const APPROVALS = 9;
const MAX_RATIO = 2.5;
const MAX_RESUME_MS = 1000;

runNode("scripts/build.mjs");
const scratch = mkdtempSync(join(tmpdir(), "loopx-bench-"));
const cli = join(scratch, "dist", "cli.js");
// A variable such as NODE_EXTRA_CA_CERTS would slow `node -e 0`, and flatter every ratio.
const env = {
  HOME: scratch,
  LOOPX_STATE_DIR: join(scratch, "state"),
  PATH: process.platform === "win32" ? process.env.PATH : `${scratch}:/usr/bin:/bin`,
};
// Autopilot would otherwise ask the real system to stay awake.
for (const tool of ["systemd-inhibit", "caffeinate"]) {
  writeFileSync(join(scratch, tool), "#!/bin/sh\n", { mode: 0o755 });
}

try {
  cpSync(join(rootDir, "dist"), dirname(cli), { recursive: true });
  const { reading, writing, flying, uncached, aged } = await seedProjects();
  const ask = (cwd) => () => node(cwd, cli, "quota", "should-run", "--format", "json");
  const [bare, shouldRun, withoutSnapshot, withHistory, add] = interleave([
    () => node(reading, "-e", "0"),
    ask(reading),
    ask(uncached),
    ask(aged),
    () => node(writing, cli, "todo", "add", "One more", "--format", "json"),
  ]);
  const resumes = await resumeDelays(flying);
  const slowest = Math.max(...resumes);
  const ratio = (ms) => `${ms.toFixed(1)} ms, ${(ms / bare).toFixed(2)}x`;
  console.log(`Node ${process.version}, ${process.platform}, ${cpus().length} x ${cpus()[0].model}
Medians of ${ROUNDS} interleaved runs, at ${TODOS} todos:
  node -e 0   ${ratio(bare)}
  should-run  ${ratio(shouldRun)} (limit ${MAX_RATIO}x)
    with the snapshot deleted  ${ratio(withoutSnapshot)}
    with ${LONG_HISTORY_MB} MB more history    ${ratio(withHistory)}
  todo add    ${ratio(add)}
From an approval to the next agent's first output, over ${APPROVALS} approvals:
  median ${median(resumes)} ms, slowest ${slowest} ms (limit ${MAX_RESUME_MS} ms)`);
  if (shouldRun / bare > MAX_RATIO || median(resumes) > MAX_RESUME_MS) process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}

function node(cwd, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, env });
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed: ${stdout}${stderr}`);
  return stdout.toString();
}

/** One commit a todo, then as many more as can follow a snapshot: the slowest case to read. */
async function seedProjects() {
  const contents = `
    import { addClaimedEvidence, addGoal, addTodo, updateTodo } from "./src/kernel/operations";
    import { OWNER } from "./src/kernel/state";
    import { Workspace } from "./src/store/workspace";
    const workspace = new Workspace(".");
    const commit = (operation, input) => workspace.commit(OWNER, operation.ruleFor(input));
    (async () => {
      if (process.argv[2] === "age") {
        const text = "x".repeat(4000);
        for (let n = 0; n < ${LONG_HISTORY_MB} * 250; n += 1) await commit(addClaimedEvidence, { text });
        return;
      }
      await commit(addGoal, { objective: "Move the API to v2" });
      for (let n = 1; n <= ${TODOS}; n += 1) {
        const text = "Port route " + n + " to the v2 API, and keep its old tests passing";
        await commit(addTodo, { text, after: n % 4 === 0 ? ["T" + (n - 1)] : [] });
      }
      for (let n = 1; n <= 48; n += 1) await commit(updateTodo, { todo_id: "T" + n, priority: "P1" });
    })();`;
  const { build } = await import("esbuild");
  const outfile = join(scratch, "seed.js");
  await build({
    stdin: { contents, resolveDir: rootDir },
    bundle: true,
    platform: "node",
    outfile,
  });
  const names = ["reading", "writing", "flying", "uncached", "aged"];
  const projects = Object.fromEntries(names.map((name) => [name, join(scratch, name)]));
  const [first, ...copies] = Object.values(projects);
  mkdirSync(first);
  execFileSync("git", ["init", "--quiet"], { cwd: first, env });
  node(first, outfile);
  for (const copy of copies) cpSync(first, copy, { recursive: true });
  rmSync(join(projects.uncached, ".loopx", "snapshot.json"));
  node(projects.aged, outfile, "age");
  return projects;
}

/** Taking turns spreads whatever else the machine is doing evenly over the jobs. */
function interleave(jobs) {
  const times = jobs.map(() => []);
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [index, job] of jobs.entries()) {
      const start = performance.now();
      job();
      times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}

/** Each turn opens a gate. The clock runs from `gate approve` having exited to the agent speaking. */
async function resumeDelays(cwd) {
  node(cwd, cli, "gate", "open", "Start?");
  const agent = 'echo agent-started && loopx gate open "Go on?"';
  const args = [cli, "run", "--loop", "--command", agent];
  const autopilot = spawn(process.execPath, args, {
    cwd,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(autopilot, "close");
  const chunks = autopilot.stdout.setEncoding("utf8")[Symbol.asyncIterator]();
  let unread = "";
  const untilItSays = async (words) => {
    while (!unread.includes(words)) {
      const { value, done } = await chunks.next();
      if (done) throw new Error(`Autopilot ended early: ${unread}`);
      unread += value;
    }
    unread = unread.slice(unread.indexOf(words) + words.length);
  };
  const delays = [];
  try {
    while (delays.length < APPROVALS) {
      await untilItSays("loopx gate approve");
      node(cwd, cli, "gate", "approve");
      const start = performance.now();
      await untilItSays("agent-started");
      delays.push(Math.round(performance.now() - start));
    }
  } finally {
    autopilot.kill();
    await chunks.return();
    await closed;
  }
  return delays;
}

function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}
