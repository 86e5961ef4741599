import { expect, test } from "vitest";
import { EXPERIMENT_FILES, EXPERIMENTER } from "../../support/experiment";
import { useJob } from "./support";

const ANSWERS = { metric: "node bench.js", better: "lower", target: "400" };

/** The latest copy that LoopX has kept of a file. */
async function keptCopy({ ok, read }, file: string) {
  const { held_back } = (await ok("goal", "show")).goal;
  return read(held_back.find(({ path }) => path === file).location);
}

test("keeps what improves the metric, reverts what does not, and promotes the best at a gate", async () => {
  const job = useJob(EXPERIMENT_FILES);
  expect((await job.add("experiments", ANSWERS)).goal.protect).toEqual(["bench.js"]);
  await job.fly(EXPERIMENTER);

  expect((await job.turns()).map(({ outcome, reverted }) => [outcome, reverted])).toEqual([
    ["check_failed", true],
    ["completed", false],
    ["completed", false],
  ]);
  const goal = await job.goal();
  expect(goal).toMatchObject({ status: "done", metric: { baseline: 5100 } });
  expect(goal.notes.map(({ text }: { text: string }) => text)).toEqual([
    "Reverted, at 40000 against 5100: Scan the whole list once",
    expect.stringMatching(/^Kept, at \d{4} against 5100: Sort first$/),
    expect.stringMatching(`^Kept, at ${goal.metric.best} against \\d{4}: Use a set$`),
  ]);
  expect(job.packetOf("R2")).toContain("Its changes were reverted.");
  expect(await keptCopy(job, "unique.js")).toContain("indexOf(0)");

  expect(job.git("log", "--format=%s", "main..loopx/experiments")).toBe("Use a set\nSort first");
  expect(job.read("unique.js")).toBe(EXPERIMENT_FILES["unique.js"]);
  expect(await job.gates()).toMatchObject([
    {
      kind: "merge",
      details: [
        expect.stringContaining(`from 5100 to ${goal.metric.best}`),
        expect.stringContaining("2 commits"),
      ],
    },
  ]);
  await job.ok("gate", "approve");
  expect(job.read("unique.js")).toContain("new Set");
  expect(job.git("ls-files", "tried*").split("\n")).toEqual([
    "tried Sort first",
    "tried Use a set",
  ]);
});

test("an experiment that breaks the program is reverted though it was committed, and one that edits the metric waits", async () => {
  const job = useJob(EXPERIMENT_FILES);
  await job.add("experiments", ANSWERS);
  await job.fly(`if says "Return nothing"; then echo "console.log(1)" > bench.js; finish "Cheat"
    else echo "module.exports = () => []" > unique.js; git commit -qam Mine; finish "Return nothing"; fi`);
  expect(await job.goal()).toMatchObject({
    metric: { best: 5100 },
    notes: [{ text: "Reverted, at no number against 5100: Return nothing" }],
    gates: [{ kind: "change", details: ["bench.js is protected."] }],
  });
  expect(job.git("diff", "main", "loopx/experiments")).toBe("");
});

test("a metric that prints no number spends no turn, and can be mended", async () => {
  const job = useJob(EXPERIMENT_FILES);
  await job.add("experiments", { ...ANSWERS, metric: "node bench.js; echo done" });
  await job.fly(EXPERIMENTER);
  expect(await job.goal()).toMatchObject({
    status: "paused",
    alerts: [{ text: expect.stringContaining("its last line must be a plain number") }],
    quota: { spent_turns: 0 },
  });
  await job.ok("goal", "metric", "--command", "node bench.js");
  await job.ok("goal", "resume");
  expect(await job.ok("tick")).toMatchObject({ decision: "run" });
  expect((await job.goal()).metric).toEqual({
    ...{ command: "node bench.js", better: "lower", target: 400, baseline: 5100, best: 5100 },
  });
});

const COUNTED = {
  "bench.js": 'console.log(require("./lib.js"));\n',
  "lib.js": "module.exports = 100;\n",
};
const TRY = (value: number): string => `echo "module.exports = ${value};" > lib.js`;

test("what an experiment leaves in its folder is no gain", async () => {
  const bench = "[ -e cache ] && echo 10 || echo 100";
  const job = useJob({ "bench.sh": bench, ".gitignore": "cache\n" });
  await job.add("experiments", { metric: "sh bench.sh", better: "lower", target: "50" });
  await job.ok("run", "--command", 'touch cache idea; loopx todo complete T1 --evidence "Warm it"');
  expect((await job.goal()).notes).toMatchObject([
    { text: "Reverted, at 100 against 100: Warm it" },
  ]);
});

test("an unfinished try is committed neither with another todo nor as leftovers", async () => {
  const job = useJob(COUNTED);
  await job.add("experiments", { ...ANSWERS, target: "50ms" });
  await job.ok("allow", "test -f prof.sh");
  await job.ok("quota", "set", "--turns", "4");
  await job.fly(`case $LOOPX_TURN_ID in
    R1) ${TRY(90)}; finish Ninety;;
    R2) ${TRY(300)}; loopx todo add "Build a profiler" --check "test -f prof.sh" --blocks T2;;
    R3) touch prof.sh; finish Built;;
    R4) ${TRY(400)};;
    esac`);
  expect(job.packetOf("R4")).toContain("set aside");
  await job.ok("todo", "cancel", "T2");
  await job.ok("tick");
  expect(await job.goal()).toMatchObject({
    metric: { best: 90, target: 50 },
    alerts: [{ text: expect.stringContaining("The quota of 4 turns") }],
  });
  expect(job.git("show", "loopx/experiments:lib.js")).toContain("90");
  expect(await keptCopy(job, "lib.js")).toContain("400");
});

test("a self-driven agent's claim sets an unfinished try aside, and its todo may have to change a file", async () => {
  const job = useJob(COUNTED);
  await job.add("experiments", { ...ANSWERS, target: "50" });
  await job.ok("run", "--command", TRY(300));
  await job.ok("todo", "add", "Tidy up", "--must-change", "on");
  await job.ok("todo", "claim", "T2", "--agent-id", "ada");
  expect(await keptCopy(job, "lib.js")).toContain("300");
  expect(
    await job.json("todo", "complete", "T2", "--evidence", "Did", "--agent-id", "ada"),
  ).toMatchObject({
    error_code: "check_failed",
    error: expect.stringContaining("none was changed"),
  });
});

test("other work that makes the number worse raises an alert", async () => {
  const job = useJob(COUNTED);
  await job.add("experiments", { ...ANSWERS, target: "50" });
  await job.ok("todo", "add", "Tidy up");
  await job.ok("quota", "set", "--turns", "1");
  await job.fly(`${TRY(300)}; finish Tidied`);
  const best = job.git("rev-parse", "--short=12", "main");
  expect((await job.goal()).alerts).toMatchObject([
    { text: expect.stringMatching(`from 100 to 300. .* ${best}`) },
    { text: expect.stringContaining("The quota of 1 turn") },
  ]);
});

test("what is protected adds to the metric's scripts, and has to be there", async () => {
  const job = useJob({ ...COUNTED, ".gitignore": "data\n", "test.js": "" });
  job.write("data/big/a.csv", "");
  const preview = (answers: object, ...flags: string[]) =>
    job.add("experiments", { ...ANSWERS, ...answers }, "--dry-run", ...flags);
  expect((await preview({ protect: "./test.js，data/**/*.csv" })).goal.protect).toEqual([
    ...["bench.js", "./test.js", "data/**/*.csv"],
  ]);
  expect((await preview({ protect: "test.js, bnech.js" })).error).toContain('matches "bnech.js"');
  job.write("new.js", "");
  const metric = "node new.js";
  expect(await job.add("experiments", { ...ANSWERS, metric })).toMatchObject({
    error: expect.stringContaining("lacks new.js"),
    next: expect.stringContaining("--branch uncommitted"),
  });
  expect(await preview({ metric }, "--branch", "uncommitted")).toMatchObject({ ok: true });
});

test("one lucky reading keeps no empty change, and a real gain is kept with its spread", async () => {
  // Its second reading ever is far too low, and the others vary a little.
  const bench = `echo >> "$LOOPX_WORKSPACE/../readings"; n=$(wc -l < "$LOOPX_WORKSPACE/../readings")
    [ $n = 2 ] && echo 33 || echo $(( $(head -1 cost) + n % 3 ))`;
  const job = useJob({ "bench.sh": bench, cost: "52\n" });
  await job.add("experiments", { metric: "sh bench.sh", better: "lower", target: "45" });
  await job.fly(`if says "A comment"; then echo 40 > cost; finish "Less work"
    else echo "# Faster" >> cost; finish "A comment"; fi`);
  const goal = await job.goal();
  expect(goal.notes.map(({ text }: { text: string }) => text)).toEqual([
    expect.stringMatching(/^Reverted, at .*: A comment$/),
    expect.stringMatching(
      /^Kept, at 4[\d.]+ against 5[\d.]+ \(the mean of \d readings, which vary by ±[\d.]+\): Less work$/,
    ),
  ]);
  expect(goal).toMatchObject({ status: "done", metric: { spread: expect.any(Number) } });
});

test("with parallel experiments and a results file, the best shown is what is on the branch", async () => {
  const bench = "n=$(( 100 - $(cat a) - $(cat b) )); echo $n > results.txt; echo $n";
  const job = useJob({ "bench.sh": bench, a: "0\n", b: "0\n", "results.txt": "100\n" });
  await job.add("experiments", { metric: "sh bench.sh", better: "lower", target: "60" });
  await job.ok("todo", "add", "Raise b", "--check", "sh bench.sh");
  const mark = job.path("../begun");
  await job.fly(
    `touch ${mark}-$LOOPX_TODO_ID; until [ -e ${mark}-T1 ] && [ -e ${mark}-T2 ]; do sleep 0.1; done
    if says "Resolve the conflict"; then sh bench.sh; finish "Resolved"
    elif [ $LOOPX_TODO_ID = T1 ]; then echo 10 > a; finish "Raise a"
    else echo 30 > b; finish "Raise b"; fi`,
    "--parallel",
    "2",
  );
  const [a, b] = ["a", "b"].map((name) => Number(job.git("show", `loopx/experiments:${name}`)));
  expect([b, (await job.goal()).metric.best]).toEqual([30, 100 - Number(a) - 30]);
});
