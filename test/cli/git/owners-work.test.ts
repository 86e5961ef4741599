import { chmodSync, readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { filesIn } from "./disk-state";
import { DRAFT, FILES, useOwnersWork } from "./owners-project";
import { COMPLETE, outcomes, useRepository, waitFor } from "./support";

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
