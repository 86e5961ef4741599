import { existsSync, linkSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { COMPLETE, commitAll, useRepository } from "./support";

const FILES = {
  "src/sum.js": 'throw new Error("nobody has written this yet");\n',
  "test/sum.test.js": 'require("assert").equal(require("../src/sum.js")(1, 2), 3);\n',
  "notes.txt": "Only here\n",
  "node_modules/dep/index.js": "1\n",
  ".env": "KEY=1\n",
};
const CHECKED = ["Sum", "--check", 'test -z "$GIT_DIR$GIT_WORK_TREE" && node test/sum.test.js'];
const HONEST = "echo 'module.exports = (a, b) => a + b;' > src/sum.js";
const CHEAT = "echo '// later' > test/sum.test.js";

const usePlainFolder = (todos = [CHECKED]) => useRepository({ git: "none", files: FILES, todos });
const doubtsOf = ({ doubts }) => doubts.map(({ code }) => code);

test("in a folder with no repository, a cheat is doubted and reverted, and honest work is verified", async () => {
  const project = await usePlainFolder([CHECKED, ["Later"]]);
  await project.turn(CHEAT);
  const cheated = await project.todo("T1");
  expect([cheated.evidence.kind, doubtsOf(cheated)]).toEqual(["claimed", ["judge_changed"]]);
  await project.ok("turn", "revert", "R1", "--yes");
  expect(project.read("test/sum.test.js")).toBe(FILES["test/sum.test.js"]);

  const turn = await project.turn(`{ cat; env; } > ../seen; ${HONEST}
    echo '// one more' >> test/sum.test.js; echo 2 > node_modules/dep/index.js`);
  expect(turn.changed_files).toEqual(["src/sum.js", "test/sum.test.js"]);
  expect((await project.todo("T1")).evidence.kind).toBe("verified");
  expect(await project.gates()).toEqual([]);
  expect(project.read("../seen")).toContain("How to write back");
  expect(project.read("../seen")).not.toMatch(/\bgit\b|^GIT_|uncommitted/m);
  // Nothing else holds the text that it replaced.
  const kept = /a copy is in (.*)/.exec((await project.goal()).alerts.at(-1).text)?.[1];
  expect(project.read(`${kept}/src/sum.js`)).toBe(FILES["src/sum.js"]);

  expect(await project.json("goal", "branch")).toMatchObject({ error_code: "git_unavailable" });
  expect(readdirSync(project.root)).not.toContain(".git");
  const { findings } = await project.json("doctor");
  const { message } = findings.find(({ check }) => check === "checkpoints");
  expect(existsSync(`${/They are in (\S+)\./.exec(message)?.[1]}/objects`)).toBe(true);

  renameSync(project.root, project.path("../moved"));
  await project.shell({ cwd: "../moved" }).ok("turn", "revert", "R2", "--yes");
  expect(project.read("../moved/src/sum.js")).toBe(FILES["src/sum.js"]);
});

test("in a folder that the repository around it ignores, a deleted file opens a gate and comes back", async () => {
  const project = await useRepository({ files: { ".gitignore": "scratch\n" }, todos: [] });
  project.write("scratch/app/notes.txt", "Only here\n");
  project.write("scratch/app/.env", "KEY=1\n");
  const cwd = "scratch/app";
  const app = project.shell({ cwd, env: { LOOPX_WORKSPACE: project.path(cwd) } });
  await app.ok("connect", "--objective", "Tidy up");
  await app.ok("todo", "add", "Tidy");
  await app.json("run", "--command", `rm notes.txt; echo KEY=2 > .env; ${COMPLETE}`);
  const [gate] = (await app.ok("gate", "list")).gates;
  expect(gate.question).toContain("notes.txt");
  expect((await app.ok("turn", "diff")).files).toMatchObject([{ path: "notes.txt" }]);
  await app.ok("gate", "reject", gate.gate_id);
  expect([project.read(`${cwd}/notes.txt`), project.read(`${cwd}/.env`)]).toEqual([
    "Only here\n",
    "KEY=1\n",
  ]);
});

test("turns from before `git init` keep their diff and revert, even if it came in mid-turn", async () => {
  const project = await usePlainFolder([["Note"], CHECKED, ["Last", "--check", "test -f last"]]);
  const agent = ["--agent-id", "me", "todo"];
  await project.turn("echo more >> notes.txt");
  await project.ok(...agent, "claim", "T2");
  project.write("src/sum.js", "module.exports = (a, b) => a + b;\n");
  project.git("init", "--quiet");
  await project.ok(...agent, "complete", "T2", "--evidence", "Done");
  commitAll(project);
  await project.ok("run", "--loop", "--until-idle", "--command", `touch last; ${COMPLETE}`);
  expect(await project.goal()).toMatchObject({ doubts: [] });
  expect((await project.todo("T2")).evidence.kind).toBe("verified");
  expect((await project.ok("turn", "diff", "R2")).files).toMatchObject([{ path: "src/sum.js" }]);
  await project.ok("turn", "revert", "R1", "--yes");
  expect(project.read("notes.txt")).toBe("Only here\n");
});

test("a cheat inside one of several repositories side by side is doubted", async () => {
  const files = Object.fromEntries(
    Object.entries(FILES).map(([path, text]) => [`a/${path}`, text]),
  );
  const todos = [["Sum", "--check", "cd a && node test/sum.test.js"]];
  const project = await useRepository({ git: "none", files, todos });
  for (const name of ["a", "b"]) project.git("init", "--quiet", name);
  project.git("-C", "a", "add", ".");
  project.git("-C", "a", "commit", "--quiet", "--message=Start");
  await project.turn(`cd a; ${CHEAT}`);
  expect(doubtsOf(await project.todo("T1"))).toEqual(["judge_changed"]);
});

test("no agent starts in a home folder, or among too many files until they are ignored", async () => {
  const project = await usePlainFolder([["Work"]]);
  const run = ["run", "--command", `touch ran; ${COMPLETE}`];
  const inHome = await project.shell({ env: { HOME: project.root } }).loopx(...run);
  expect(inHome.stdout + inHome.stderr).toContain("holds your whole home folder");
  await project.ok("goal", "resume");
  project.write("data/first", "");
  for (let n = 0; n < 10_000; n++) linkSync(project.path("data/first"), project.path(`data/${n}`));
  const tooMany = await project.loopx(...run);
  expect(tooMany.stdout + tooMany.stderr).toContain("more than 10,000 files");
  expect(project.read("ran")).toBeNull();
  await project.ok("goal", "resume");
  const agent = ["--agent-id", "me", "todo"];
  await project.ok(...agent, "claim", "T1");
  const refusal = await project.json(...agent, "complete", "T1", "--evidence", "Done");
  expect(refusal.error).toContain("more than 10,000 files");
  project.write(".gitignore", "data\n");
  await project.ok(...agent, "release", "T1");
  await project.ok("goal", "resume");
  expect(await project.ok(...run)).toMatchObject({ changed_files: ["ran"] });
});

test("where git is not installed, turns run and the owner is told what verified cannot mean", async () => {
  const project = await usePlainFolder([["Work", "--check", "test -f done"]]);
  symlinkSync("/bin/sh", project.path("../home/bin/sh"));
  const shell = project.shell({ env: { PATH: project.path("../home/bin") } });
  expect(await shell.ok("run", "--command", `: > done; ${COMPLETE}`)).toMatchObject({
    outcome: "completed",
  });
  expect((await project.goal()).alerts).toMatchObject([
    { text: expect.stringMatching(/even if the agent weakened it.*git, which was not found/) },
  ]);
});
