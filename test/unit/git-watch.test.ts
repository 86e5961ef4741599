import { randomBytes } from "node:crypto";
import { chmodSync, readFileSync, rmSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { sweep, usageOf } from "../../src/git/budget";
import { patchOf } from "../../src/git/diff";
import { noteSave } from "../../src/git/owner-saves";
import { Repository } from "../../src/git/repository";
import { latestInventoryOf, readInventory } from "../../src/git/snapshot-file";
import { allRecords, writeRecord } from "../../src/git/turn-records";
import { TurnWatch } from "../../src/git/watch";
import { DAY_MS } from "../../src/kernel/duration";
import { useProject } from "../support/project";

const MIB = 2 ** 20;

async function useWatched() {
  const project = useProject();
  const repository = await Repository.open(project.root, project.env);
  let turns = 0;
  async function turn(work: (watch: TurnWatch) => void) {
    turns += 1;
    const watch = new TurnWatch(repository, repository, {
      id: `R${turns}`,
      startedAt: turns,
      goalId: "ship",
    });
    await watch.begin([], []);
    work(watch);
    const watched = await watch.look();
    rmSync(watch.folder, { recursive: true });
    return watched;
  }
  const kept = () => allRecords(repository).map(({ id }) => id);
  return { ...project, repository, turn, kept };
}

test("over budget, the oldest large turns go first, and never one that a gate is about", async () => {
  const { repository, turn, write, kept } = await useWatched();
  const small = await turn(() => write("a.txt", "1\n"));
  for (let turns = 0; turns < 5; turns += 1)
    await turn(() => write("model.bin", randomBytes(1.5 * MIB)));
  await sweep(repository, {
    now: 9,
    held: ["R2"],
    unfinishedGoals: ["ship"],
    budgetBytes: 5 * MIB,
  });
  expect(kept()).toEqual(["R1", "R2", "R5", "R6"]);
  expect((await usageOf(repository)).historyBytes).toBeLessThan(5 * MIB);
  expect(`${await patchOf(repository, small.span)}`).toContain("+1");
});

test("old turns go, but not the last hundred, an unfinished goal's or one at a gate", async () => {
  const { repository, kept } = await useWatched();
  for (let n = 1; n <= 105; n += 1)
    writeRecord(repository, {
      id: `R${n}`,
      startedAt: n,
      goalId: `goal-${n}`,
      trees: [],
      objects: [],
    });
  await sweep(repository, { now: 31 * DAY_MS, held: ["R2"], unfinishedGoals: ["goal-4"] });
  expect([kept().length, ...kept().slice(0, 3)]).toEqual([102, "R2", "R4", "R6"]);
});

test("what the owner saves in the editor is theirs, unless it is on top of the agent's edit", async () => {
  const { repository, turn, write, path, read } = await useWatched();
  const watched = await turn(({ folder }) => {
    const save = (name: string, content: string): void => {
      const overwritten = read(name) === null ? null : readFileSync(path(name));
      write(name, content);
      noteSave(repository, [folder], name, overwritten);
    };
    save("mine.md", "First thought\n");
    save("mine.md", "Second thought\n");
    save("README.md", "A scratch project\nby me\n");
    write("README.md", "A scratch project\n");
    write("Jenkinsfile", "bad\n");
    save("Jenkinsfile", "bad\n\n");
  });
  expect(watched.shown.map((change) => change.path)).toEqual(["Jenkinsfile", "README.md"]);
  expect(watched.lost).toEqual(["README.md"]);
});

test("an ignored folder of very many files is watched as a whole", async () => {
  const { turn, write, path } = await useWatched();
  write(".git/info/exclude", "data/\n");
  for (let n = 0; n <= 10_000; n += 1) write(`data/${n}`, "");
  expect((await turn(() => write("data/more", ""))).named).toEqual([]);
  // Its links tell which files went with it.
  const { lost } = await turn(() => rmSync(path("data"), { recursive: true }));
  expect(lost.toSorted()).toEqual(
    [...Array.from({ length: 10_001 }, (_, n) => `data/${n}`), "data/more"].sort(),
  );
});

test("in a large repository, folders that git calls clean still give up every change", async () => {
  const { repository, turn, write, path, git } = await useWatched();
  for (let n = 0; n < 1600; n += 1) write(`src/${n % 8}/a-long-name-${n}.txt`, "1\n");
  write(".gitignore", "*.db\n");
  git("add", ".");
  git("commit", "--quiet", "--message=Many");
  git("config", "core.trustctime", "false");
  git("update-index", "--assume-unchanged", "src/0/a-long-name-0.txt");
  // Git is trusted only with an index that is older than the last look.
  await expect
    .poll(() => Date.now() - statSync(repository.index).ctimeMs, { timeout: 9000 })
    .toBeGreaterThan(2100);
  await turn(() => {});
  const watched = await turn(() => {
    write("src/0/a-long-name-0.txt", "2\n");
    chmodSync(path("src/1/a-long-name-1.txt"), 0o600);
    write("src/2/dev.db", "rows");
    write("src/3/deeper/new.txt", "new\n");
    rmSync(path("src/4/a-long-name-4.txt"));
  });
  expect(readInventory(latestInventoryOf(repository)).snapshot.watched.counts).toContainEqual([
    "src/7/",
    200,
  ]);
  expect([...watched.shown, ...watched.named].map(({ path }) => path).sort()).toEqual([
    "src/0/a-long-name-0.txt",
    "src/1/a-long-name-1.txt",
    "src/2/dev.db",
    "src/3/deeper/new.txt",
    "src/4/a-long-name-4.txt",
  ]);
});
