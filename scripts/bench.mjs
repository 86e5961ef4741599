import { rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import {
  cpuBeforeFirstTurn,
  idleCpuPercent,
  phoneDelays,
  resumeDelays,
} from "./bench/autopilot.mjs";
import { checkRunsOfHonestTodo } from "./bench/check-runs.mjs";
import { createRig } from "./bench/rig.mjs";
import { teamFigures } from "./bench/team.mjs";
import { turnOverheadMs } from "./bench/turn.mjs";
import { interleave, median } from "./bench/work.mjs";
import { ensureNtfy } from "./lib/ntfy-install.mjs";
import { rootDir, vsixPath } from "./lib/paths.mjs";
import { fail, runNode } from "./lib/run.mjs";

const ROUNDS = 41;
const SLOW_ROUNDS = 7;
const SMALL = { todos: 1000, commits: 1050 };
const YOUNG = { todos: 10_000, commits: 10_050 };
const LARGE = { todos: 10_000, commits: 100_500 };
const ASK = ["quota", "should-run", "--format", "json"];
const ADD = ["todo", "add", "One more", "--format", "json"];

const PARTS = { commands, warm, rebuild, year, editor, autopilot, phone, plan, turn, checks, team };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!chosen.every((name) => name in PARTS))
  fail(`Usage: npm run bench -- [${Object.keys(PARTS).join("] [")}]`);

runNode(chosen.includes("editor") ? "scripts/package.mjs" : "scripts/build.mjs", [], {
  stdio: ["ignore", "ignore", "inherit"],
});
const rig = await createRig();
try {
  console.log(
    `Node ${process.version}, ${process.platform}, ${cpus().length} x ${cpus()[0].model}`,
  );
  for (const name of chosen) await PARTS[name]();
  console.log(`Load average: ${loadavg()[0].toFixed(1)}`);
} finally {
  rig.remove();
}

function report(work, value, unit, limit, aside = "") {
  const missed = limit !== null && value > limit;
  const verdict = limit === null ? "" : `${missed ? "MISSES" : "within"} ${limit} ${unit}`;
  const figure = `${value.toFixed(Math.abs(value) < 10 ? 2 : 0)} ${unit}`;
  console.log(`${work.padEnd(58)}${figure.padStart(9)}  ${verdict.padEnd(15)}${aside}`.trimEnd());
  if (missed) process.exitCode = 1;
}

async function commands() {
  const { peerJobs } = await import("./bench/peer.mjs");
  const jobs = { bare: () => rig.node(rootDir, "-e", "0") };
  const memory = {};
  for (const [size, shape] of Object.entries({ SMALL, YOUNG, LARGE })) {
    for (const [name, args] of Object.entries({ ask: ASK, add: ADD })) {
      const cwd = rig.project(shape);
      jobs[name + size] = () => rig.node(cwd, rig.cli, ...args);
      // The first `todo add` renews the snapshot, and so needs the most.
      memory[name + size] = peakMegabytes(cwd, args);
    }
  }
  // Seeding by a command a todo would take hours at the larger size.
  for (const shape of process.env.LOOPX_BENCH_PEER_SEED ? [SMALL, LARGE] : [SMALL]) {
    for (const [name, job] of Object.entries(peerJobs(rig, shape.todos) ?? {}))
      jobs[`Peer: ${name === "ask" ? "should-run" : "todo add"}, ${shape.todos} todos`] = job;
  }
  const ms = interleave(jobs, ROUNDS);
  const ratio = (work, key, limit) =>
    report(work, ms[key] / ms.bare, "x", limit, `${ms[key].toFixed(0)} ms`);
  ratio("node -e 0", "bare", null);
  for (const [name, work] of Object.entries({ ask: "should-run", add: "todo add" })) {
    ratio(`${work}, 1,000 todos`, `${name}SMALL`, 2.5);
    ratio(`${work}, 10,000 todos and 100,000 commits`, `${name}LARGE`, 4);
    report("  peak memory", memory[`${name}LARGE`], "MB", 120);
    const growth = 100 * (ms[`${name}LARGE`] / ms[`${name}YOUNG`] - 1);
    report("  more time than with a tenth of the commits", growth, "%", 20);
  }
  for (const key of Object.keys(ms)) if (key.startsWith("Peer")) ratio(key, key, null);
}

function peakMegabytes(cwd, args) {
  const print = 'require("fs").writeSync(1, "\\n" + process.resourceUsage().maxRSS)';
  const hook = rig.hook("memory.cjs", `process.on("exit", () => ${print});`);
  const kibibytes = rig
    .node(cwd, "--require", hook, rig.cli, ...args)
    .split("\n")
    .at(-1);
  return (Number(kibibytes) * 1024) / 1e6;
}

function warm() {
  const times = JSON.parse(rig.node(rig.project(LARGE), rig.inProcess, "warm"));
  report("should-run in a warm process, 10,000 todos", median(times), "ms", 3);
}

function rebuild() {
  const cwd = rig.project(LARGE);
  const ask = () => rig.node(cwd, rig.cli, ...ASK);
  const journal = join(cwd, ".loopx", "journal.jsonl");
  utimesSync(journal, new Date(), new Date());
  const { touched } = interleave({ touched: ask }, SLOW_ROUNDS);
  const megabytes = `${(statSync(journal).size / 1e6).toFixed(0)} MB`;
  report("should-run, 100,000 commits, after a touch or a copy", touched, "ms", null, megabytes);
  const rebuilt = () => {
    rmSync(join(cwd, ".loopx", "snapshot.json"));
    ask();
  };
  const ms = interleave({ rebuilt }, SLOW_ROUNDS);
  report("should-run, 100,000 commits, with no snapshot", ms.rebuilt, "ms", 2000);
}

async function year() {
  const cwd = rig.emptyProject();
  rig.node(cwd, rig.inProcess, "year");
  for (const command of ["true", "echo 1"]) rig.node(cwd, rig.cli, "allow", command);
  const reads = [
    "status",
    "todo show T5",
    "turn show R5",
    "history",
    "digest",
    "report --goal-id g1",
  ];
  const jobs = reads.map((read) => [read, () => rig.node(cwd, rig.cli, ...read.split(" "))]);
  const bare = () => rig.node(cwd, "-e", "0");
  const ask = () => rig.node(cwd, rig.cli, ...ASK);
  const ms = interleave({ ...Object.fromEntries(jobs), bare, ask }, SLOW_ROUNDS);
  report("After a year, should-run", ms.ask / ms.bare, "x", 4, `${ms.ask.toFixed(0)} ms`);
  for (const read of reads) {
    const aside = `${ms[read].toFixed(0)} ms`;
    report(`After a year, ${read} against status`, ms[read] / ms.status, "x", 2, aside);
    report("  peak memory", peakMegabytes(cwd, read.split(" ")), "MB", 150);
  }
  report(
    "After a year, autopilot's CPU before its first turn",
    await cpuBeforeFirstTurn(rig, cwd),
    "ms",
    2000,
  );
}

function editor() {
  const script = join(rootDir, "scripts", "bench", "activation.cjs");
  const activate = (cwd, ...flags) =>
    Number(rig.node(cwd, script, join(rig.dist, "extension.js"), ...flags));
  const projects = {
    "in a folder with no goal": rig.emptyProject(),
    "1,000 todos": rig.project(SMALL),
  };
  report(
    "Extension's first activation, 1,000 todos",
    activate(projects["1,000 todos"], "--stay"),
    "ms",
    null,
  );
  for (const [name, cwd] of Object.entries(projects))
    report(
      `Extension activation, ${name}`,
      median(Array.from({ length: 15 }, () => activate(cwd))),
      "ms",
      50,
    );
  report("VSIX", statSync(vsixPath).size / 1e6, "MB", 2.5);
}

async function autopilot() {
  report(
    "Idle autopilot's CPU, 1,000 todos",
    await idleCpuPercent(rig, rig.project(SMALL)),
    "%",
    0.5,
  );
  const delays = await resumeDelays(rig, rig.project(SMALL));
  const slowest = `slowest ${Math.max(...delays).toFixed(0)} ms`;
  report("From an approval to the next agent's first output", median(delays), "ms", 1000, slowest);
}

async function phone() {
  if (!ensureNtfy()) fail("Installing ntfy needs micromamba.");
  const delays = await phoneDelays(rig, rig.project(SMALL));
  const slowest = `slowest ${Math.max(...delays).toFixed(0)} ms`;
  report(
    "From a phone's button to the next agent's first output",
    median(delays),
    "ms",
    2000,
    slowest,
  );
}

function plan() {
  const cwd = rig.emptyProject();
  const items = Array.from({ length: 25_000 }, (_, index) => `- [ ] Task number ${index}\n`);
  writeFileSync(join(cwd, "PLAN.md"), `# Too much\n\n${items.join("")}`);
  const args = [rig.cli, "goal", "add", "--from", "PLAN.md", "--format", "json"];
  const refuse = () => rig.run(cwd, process.execPath, args, { exitCode: 1 });
  if (!refuse().includes("25000 tasks")) fail("The plan was refused for another reason.");
  report("Refusing a plan of 25,000 items", interleave({ refuse }, SLOW_ROUNDS).refuse, "ms", 1000);
}

async function turn() {
  const released = process.env.LOOPX_BENCH_RELEASED;
  const clis = { current: rig.cli, ...(released && { released }) };
  const ms = await turnOverheadMs(rig, clis, 20_000, 30_000);
  report("Added to a turn, at 20,000 files and 30,000 ignored", ms.current.later, "ms", 500);
  report("The same, the first turn in a working tree", ms.current.first, "ms", null);
  if (!released) return;
  const aside = `which adds ${ms.released.later.toFixed(0)} ms`;
  report(
    "The same, against the released build",
    ms.current.later / ms.released.later,
    "x",
    2,
    aside,
  );
}

function checks() {
  report(
    "Check runs of an honest todo, before the final run",
    checkRunsOfHonestTodo(rig),
    "runs",
    2,
  );
}

async function team() {
  const { shouldRun, attended, delays, rates } = await teamFigures(rig, SMALL, ASK, ROUNDS);
  const ways = { "asking the server": shouldRun, "beside an autopilot": attended };
  for (const [way, { local, shared }] of Object.entries(ways))
    report(
      `Shared should-run against local, ${way}`,
      shared / local,
      "x",
      2,
      `${shared.toFixed(0)} ms`,
    );
  const slowest = `slowest ${Math.max(...delays).toFixed(0)} ms`;
  report("From a write until another machine has it", median(delays), "ms", 300, slowest);
  for (const [machines, rate] of rates)
    report(`Commits a second, with ${machines} writing`, rate, "/s", null);
}
