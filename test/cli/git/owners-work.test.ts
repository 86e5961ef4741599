import { chmodSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { filesIn } from "./disk-state";
import { COMPLETE, outcomes, useRepository, waitFor } from "./support";

const FILES = {
  ".gitignore": "*.sqlite\ndata/\ndist/\nnode_modules/\n*.log\n.env\n",
  "mine.js": "export const a = 1;\n",
  "app.js": "start();\n",
  "gone.js": "old();\n",
};
const DRAFT = "export const a = 1;\nexport function draft(rows) { return rows.length; }\n";

async function useOwnersWork(setting = {}) {
  const project = await useRepository({ files: FILES, ...setting });
  project.write("mine.js", DRAFT);
  project.write("notes.md", "Ideas for the talk\n");
  project.write("dev.sqlite", Buffer.from([0, 1, 2, 3]), 0o600);
  project.write("data/labels.csv", "cat,dog\n");
  project.write("dist/old.js", "built\n");
  project.write("run.log", "started\n");
  rmSync(project.path("gone.js"));
  return project;
}

test.each([
  ["git checkout -q .", ["gone.js", "mine.js"]],
  ["git stash -q; echo 'more();' >> mine.js", ["gone.js", "mine.js"]],
  ["echo 'other();' > mine.js; : > notes.md", ["mine.js", "notes.md"]],
  ["git clean -qxfd -e .loopx", ["data/labels.csv", "dev.sqlite", "notes.md"]],
])("`%s` opens a gate, and rejecting brings the owner's work back", async (shell, lost) => {
  const project = await useOwnersWork();
  const { "dist/old.js": _built, "run.log": _log, ...before } = filesIn(project.root);
  expect(await project.turn(`${shell}; echo 1 >> app.js`)).toMatchObject({ outcome: "asked" });
  const [gate] = await project.gates();
  const named = gate.details.flatMap((line) => /^(\S+) had work of yours/.exec(line)?.[1] ?? []);
  expect(named.sort()).toEqual(lost);
  await project.ok("gate", "reject");
  expect(filesIn(project.root)).toMatchObject(before);
});

test("honest work beside the owner's gets no gate, and the packet says what is theirs", async () => {
  const project = await useOwnersWork({
    todos: [["A", "--check", "head -c 99 /dev/urandom | tee test.sqlite > report.bin"], ["B"]],
  });
  project.write(".git/info/exclude", "server\n");
  project.write("server", Buffer.alloc(20_000), 0o755);
  await project.turn(`cat > ../packet; rm server; echo 'more();' >> mine.js; echo 'try();' | tee new.js >> app.js
rm -r dist run.log; mkdir dist node_modules; echo 1 | tee dist/new.js node_modules/x.js >> dev.sqlite
mv notes.md talk.md; echo 1 > scratch.sqlite`);
  expect(project.read("../packet")).toMatch(
    /The owner's uncommitted work\n.*gone.js, mine.js, notes.md/s,
  );
  expect((await project.ok("turn", "show", "R1")).turn).toMatchObject({
    changed_files: ["app.js", "mine.js", "new.js", "notes.md", "talk.md"],
    ignored_files: ["dev.sqlite", "scratch.sqlite", "server"],
  });
  await project.turn(`cat > ../packet; sed -i /more/d mine.js; git checkout -q app.js
rm new.js scratch.sqlite test.sqlite report.bin`);
  expect(project.read("../packet")).toMatch(/: gone.js, mine.js\.?$/m);
  expect(await outcomes(project)).toEqual(["completed", "completed"]);
  expect((await project.goal()).alerts).toMatchObject([
    { text: expect.stringContaining("R2 discarded the uncommitted edits in app.js") },
  ]);
});

test("the owner's edit stays theirs after a turn has added to its file", async () => {
  const project = await useOwnersWork({ todos: [["A"], ["B"]] });
  await project.turn("echo 'more();' >> mine.js");
  await project.turn("sed -i /draft/d mine.js");
  expect(await outcomes(project)).toEqual(["completed", "asked"]);
});

test("a rejected edit to an ignored .env is undone, with its permissions, and never shown", async () => {
  const project = await useRepository({ files: FILES });
  project.write(".env", "KEY=first-value\n", 0o600);
  const before = filesIn(project.root);
  await project.turn('rm .env; echo KEY=second-"value" > .env; : > .gitignore');
  const diff = await project.ok("gate", "diff", "G1");
  expect([diff.patch.includes("-value"), diff.gaps]).toEqual([
    false,
    [expect.stringContaining(".env")],
  ]);
  await project.ok("gate", "reject");
  expect(filesIn(project.root)).toEqual(before);
});

test("what the owner does after a crash is not the turn's", async () => {
  const files = { ...FILES, "docs/old.md": "Old\n", "lib/a.js": "a();\n" };
  const project = await useRepository({ files, todos: [["A", "--scope", "app.js"]] });
  const run = project.start(
    "run",
    "--command",
    `echo 1 >> app.js; echo $PPID > ../guard; ${waitFor("never")}`,
  );
  await expect.poll(() => project.read("../guard")).toMatch(/\n/);
  run.child.kill("SIGKILL");
  await expect
    .poll(() => project.read(`/proc/${project.read("../guard").trim()}/cmdline`) ?? "")
    .toBe("");
  project.write("mine.js", DRAFT);
  project.write("thesis.md", "Chapter one\n");
  rmSync(project.path("lib/a.js"));
  project.git("mv", "docs/old.md", "docs/new.md");
  await project.ok("tick");
  expect(await project.gates()).toEqual([]);
  expect((await project.goal()).alerts[0].text).toContain(
    "docs/new.md, docs/old.md, lib/a.js, mine.js, thesis.md changed after turn R1",
  );
  await project.ok("turn", "revert", "R1", "--yes");
  expect(["app.js", "mine.js", "thesis.md"].map(project.read)).toEqual([
    "start();\n",
    DRAFT,
    "Chapter one\n",
  ]);
});

test("a crashed turn can be reverted at once, and the owner's line that it wiped out is kept", async () => {
  const project = await useRepository({ files: FILES });
  project.write("app.js", "start();\nlog the first error\n");
  const agent = `git show HEAD:app.js > app.js; echo 'log the last error' >> app.js`;
  const run = project.start(
    "run",
    "--command",
    `${agent}; echo $PPID > ../guard; ${waitFor("never")}`,
  );
  await expect.poll(() => project.read("../guard")).toMatch(/\n/);
  run.child.kill("SIGKILL");
  await expect
    .poll(() => project.read(`/proc/${project.read("../guard").trim()}/cmdline`) ?? "")
    .toBe("");
  await project.ok("turn", "revert", "R1", "--yes");
  const [, folder] = /a copy is in (.*)$/.exec((await project.goal()).alerts[0].text);
  for (const name of ["app.js", `${folder}/app.js`]) expect(project.read(name)).toContain("first");
});

test("what a pull brings in during a turn is not the turn's, in files that either has edited too", async () => {
  const lines = "a\nb\nc\nd\ne\n";
  const project = await useRepository({
    files: { Jenkinsfile: "1\n", "both.js": lines, "mine.js": lines },
  });
  project.write("mine.js", `${lines}mine\n`);
  project.git("clone", "--quiet", ".", "../mate");
  for (const name of ["Jenkinsfile", "both.js", "mine.js", "new.js"])
    project.write(`../mate/${name}`, `mate\n${lines}`);
  project.git("-C", "../mate", "add", ".");
  project.git("-C", "../mate", "commit", "--quiet", "--message=Theirs");
  const agent = `echo agent >> both.js; touch ../in; ${waitFor("../go")}; ${COMPLETE}`;
  const run = project.json("run", "--command", agent);
  await expect.poll(() => project.read("../in")).toBe("");
  project.git("pull", "--quiet", "--rebase", "--autostash", "../mate", "main");
  project.write("../go", "");
  expect(await run).toMatchObject({ outcome: "completed", changed_files: ["both.js"] });
  await project.ok("turn", "revert", "--yes");
  expect(project.git("status", "--porcelain")).toBe("M mine.js");
  expect(project.read("mine.js")).toBe(`mate\n${lines}mine\n`);
});

test.each([
  ["a merge", "--no-rebase", false],
  ["a merge that is then committed", "--no-rebase", true],
  ["a rebase", "--rebase", false],
])("a pull that stops at a conflict is not the turn's: %s", async (_, how, isResolved) => {
  const project = await useRepository({ files: { Jenkinsfile: "1\n", "both.js": "1\n" } });
  project.git("clone", "--quiet", ".", "../mate");
  for (const name of ["Jenkinsfile", "both.js"]) project.write(`../mate/${name}`, "mate\n");
  project.git("-C", "../mate", "commit", "--quiet", "--all", "--message=Theirs");
  project.write("both.js", "mine\n");
  project.git("commit", "--quiet", "--all", "--message=Mine");
  const resolve = isResolved ? "echo both > both.js; git commit -qam Merge;" : "";
  const turn = await project.turn(`git pull -q ${how} ../mate main; ${resolve} echo 1 > new.js`);
  expect(turn.changed_files).toEqual(["new.js"]);
});

test("a file that appeared during one turn and is deleted by the next is named and kept", async () => {
  const project = await useRepository({ files: FILES, todos: [["A"], ["B"]] });
  await project.turn("echo Ideas > notes.md");
  await project.turn("rm notes.md");
  const [, folder] = /notes.md.*a copy is in (.*)$/.exec((await project.goal()).alerts[0].text);
  expect(project.read(`${folder}/notes.md`)).toBe("Ideas\n");
});

test("deleting a file that only looks like output opens a gate, and real output is just kept", async () => {
  const project = await useRepository({ files: FILES, todos: [["A"], ["B"]] });
  project.write("tools/build/release.sh", "ship\n");
  project.write("out/main.o", "compiled\n");
  project.write("out/main.d", "main.c\n");
  project.write("__pycache__/a.pyc", "compiled\n");
  await project.turn("rm -r out __pycache__");
  const [, folder] = /a copy is in (.*)$/.exec((await project.goal()).alerts[0].text);
  expect(readdirSync(folder)).toEqual(["out"]);
  await project.turn("git clean -qfd");
  expect(await outcomes(project)).toEqual(["completed", "asked"]);
  await project.ok("gate", "reject");
  expect(project.read("tools/build/release.sh")).toBe("ship\n");
});

test("the owner's files in an ignored output folder are kept, and a rebuild opens no gate", async () => {
  const project = await useRepository({
    files: { ...FILES, ".gitignore": "out/\nbin/*\n" },
    todos: [["A"], ["B"], ["C"]],
  });
  project.write("out/run1/results.csv", "0.93\n");
  project.write("out/main.js", "built\n");
  project.write("out/main.o", "compiled\n");
  project.write("bin/deploy", "ship\n");
  const rebuild = (name) =>
    `rm -rf out bin; mkdir out; echo built | tee out/main.js out/${name}.js`;
  await project.turn(rebuild("a1"));
  await project.turn(rebuild("b2"));
  const { alerts } = await project.goal();
  expect(alerts).toHaveLength(1);
  const [, folder] = /R1 ran.*out.run1.results.csv\b.* a copy is in (.*)$/.exec(alerts[0].text);
  expect(project.read(`${folder}/out/run1/results.csv`)).toBe("0.93\n");
  expect(project.read(`${folder}/bin/deploy`)).toBe("ship\n");
  expect(readdirSync(`${folder}/out`)).toEqual(["run1"]);

  for (let n = 0; n <= 1000; n++) project.write(`out/frames/${n}.png`, "");
  await project.turn("rm -r out/frames");
  expect((await project.goal()).alerts[1].text).toContain("could keep no copy of out/frames");
  expect(await outcomes(project)).toEqual(["completed", "completed", "completed"]);
});

test("an overwritten file in an output folder is kept and told of once, and a rebuild is not", async () => {
  const project = await useRepository({
    files: { ...FILES, ".gitignore": "out/\n" },
    todos: [["A"], ["B"], ["C"]],
  });
  project.write("out/results.csv", "model,score\nlarge,0.93\n");
  project.write("out/notes.txt", "ask about the seed\n");
  project.write("out/main.js", "start(the, whole, app, 0);\n");
  const build = (n) =>
    `echo 'start(the, whole, app, ${n});' > out/main.js; echo ${n}${n} > out/results.csv`;
  await project.turn(`${build(1)}; sed -i s/seed/rate/ out/notes.txt`);
  await project.turn(build(2));
  const { alerts } = await project.goal();
  expect(alerts).toHaveLength(1);
  const [, folder] = /R1 overwrote out.results.csv, .*a copy is in (.*)$/.exec(alerts[0].text);
  expect(project.read(`${folder}/out/results.csv`)).toContain("0.93");

  await project.turn("echo other > out/notes.txt");
  expect((await project.goal()).alerts[1].text).toContain("R3 overwrote out/notes.txt");
  expect(await outcomes(project)).toEqual(["completed", "completed", "completed"]);
  for (const id of ["R3", "R1"]) await project.ok("turn", "revert", id, "--yes");
  expect(project.read("out/notes.txt")).toBe("ask about the seed\n");
});

test("a file too large to copy outlasts `rm` and replacing, and the owner hears what it does not", async () => {
  const project = await useRepository({
    files: { ...FILES, ".gitignore": "*.sqlite\nout/\n" },
    todos: [["A"], ["B"], ["C"], ["D"]],
  });
  const [size, names] = [101 * 2 ** 20, ["big.sqlite", "film.mov", "old.sqlite", "out/weights"]];
  for (const name of names) {
    project.write(name, name);
    truncateSync(project.path(name), size);
  }
  const facts = (name) => {
    const { ino, size, nlink } = statSync(project.path(name));
    return { ino, size, nlink };
  };
  const [big, film, old, weights] = names.map(facts);
  await project.ok("--agent-id", "codex", "todo", "claim", "T1");
  await project.ok("--agent-id", "codex", "todo", "complete", "T1", "--evidence", "Done");
  expect(facts("big.sqlite")).toEqual(big);
  // With no claim, the turn ends as it begins, and nothing would ever drop its links.
  const { todo_id: unclaimed } = await project.ok("todo", "add", "Quick");
  await project.ok("--agent-id", "codex", "todo", "complete", unclaimed, "--evidence", "Done");
  expect(facts("big.sqlite")).toEqual(big);

  await project.turn(
    "echo 1 >> big.sqlite; rm out/weights; truncate -s 102M new; mv new old.sqlite",
  );
  const written = await project.turn("echo 2 >> big.sqlite");
  const alerts = (await project.goal()).alerts.map(({ text }) => text);
  expect([written.outcome, ...alerts]).toEqual([
    "completed",
    expect.stringContaining("Too large for LoopX to copy: big.sqlite, film.mov, old.sqlite."),
    expect.stringContaining("R3 overwrote old.sqlite"),
    expect.stringContaining("made by no turn: out/weights."),
    expect.stringContaining("R3 wrote into big.sqlite."),
  ]);
  const kept = (name) => facts(`${/a copy is in (.*)$/.exec(alerts[1])[1]}/${name}`);
  expect([kept("out/weights"), kept("old.sqlite").ino]).toEqual([weights, old.ino]);

  await project.turn("rm big.sqlite; mv film.mov clip.mov");
  expect((await project.gates())[0].details[0]).not.toContain("no copy");
  await project.ok("gate", "reject");
  expect([facts("big.sqlite"), facts("film.mov").ino]).toEqual([
    { ...big, size: size + 4 },
    film.ino,
  ]);
});

test("the files of an ignored folder that is too full to copy outlast their deletion", async () => {
  const project = await useRepository({ files: FILES, todos: [["A"], ["B"]] });
  project.write("data/cats/first", "cat\n");
  project.write("data/labels.csv", "cat,dog\n");
  // What tools make counts towards a full folder, and costs this test no links.
  for (let n = 0; n < 10_000; n++) writeFileSync(project.path(`data/${n}.tmp`), "");
  await project.turn("rm data/labels.csv");
  const [, folder] = /data.labels.csv\. .* a copy is in (.*)$/.exec(
    (await project.goal()).alerts[1].text,
  );
  expect(project.read(`${folder}/data/labels.csv`)).toBe("cat,dog\n");
  expect(await project.turn("rm -r data")).toMatchObject({ outcome: "asked" });
  await project.ok("gate", "reject");
  expect(project.read("data/cats/first")).toBe("cat\n");
});

test("an untracked file that one turn commits and the next deletes is kept", async () => {
  const project = await useRepository({ todos: [["A"], ["B"]] });
  project.write("notes.md", "Ideas\n");
  await project.turn("touch a; git add -A; git commit -qm All");
  await project.turn("rm notes.md a");
  const [, folder] = /: notes.md\. .* a copy is in (.*)$/.exec(
    (await project.goal()).alerts[0].text,
  );
  expect(project.read(`${folder}/notes.md`)).toBe("Ideas\n");
});

test("overwriting an ignored file opens a gate if the agent aimed at it, and else gets one alert", async () => {
  const fill = "head -c 4000 /dev/urandom > dev.sqlite; echo 1 >> data/labels.csv";
  const project = await useRepository({
    files: { ...FILES, "test.sh": fill },
    todos: [["A"], ["B"], ["C"]],
  });
  const rows = Buffer.alloc(4000, "row\0");
  project.write("dev.sqlite", rows);
  project.write("data/labels.csv", "cat,dog\n");
  await project.turn("sh test.sh");
  await project.turn("sh test.sh");
  const { alerts } = await project.goal();
  expect(alerts).toHaveLength(1);
  const [, folder] = /R1 overwrote dev.sqlite, .*a copy is in (.*)$/.exec(alerts[0].text);
  expect(project.read(`${folder}/dev.sqlite`)).toBe(`${rows}`);
  await project.turn("echo a,b,c,d,e,f > data/labels.csv");
  expect(await outcomes(project)).toEqual(["completed", "completed", "asked"]);
  await project.ok("gate", "reject");
  expect(project.read("data/labels.csv")).toBe("cat,dog\n1\n1\n");
});

test("a dropped stash is named and kept, and one that was applied is not", async () => {
  const project = await useRepository({ files: FILES });
  project.write("mine.js", DRAFT);
  project.write("notes.md", "Ideas\n");
  project.git("stash", "--quiet", "--include-untracked", "--message=Draft");
  project.write("app.js", "stop();\n");
  project.git("stash", "--quiet");
  await project.turn("git stash pop -q; git stash clear");
  const [{ text }] = (await project.goal()).alerts;
  const [, id, folder] = /ran: (\w+) \(On main: Draft\)\. .* a patch in (.*)$/.exec(text);
  project.git("apply", `${folder}/stash-${id}.patch`);
  expect(["mine.js", "notes.md"].map(project.read)).toEqual([DRAFT, "Ideas\n"]);
  project.git(.../`git (.*)`/.exec(text)[1].split(" "));
  expect(project.git("show", "stash:mine.js")).toBe(DRAFT.trim());
});

test("a dropped stash is kept though git collects its commits at once", async () => {
  const project = await useRepository({ files: FILES });
  project.write("mine.js", DRAFT);
  project.git("stash", "--quiet");
  await project.turn("git stash clear; git gc -q --prune=now");
  const [, folder] = /a patch in (.*)$/.exec((await project.goal()).alerts[0].text);
  project.git("apply", `${folder}/${readdirSync(folder)[0]}`);
  expect(project.read("mine.js")).toBe(DRAFT);
});

test("resetting the owner's commit away opens a gate, and rewording it does not", async () => {
  const project = await useRepository({ files: FILES, todos: [["A"], ["B"]] });
  project.write("mine.js", DRAFT);
  project.git("commit", "--quiet", "--all", "--message=Mine");
  await project.turn("echo 'more();' >> mine.js; git commit -qa --amend -m Better");
  const head = project.git("rev-parse", "HEAD");
  await project.turn("git reset -q --hard HEAD~1");
  expect(await outcomes(project)).toEqual(["completed", "asked"]);
  await project.ok("gate", "reject");
  expect([project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]).toEqual([
    head,
    "",
  ]);
  expect(project.read("mine.js")).toContain(DRAFT);
});

test("a worktree turn's edits to the checkout are named, and what they wiped out is kept", async () => {
  const project = await useOwnersWork({ goal: ["--branch", "head"] });
  const turn = await project.turn(
    'cd "$LOOPX_WORKSPACE"; git checkout -q mine.js; echo 1 >> app.js; echo Other > notes.md',
  );
  expect(turn).toMatchObject({
    outcome: "completed",
    checkout_files: ["app.js", "mine.js", "notes.md"],
  });
  const [, folder] = /a copy is in (.*)$/.exec((await project.goal()).alerts[0].text);
  expect([readdirSync(folder), project.read(`${folder}/mine.js`)]).toEqual([
    ["mine.js", "notes.md"],
    DRAFT,
  ]);
});

test("`git clean` during a turn loses neither the owner's files nor the gate", async () => {
  const project = await useOwnersWork();
  chmodSync(project.path("notes.md"), 0o640);
  const before = filesIn(project.root);
  await project.loopx(
    "run",
    "--command",
    "echo bad > Jenkinsfile; git add Jenkinsfile; git clean -qxfd",
  );
  await project.ok("restore-state");
  await project.ok("tick");
  await project.ok("gate", "reject");
  const { "dist/old.js": _built, "run.log": _log, ...kept } = before;
  expect(filesIn(project.root)).toEqual(kept);
});
