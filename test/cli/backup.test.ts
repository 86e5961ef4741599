import { cpSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { useProject } from "../support/project";
import { JOURNAL, outcomes, useGoal } from "./helpers";

test("one file carries the state to another machine, but no permission", async () => {
  const source = await useGoal("Port");
  await source.ok("todo", "add", "Tëst 🙂", "--check", "true");
  const { path, commits } = await source.ok("backup-state", "--execute");
  const target = useProject();
  // As mail or git on Windows may deliver it.
  target.write("../backup.jsonl", `\ufeff${source.read(path)?.replaceAll("\n", "\r\n")}`);
  expect(await target.ok("restore-state", "../backup.jsonl")).toMatchObject({
    commits,
    kept: null,
  });
  expect(await target.ok("history")).toEqual(await source.ok("history"));
  expect((await target.ok("allow")).allowed).toEqual([]);
  expect(source.git("status", "--porcelain")).toBe("");
});

test("nothing is overwritten silently, and what a restore replaces can be restored", async () => {
  const project = await useGoal("Port");
  await project.ok("backup-state", "../one.jsonl");
  await project.ok("todo", "add", "Later");
  const backup = project.read("../one.jsonl") ?? "";
  project.write("../cut.jsonl", backup.slice(0, backup.lastIndexOf('{"v"')));
  project.write("../altered.jsonl", backup.replace("Port", "Sort"));
  project.write("../newer.jsonl", backup.replace('"v":1', '"v":2'));
  const journal = project.read(JOURNAL);
  const refusals = {
    "backup-state ../one.jsonl": "1 would_overwrite",
    [`backup-state ${JOURNAL} --force`]: "1 would_overwrite",
    "restore-state ../one.jsonl": "1 would_overwrite",
    "restore-state ../one.jsonl --force --agent-id codex": "1 owner_only",
    "restore-state ../cut.jsonl --force": "1 backup_damaged",
    "restore-state ../altered.jsonl --force": "1 backup_damaged",
    "restore-state ../newer.jsonl --force": "1 newer_format",
    "restore-state README.md --force": "1 backup_damaged",
    "restore-state ../absent.jsonl": "1 no_backup",
    "connect --fresh": "1 would_overwrite",
  };
  expect(await outcomes(project, Object.keys(refusals))).toEqual(refusals);
  expect(project.read(JOURNAL)).toBe(journal);
  const { kept } = await project.ok("restore-state", "../one.jsonl", "--force");
  expect((await project.ok("todo", "list")).todos).toHaveLength(1);
  await project.ok("restore-state", kept, "--force");
  expect((await project.ok("todo", "list")).todos).toHaveLength(2);
});

test("`git clean -xfd` is noticed, and undone down to the last commit", async () => {
  const project = await useGoal("Port");
  await project.ok("goal", "pause");
  project.git("clean", "-xfd");
  mkdirSync(project.path("src"));
  expect(await project.shell({ cwd: "src" }).ok("quota", "should-run")).toMatchObject({
    decision: "unhealthy",
    recommended_action: expect.stringContaining("loopx restore-state"),
  });
  expect(await project.json("connect")).toMatchObject({ error_code: "journal_damaged" });
  await project.ok("restore-state");
  expect(await project.ok("quota", "should-run")).toMatchObject({ decision: "paused" });
});

test("starting afresh keeps the old backup, and a new folder at the same path is not held to it", async () => {
  const project = await useGoal("Port");
  rmSync(project.path(".loopx"), { recursive: true });
  await project.ok("connect", "--fresh", "--objective", "Second");
  rmSync(project.root, { recursive: true });
  mkdirSync(project.root);
  await project.ok("connect", "--objective", "Third");
  const { findings } = await project.ok("doctor");
  const folder = dirname(/in (.*)/.exec(findings[2].message)?.[1] ?? "");
  const objectives = readdirSync(folder).map(
    (name) => /"objective":"(\w+)/.exec(project.read(`${folder}/${name}`) ?? "")?.[1],
  );
  expect(objectives).toEqual(["Move", "Second", "Third"]);
});

test("doctor notices that .loopx/ was put back to an older copy", async () => {
  const project = await useGoal("Port");
  cpSync(project.path(".loopx"), project.path("../older"), { recursive: true });
  await project.ok("goal", "pause");
  rmSync(project.path(".loopx"), { recursive: true });
  cpSync(project.path("../older"), project.path(".loopx"), { recursive: true });
  expect((await project.ok("doctor")).findings[2]).toMatchObject({
    level: "warning",
    remedy: expect.stringContaining("restore-state --force"),
  });
  await project.ok("restore-state", "--force");
  expect(await project.ok("quota", "should-run")).toMatchObject({ decision: "paused" });
});
