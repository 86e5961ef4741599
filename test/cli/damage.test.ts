import { appendFileSync, cpSync, rmSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createProject, type Project, useProject } from "../support/project";
import { JOURNAL } from "./helpers";

const SNAPSHOT = ".loopx/snapshot.json";
let original: Project;

// A paused goal, so that losing the last commit would turn the answer into a wrong "run".
beforeAll(async () => {
  original = createProject();
  await original.ok("connect", "--objective", "Move the API to v2");
  // Enough bytes to bring on a snapshot.
  const todos = Array.from({ length: 70 }, () => ["--add", "x".repeat(4000)]).flat();
  await original.ok("replan", "--reason", "Start", ...todos);
  await original.ok("todo", "add", "After the snapshot");
  await original.ok("goal", "pause");
});
afterAll(() => original.remove());

function useCopy(): Project {
  const project = useProject({ git: "none" });
  cpSync(original.path(".loopx"), project.path(".loopx"), { recursive: true });
  return project;
}

const without = (index: number) => (text: string) =>
  text.split("\n").filter(Boolean).toSpliced(index, 1).join("\n");

test.each<[string, (text: string) => string, string?]>([
  ["an altered last line", (text) => text.replace('"paused"', '"active"')],
  ["an altered line after the snapshot", (text) => text.replace("After", "Later")],
  ["an altered line behind the snapshot", (text) => text.replace("v2", "v3")],
  ["a missing line", without(2)],
  ["a missing last line", without(3)],
  ["a truncated last line", (text) => text.slice(0, -20)],
  ["no lines at all", () => ""],
  ["a newer format", (text) => `${text}{"v":2,"seq":5}\n`, "newer_format"],
])("a journal with %s is unhealthy, and takes no write", async (_name, harm, code) => {
  const project = useCopy();
  const harmed = harm(project.read(JOURNAL) ?? "");
  project.write(JOURNAL, harmed);
  expect(await project.json("quota", "should-run", "--exit-code")).toMatchObject({
    exit: 3,
    should_run: false,
    decision: "unhealthy",
    state: "blocked_health",
    reason_code: code ?? "journal_damaged",
    requires_user_action: true,
  });
  expect(await project.json("goal", "resume")).toMatchObject({
    exit: 1,
    error_code: code ?? "journal_damaged",
  });
  expect(project.read(JOURNAL) === harmed).toBe(true);
});

test("a deleted journal is damage, and no fresh start", async () => {
  const project = useCopy();
  rmSync(project.path(JOURNAL));
  expect(await project.ok("tick")).toMatchObject({ decision: "unhealthy" });
  expect(await project.json("connect")).toMatchObject({ error_code: "journal_damaged" });
});

test.each<[string, (project: Project) => void]>([
  ["a deleted snapshot", (project) => rmSync(project.path(SNAPSHOT))],
  ["a snapshot of garbage", (project) => project.write(SNAPSHOT, Buffer.from([0, 255, 10, 123]))],
  [
    "an altered snapshot",
    (project) => project.write(SNAPSHOT, project.read(SNAPSHOT)?.replace("to v2", "to v3") ?? ""),
  ],
  ["a torn write", (project) => appendFileSync(project.path(JOURNAL), '\n{"v":1,"seq":5,"non')],
  [
    "a byte order mark",
    (project) => project.write(JOURNAL, `\ufeff${project.read(JOURNAL)?.trim()}`),
  ],
  [
    "Windows line ends",
    (project) => project.write(JOURNAL, project.read(JOURNAL)?.replaceAll("\n", "\r\n") ?? ""),
  ],
])("%s changes nothing", async (_name, harm) => {
  const project = useCopy();
  expect(project.read(SNAPSHOT)).toContain("Move the API to v2");
  harm(project);
  expect(await project.ok("status")).toEqual(await original.ok("status"));
  await project.ok("goal", "resume");
  expect(await project.ok("quota", "should-run")).toMatchObject({ decision: "run" });
});
