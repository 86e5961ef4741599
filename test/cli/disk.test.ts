import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { dist, type Project } from "../support/project";
import { JOURNAL, useGoal } from "./helpers";

const BLOCK_BYTES = 512;

function runJson({ root, env }: Project, command: string, args: string[]) {
  const options = { cwd: root, env, encoding: "utf8" } as const;
  return JSON.parse(spawnSync(command, [...args, "--format", "json"], options).stdout);
}

/** A limit on file size cuts a write short as a full disk does, and needs no privilege. */
function withRoomFor(blocks: number, project: Project, ...args: string[]) {
  const script = `ulimit -f ${blocks} && exec "$0" "$@"`;
  return runJson(project, "/bin/sh", [
    "-c",
    script,
    process.execPath,
    join(dist, "cli.js"),
    ...args,
  ]);
}

test("a write that the disk cuts short is refused, and the next one needs no clean-up", async () => {
  const project = await useGoal("Port");
  await project.ok("goal", "pause");
  const { size } = statSync(project.path(JOURNAL));
  const blocks = Math.ceil((size + 1) / BLOCK_BYTES);
  for (const args of [
    ["todo", "add", "x".repeat(2000)],
    ["goal", "resume"],
    ["backup-state", "copy.jsonl"],
  ]) {
    const room = args[0] === "backup-state" ? 1 : blocks;
    expect(withRoomFor(room, project, ...args)).toMatchObject({
      ok: false,
      error_code: "io_error",
    });
  }
  expect(statSync(project.path(JOURNAL)).size).toBeGreaterThan(size);
  expect(project.git("status", "--porcelain")).toBe("");
  expect(withRoomFor(0, project, "quota", "should-run")).toMatchObject({ decision: "paused" });
  expect(await project.ok("todo", "add", "Test")).toMatchObject({ todo_id: "T2" });
  expect(await project.ok("doctor")).toMatchObject({ healthy: true });
});

test("a repair on a full disk loses nothing, and works once there is room", async () => {
  const project = await useGoal("Port");
  project.write(JOURNAL, project.read(JOURNAL)?.replace("Port", "Sort") ?? "");
  expect(withRoomFor(1, project, "doctor", "--repair")).toMatchObject({ error_code: "io_error" });
  expect(await project.ok("quota", "should-run")).toMatchObject({ decision: "unhealthy" });
  expect((await project.ok("doctor", "--repair")).repair.lost_commits).toEqual([]);
  expect((await project.ok("todo", "list")).todos).toMatchObject([{ text: "Port" }]);
});

test("a read-only folder gives the last state, refuses writes, and doctor says why", async () => {
  const project = await useGoal("Port");
  await project.ok("goal", "pause");
  // Root may write anywhere, so it becomes another user, who must be able to read the bundles.
  project.write("../unprivileged.cjs", "if (process.getuid() === 0) process.setuid(65534);");
  cpSync(dist, project.path("../dist"), {
    recursive: true,
    filter: (path) => !path.includes("code-cache"),
  });
  chmodSync(project.path(".."), 0o755);
  const setModes = (folders: number, file: number): void => {
    for (const folder of [".loopx", ".loopx/head"]) chmodSync(project.path(folder), folders);
    chmodSync(project.path(JOURNAL), file);
  };
  setModes(0o555, 0o444);
  onTestFinished(() => setModes(0o755, 0o644));
  const env = { ...project.env, LOOPX_STATE_DIR: project.path("../no-state") };
  const loopx = (...args: string[]) =>
    runJson({ ...project, env }, process.execPath, [
      "--require",
      "../unprivileged.cjs",
      "../dist/cli.js",
      ...args,
    ]);
  expect(loopx("goal", "resume")).toMatchObject({
    error_code: "io_error",
    error: expect.stringContaining("EACCES"),
  });
  expect(loopx("quota", "should-run")).toMatchObject({ decision: "paused" });
  expect(loopx("doctor")).toMatchObject({
    healthy: false,
    error: expect.stringContaining("cannot write"),
  });
});
