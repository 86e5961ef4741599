import { execFile } from "node:child_process";
import {
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { branchAround } from "../../src/machine/checkout";
import { dist, type Project } from "../support/project";
import { COMPLETE, outcomes, useGoal, waitFor } from "./runner/support";

const run = promisify(execFile);

/** A shell in which LoopX takes this machine for a Mac. It can do anything but start a process. */
function onMac(project: Project, prelude = "", env = {}) {
  const name = `../mac-${prelude.length}.cjs`;
  project.write(
    name,
    `Object.defineProperty(process, "platform", { value: "darwin" }); ${prelude}`,
  );
  return project.shell({ env: { NODE_OPTIONS: `--require ${project.path(name)}`, ...env } });
}

/** A goal on its own branch, whose first turn left unfinished work and a file that no commit holds. */
async function useWorktree(stateFolder = ".local/state/loopx") {
  const project = await useGoal(["Work"]);
  const stateOf = (name: string): string => join(project.env.HOME ?? "", name);
  const shell = project.shell({ env: { LOOPX_STATE_DIR: stateOf(stateFolder) } });
  project.write(".git/info/exclude", "*.log\n");
  await shell.ok("goal", "branch");
  await shell.ok("run", "--command", "echo half > work.txt; echo made > build.log");
  return { project, stateOf };
}

/** Fails unless the agent finds both files, in a worktree that git knows. */
const finishing = (project: Project): string =>
  `grep -q half work.txt && grep -q made build.log && git status >/dev/null && pwd -P > ${project.path("../cwd")} && ${COMPLETE}`;

test("a check means what it does in the agent's bash", async () => {
  const project = await useGoal([]);
  await project.ok("todo", "add", "Fails", "--check", "false &>/dev/null");
  project.write("vars.sh", "WORD=ab");
  const check = "set -o pipefail; source vars.sh && is-ab() { [[ $WORD == a* ]]; } && is-ab";
  await project.ok("todo", "add", "Passes", "--check", check);
  const complete = async (id: string) =>
    (await project.json("todo", "complete", id, "--evidence", "Done")).exit;
  expect([await complete("T1"), await complete("T2")]).toEqual([1, 0]);
});

test("with Git for Windows's settings, a commit keeps each file's line endings and mode", async () => {
  const project = await useGoal(["Work"]);
  project.write("dos.txt", "a\r\n");
  project.write("unix.sh", "a\n", 0o755);
  project.git("add", "dos.txt", "unix.sh");
  project.git("commit", "-m", "Add both");
  project.git("config", "core.autocrlf", "true");
  project.git("config", "core.fileMode", "false");
  rmSync(project.path("unix.sh"));
  project.git("checkout", "-q", "unix.sh");
  chmodSync(project.path("unix.sh"), 0o644);
  await project.ok("run", "--command", `printf 'b\\r\\n' | tee -a dos.txt unix.sh; ${COMPLETE}`);
  await project.ok("goal", "commit", "--yes");
  expect(project.git("status", "--short")).toBe("");
  expect(project.git("ls-files", "--stage", "--eol", "dos.txt", "unix.sh")).toMatch(
    /^100644 .*i\/crlf.*\n100755 .*i\/lf/,
  );
});

test("a Mac's state leaves Application Support, and every old path still leads to it", async () => {
  const old = "Library/Application Support/loopx";
  const { project, stateOf } = await useWorktree(old);
  await project.shell({ env: { LOOPX_STATE_DIR: stateOf(old) } }).ok("notify", "echo hello");
  expect((await onMac(project).ok("notify")).command).toBe("echo hello");
  expect(realpathSync(stateOf(old))).toBe(stateOf("Library/loopx"));
  const moved = project.shell({ env: { LOOPX_STATE_DIR: stateOf("Library/loopx") } });
  expect((await moved.ok("run", "--command", finishing(project))).outcome).toBe("completed");
  expect(project.read("../cwd")).toMatch(/^\S+\/worktrees\/ship\n$/);
});

test("a worktree is whole after the state folder has moved", async () => {
  const { project, stateOf } = await useWorktree();
  renameSync(stateOf(".local/state/loopx"), stateOf("elsewhere"));
  const shell = project.shell({ env: { LOOPX_STATE_DIR: stateOf("elsewhere") } });
  expect((await shell.ok("run", "--command", finishing(project))).outcome).toBe("completed");
  expect(project.git("worktree", "list")).toContain(project.read("../cwd")?.trim());
});

test("a worktree follows a project that has moved, and not one that was copied", async () => {
  const { project } = await useWorktree();
  cpSync(project.root, project.path("../copy"), { recursive: true });
  const copy = project.shell({ cwd: "../copy" });
  await copy.ok("run", "--command", `test ! -e build.log && ${COMPLETE}`);
  renameSync(project.root, project.path("../moved"));
  const moved = project.shell({ cwd: "../moved" });
  expect((await moved.ok("run", "--command", finishing(project))).outcome).toBe("completed");
});

test("doctor names a worktree that stayed behind when both project and state folder moved", async () => {
  const { project, stateOf } = await useWorktree();
  renameSync(stateOf(".local/state/loopx"), stateOf("elsewhere"));
  renameSync(project.root, project.path("../moved"));
  const moved = project.shell({ cwd: "../moved", env: { LOOPX_STATE_DIR: stateOf("elsewhere") } });
  const worktrees = async () =>
    (await moved.json("doctor")).findings.find(({ check }) => check === "worktrees").message;
  expect(await worktrees()).toBe("1 worktree, none stray.");
  renameSync(project.path("../moved/.loopx"), project.path("../earlier"));
  await moved.ok("connect", "--fresh");
  expect(await worktrees()).toContain(`needs ${stateOf("elsewhere")}`);
});

test("a sandbox that hides the boot time can still add and claim", async () => {
  const project = await useGoal(["Work"], { git: "none" });
  const shell = onMac(project, 'require("os").uptime = () => { throw new Error("EPERM") };');
  await shell.ok("--agent-id", "codex", "todo", "add", "More");
  expect((await shell.ok("--agent-id", "codex", "todo", "claim", "T1")).todo_id).toBe("T1");
});

test("the branch of a reftable repository comes from git", async () => {
  const project = await useGoal([]);
  project.write(".git/HEAD", "ref: refs/heads/.invalid\n");
  project.write(
    "../tools/git",
    '#!/bin/sh\n[ "$3" = symbolic-ref ] && echo refs/heads/trunk\n',
    0o755,
  );
  vi.stubEnv("PATH", project.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(branchAround(project.root)).toBe("trunk");
});

test("checks get the NODE_OPTIONS that the editor's runtime drops", async () => {
  const project = await useGoal([]);
  project.write("../electron", `#!/bin/sh\nunset NODE_OPTIONS\nexec node "$@"\n`, 0o755);
  await project.ok("todo", "add", "Work", "--check", 'echo "$NODE_OPTIONS" > ../seen');
  const variables = { NODE_OPTIONS: "--no-warnings", LOOPX_RUNTIME: project.path("../electron") };
  await run(join(dist, "bin/loopx"), ["todo", "complete", "T1", "--evidence", "Done"], {
    cwd: project.root,
    env: { ...project.env, ...variables },
  });
  expect(project.read("../seen")).toBe("--no-warnings\n");
});

test("a detached autopilot outlives the update that deletes LoopX and its runtime", async () => {
  const project = await useGoal(["First"]);
  await project.ok("todo", "add", "Second", "--check", "test -e ../updated");
  const old = project.path("../loopx.loopx-0.1.0");
  const runtime = join(old, "bin", "node");
  mkdirSync(dirname(runtime), { recursive: true });
  cpSync(dist, join(old, "dist"), { recursive: true });
  // Node may need libraries beside it, so the runtime is this one under another name.
  project.write("../runtime.cjs", `process.execPath = ${JSON.stringify(runtime)};`);
  project.write(runtime, `#!/bin/sh\nexec node "$@"\n`, 0o755);
  const agent = `touch ../started; ${waitFor("../updated")}; ${COMPLETE}`;
  const args = ["run", "--loop", "--detach", "--until-idle", "--command", agent];
  await run("node", [join(old, "dist/cli.js"), ...args], {
    cwd: project.root,
    env: { ...project.env, NODE_OPTIONS: `--require ${project.path("../runtime.cjs")}` },
  });
  await expect.poll(() => project.read("../started")).toBe("");
  rmSync(old, { recursive: true });
  project.write("../updated", "");
  const copies = join(project.env.HOME ?? "", ".local/state/loopx/running");
  await expect.poll(() => readdirSync(copies)).toEqual([]);
  expect((await outcomes(project)).slice(0, 2)).toEqual(["completed", "completed"]);
});
