import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { COMPLETE, makeDirty, ownersState, useRepository } from "./support";

const LOGO = Buffer.from([0, 255, 254, 0, 1, 2]);
const LINES = "one\ntwo\nthree\nfour\n";
const FILES = {
  "old name.txt": LINES,
  "gone.txt": "gone\n",
  "logo.bin": LOGO,
  "文档/é.txt": "你好\n",
  "run.sh": "true\n",
  was_a_file: "x\n",
};
const EVERY_KIND = `mv "old name.txt" "new name.txt"; rm gone.txt; printf '\\0\\1' > logo.bin
echo 再见 >> 文档/é.txt; chmod +x run.sh; ln -s run.sh link; mkdir -p deep/er; echo > 'deep/er/[*].txt'
rm was_a_file; mkdir was_a_file; echo y > was_a_file/inside`;

test("checkpoints leave a dirty repository as it was, and stay out of its log", async () => {
  const project = await useRepository();
  makeDirty(project);
  const [before, log] = [ownersState(project), project.git("log", "--all", "--oneline")];
  await project.turn("true");
  expect(ownersState(project)).toEqual(before);
  expect(project.git("log", "--all", "--oneline")).toBe(log);
});

test("renames, deletions, binary files, modes, links and non-ASCII paths survive diff and revert", async () => {
  const project = await useRepository({ files: FILES });
  makeDirty(project);
  const before = ownersState(project);
  await project.turn(EVERY_KIND);
  const { files } = await project.ok("turn", "diff", "R1");
  expect(files.map(({ status, path }) => `${status} ${path}`)).toEqual([
    "added deep/er/[*].txt",
    "deleted gone.txt",
    "added link",
    "modified logo.bin",
    "renamed new name.txt",
    "modified run.sh",
    "deleted was_a_file",
    "added was_a_file/inside",
    "modified 文档/é.txt",
  ]);
  expect((await project.loopx("turn", "diff")).stdout).toContain("+++ b/文档/é.txt");
  const patch = (await project.loopx("turn", "diff", "--raw")).stdout;

  await project.ok("turn", "revert", "R1", "--yes", "--note", "Too much");
  expect(ownersState(project)).toEqual(before);
  expect(readFileSync(project.path("logo.bin"))).toEqual(LOGO);
  expect(existsSync(project.path("deep"))).toBe(false);
  expect(await project.todo("T1")).toMatchObject({ status: "open" });
  expect((await project.loopx("review-packet")).stdout).toMatch(
    /reverted that turn, R1.*Too much/s,
  );
  expect(await project.json("turn", "revert", "R1", "--yes")).toMatchObject({
    error_code: "no_changes",
  });

  execFileSync("git", ["apply"], { cwd: project.root, env: project.env, input: patch });
  expect([project.read("new name.txt"), readlinkSync(project.path("link"))]).toEqual([
    LINES,
    "run.sh",
  ]);
  expect(statSync(project.path("run.sh")).mode & 0o100).toBe(0o100);
});

test("a revert needs its preview, the owner, and files that nobody has edited since", async () => {
  const project = await useRepository({ files: { "a.txt": "a\n", "b.txt": "b\n", gone: "x\n" } });
  await project.turn("echo 1 >> a.txt; echo 1 >> b.txt; rm gone");
  expect(await project.json("turn", "revert", "R1")).toMatchObject({
    exit: 1,
    error_code: "preview_required",
    files: ["a.txt", "b.txt", "gone"].map((path) => ({ path, action: "restore" })),
  });
  const revert = (...more: string[]) => project.json("turn", "revert", "R1", "--yes", ...more);
  expect(await revert("--agent-id", "codex")).toMatchObject({ error_code: "owner_only" });
  project.write("b.txt", "mine\n");
  project.write("gone/mine.txt", "mine\n");
  expect(await revert()).toMatchObject({
    error_code: "later_edits",
    files: ["b.txt", "gone/mine.txt"],
  });
  expect([project.read("a.txt"), project.read("b.txt")]).toEqual(["a\n1\n", "mine\n"]);
  expect(await project.todo("T1")).toMatchObject({ status: "done" });
});

test("a todo's and a goal's diff join their turns, without the owner's work in between", async () => {
  const project = await useRepository({ todos: [["First"], ["Second"]] });
  await project.ok("run", "--command", "echo 1 > a.txt");
  project.write("mine.txt", "mine\n");
  await project.turn("echo 2 >> a.txt");
  await project.turn("printf '\\033[2Jb\\n' > b.txt");
  expect((await project.ok("todo", "diff", "T1")).patch).toMatch(/new file.*\+1\n\+2\n$/s);
  expect((await project.ok("goal", "diff")).files).toMatchObject([
    { path: "a.txt" },
    { path: "b.txt" },
  ]);
  expect((await project.loopx("goal", "diff")).stdout).toContain("+\\x1b[2Jb");
});

test("what was ignored is in no diff and not deleted by a revert, whatever .gitignore says now", async () => {
  const project = await useRepository({ files: { ".gitignore": "secret.txt\n" } });
  project.write("secret.txt", "hunter2\n");
  await project.turn(": > .gitignore; head -c 6000000 /dev/zero > data.bin");
  expect((await project.ok("turn", "diff")).files).toMatchObject([{ path: ".gitignore" }]);
  await project.ok("turn", "revert", "--yes");
  expect(project.read("secret.txt")).toBe("hunter2\n");
  expect(() => project.git("cat-file", "-e", project.git("hash-object", "secret.txt"))).toThrow();
});

test("with no commit yet there are diffs and reverts, and --parallel says why it runs one at a time", async () => {
  const project = await useRepository({ git: "empty" });
  const agent = `echo 1 > a.txt; ${COMPLETE}`;
  const { stdout } = await project.loopx(
    "run",
    "--loop",
    "--until-idle",
    "--parallel",
    "2",
    "--command",
    agent,
  );
  expect(stdout).toMatch(/one turn at a time.*Make a first commit/);
  await project.ok("turn", "revert", "R1", "--yes");
  expect(project.read("a.txt")).toBeNull();
});

test("a workspace in a subfolder has diffs, a branch and reverts, beside a nested repository", async () => {
  const project = await useRepository({ files: { "app/a.txt": "a\n" } });
  project.git("init", "--quiet", "app/vendor");
  const app = project.shell({ cwd: "app", env: { LOOPX_WORKSPACE: project.path("app") } });
  await app.ok("connect", "--objective", "Ship the app");
  for (const text of ["Here", "On a branch"]) await app.ok("todo", "add", text, "--scope", "a.txt");
  const agent = `echo 1 >> a.txt; ${COMPLETE}`;
  project.write("app/vendor/v.txt", "v\n");
  expect(await app.ok("run", "--command", agent)).toMatchObject({
    outcome: "completed",
    changed_files: ["a.txt"],
  });
  const { branch } = await app.ok("goal", "branch");
  await app.ok("run", "--command", agent);
  expect(project.git("show", `${branch}:app/a.txt`)).toBe("a\n1\n1");
  await app.ok("turn", "revert", "R1", "--yes");
  expect([project.read("app/a.txt"), project.read("app/vendor/v.txt")]).toEqual(["a\n", "v\n"]);
});
