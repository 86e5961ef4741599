import { appendFileSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { checkPlace } from "../../src/doctor/folder-checks";
import { driverOf } from "../../src/harness/driver";
import { devDependencies } from "../package.json";
import { type Project, useProject } from "../support/project";
import { JOURNAL, outcomes, useGoal } from "./helpers";

interface Finding {
  check: string;
  level: string;
  message: string;
  remedy: string | null;
}

/** What is not well, apart from the harnesses that a test project lacks. */
async function complaints(project: Pick<Project, "json">, ...flags: string[]): Promise<string[]> {
  const findings: Finding[] = (await project.json("doctor", ...flags)).findings;
  return findings
    .filter(({ level, check }) => level !== "ok" && check !== "harnesses")
    .map(({ check, remedy }) => `${check}: ${remedy}`);
}

const alter = (project: Project, from: string, to: string): void =>
  project.write(JOURNAL, project.read(JOURNAL)?.replace(from, to) ?? "");

test("with the rolling backup, a repair recovers every commit and keeps the damaged file", async () => {
  const project = await useGoal("Port");
  await project.ok("goal", "pause");
  const history = await project.ok("history");
  alter(project, '"paused"', '"active"');
  const damaged = project.read(JOURNAL);
  expect(await project.json("doctor")).toMatchObject({
    exit: 1,
    ok: false,
    error_code: "journal_damaged",
    next: expect.stringContaining("recovers all 3 commits"),
  });
  expect(await project.json("doctor", "--repair", "--agent-id", "codex")).toMatchObject({
    error_code: "owner_only",
  });
  expect(project.read(JOURNAL)).toBe(damaged);
  const { repair } = await project.ok("doctor", "--repair");
  expect(repair).toMatchObject({ lost_commits: [], not_recovered: [] });
  expect(project.read(repair.kept)).toBe(damaged);
  expect(await project.ok("history")).toEqual(history);
});

test("with no backup, a repair keeps later commits, says what is lost, and pauses", async () => {
  const project = await useGoal("Port");
  await project.ok("todo", "add", "Doomed");
  await project.ok("gate", "open", "Doomed too?");
  await project.ok("todo", "add", "Test", "--after", "T2");
  await project.ok("gate", "open", "Which port?", "--blocks", "T3");
  alter(project, "Doomed", "Dimmed");
  alter(project, "Doomed", "Dimmed");
  const elsewhere = project.shell({ env: { LOOPX_STATE_DIR: project.path("../other-machine") } });
  expect((await elsewhere.ok("doctor", "--repair")).repair.not_recovered).toEqual([
    "Could not recover commit 3 to 4.",
    "T2 lost its text, and is blocked. Reword or cancel it.",
    "G1 is lost.",
    "Paused goal api, so that you can look it over first.",
  ]);
  expect(await elsewhere.ok("quota", "should-run")).toMatchObject({ decision: "paused" });
  expect((await elsewhere.ok("todo", "list")).todos).toMatchObject([
    { text: "Port" },
    { status: "blocked" },
    { text: "Test", after: ["T2"], why: "waits for gate G2" },
  ]);
});

test("a repair that was cut short after its seal is finished by the next", async () => {
  const project = await useGoal("Port");
  appendFileSync(project.path(JOURNAL), '\n{"v":1,"seal":"0123456789ab"}\n');
  expect(await project.ok("quota", "should-run")).toMatchObject({ decision: "unhealthy" });
  await project.ok("doctor", "--repair");
  expect(await project.ok("quota", "should-run")).toMatchObject({ decision: "run" });
});

test("a newer format is left untouched by every command", async () => {
  const project = await useGoal("Port");
  await project.ok("backup-state", "../backup.jsonl");
  alter(project, "Port", "Sort");
  appendFileSync(project.path(JOURNAL), '{"v":2,"seq":3}\n');
  const journal = project.read(JOURNAL);
  const lines = ["doctor", "doctor --repair", "restore-state ../backup.jsonl --force"];
  expect(Object.values(await outcomes(project, lines))).toEqual(lines.map(() => "1 newer_format"));
  expect(project.read(JOURNAL)).toBe(journal);
});

test("a lost turn, a bad snapshot and a missing ignore file are found and mended", async () => {
  const project = await useGoal("Port");
  expect(await complaints(project)).toEqual([]);
  const temporary = project.path("../tmp");
  mkdirSync(temporary);
  const shell = project.shell({ env: { TMPDIR: temporary } });
  const runner = shell.start("run", "--command", "echo working; sleep 60");
  await expect.poll(runner.output).toContain("working");
  runner.child.kill("SIGKILL");
  await runner.result;
  project.write(".loopx/snapshot.json", "garbage");
  rmSync(project.path(".loopx/.gitignore"));
  expect(await complaints(project)).toEqual(
    ["snapshot", "turns", "git"].map((check) =>
      expect.stringMatching(`^${check}: .loopx doctor --repair`),
    ),
  );
  expect(readdirSync(temporary)).toHaveLength(1);
  expect(await complaints(shell, "--repair")).toEqual([]);
  expect(readdirSync(temporary)).toEqual([]);
  expect(project.read(JOURNAL)).toContain('"outcome":"lost"');
});

test("a worktree that no work needs is named, and never removed", async () => {
  const project = useProject();
  await project.ok("connect");
  await project.ok("goal", "add", "Move the API", "--goal-id", "api", "--branch", "head");
  await project.ok("todo", "add", "Port");
  await project.ok("run", "--command", `pwd > "${project.path("../worktree")}"`);
  expect(await complaints(project)).toEqual([]);
  const stray = `${project.read("../worktree")?.trim()}-T9`;
  project.write(`${stray}/unmerged.txt`, "Work");
  const { findings } = await project.ok("doctor", "--repair");
  expect(findings).toContainEqual(
    expect.objectContaining({ level: "warning", message: expect.stringContaining(stray) }),
  );
  expect(project.read(`${stray}/unmerged.txt`)).toBe("Work");
});

test("state that git tracks, or that a program syncs, gets a remedy", async () => {
  const project = await useGoal("Port");
  project.git("add", "--force", JOURNAL);
  project.write("../.stfolder/marker", "");
  project.write(".loopx/journal (conflicted copy).jsonl", "");
  expect(await complaints(project)).toEqual([
    expect.stringContaining("folder: Move the project"),
    expect.stringContaining("folder: Delete it"),
    "git: Run `git rm -r --cached .loopx`, then commit.",
  ]);
});

test.each([
  ["/srv/app", 0x6969, "on NFS"],
  ["\\\\server\\share\\app", null, "on a network share"],
  ["C:\\Users\\ann\\OneDrive - Firm\\app", null, "(OneDrive)"],
  ["/Users/ann/Library/Mobile Documents/app", null, "(Mobile Documents)"],
  ["/srv/DropboxClient/app", 0xef53, null],
])("%s is judged by its place", (root, fileSystem, cause) => {
  expect(checkPlace(root, fileSystem).map(({ message }) => message)).toEqual(
    cause ? [expect.stringContaining(cause)] : [],
  );
});

test("harnesses are checked for their version and login, even outside a workspace", async () => {
  const project = useProject({ git: "none" });
  const standIn = (version: string): string =>
    `#!/bin/sh\nif [ "$1" = --version ]; then echo "${version}"; else echo '{"loggedIn":true}'; fi\n`;
  project.write("../home/bin/claude", standIn("2.1.9 (Claude Code)"), 0o755);
  project.write("../home/bin/codex", "#!/bin/sh\necho broken >&2; exit 1\n", 0o755);
  project.write("../home/bin/bwrap", "#!/bin/sh\nexit 1\n", 0o755);
  const findings: Finding[] = (await project.ok("doctor")).findings;
  expect(findings.filter(({ level }) => level === "warning").map(({ message }) => message)).toEqual(
    [
      expect.stringContaining("There is no LoopX workspace"),
      expect.stringContaining("does not tell its version. broken"),
      expect.stringContaining("Claude Code 2.1.9 is older"),
      ...(process.platform === "darwin" ? [] : [expect.stringContaining("without its sandbox")]),
    ],
  );
  expect(project.read(JOURNAL)).toBeNull();
  const names = ["codex", "claude", "opencode", "pi", "gemini", "copilot", "qwen"] as const;
  const drivers = await Promise.all(names.map(driverOf));
  expect(drivers.map(({ testedVersion }) => testedVersion)).toEqual([
    devDependencies["@openai/codex"],
    devDependencies["@anthropic-ai/claude-code"],
    devDependencies["opencode-ai"],
    devDependencies["@earendil-works/pi-coding-agent"],
    devDependencies["@google/gemini-cli"],
    devDependencies["@github/copilot"],
    devDependencies["@qwen-code/qwen-code"],
  ]);
});
