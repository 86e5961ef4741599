// The owner's files that no checkpoint has: those among build output, and those too large to copy.

import { readdirSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { FILES } from "./owners-project";
import { outcomes, useRepository } from "./support";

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
