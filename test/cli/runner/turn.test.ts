import { expect, test } from "vitest";
import { dist } from "../../support/project";
import { COMPLETE, linesOf, outcomes, useGoal, waitFor } from "./support";

test("the shell harness gets the packet, this loopx and its variables, from any folder", async () => {
  const project = await useGoal(["Say $(touch pwned) 完成"]);
  project.write("src/keep", "");
  project.write("../tools/loopx", "#!/bin/sh\nexit 1\n", 0o755);
  const agent = `cat > ../packet; env > ../env; command -v loopx > ../loopx; pwd > ../pwd; ${COMPLETE}`;

  const turn = await project.shell({ cwd: "src" }).ok("run", "--command", agent);

  expect(turn).toMatchObject({ outcome: "completed", tokens: null, usd: null, changed_files: [] });
  expect(project.read("../packet")).toContain("## Your todo: T1\nSay $(touch pwned) 完成");
  expect(linesOf(project, "../loopx")).toEqual([`${dist}/bin/loopx`]);
  expect(linesOf(project, "../pwd")).toEqual([project.root]);
  expect(linesOf(project, "../env")).toEqual(
    expect.arrayContaining([
      `LOOPX_WORKSPACE=${project.root}`,
      "LOOPX_TURN_ID=R1",
      "LOOPX_AGENT_ID=shell",
      "LOOPX_GOAL_ID=ship",
      "LOOPX_TODO_ID=T1",
    ]),
  );
});

test("children find the login shell's tools, and never ELECTRON_RUN_AS_NODE", async () => {
  const project = await useGoal([]);
  const tool = '#!/bin/sh\necho "$1 $ELECTRON_RUN_AS_NODE" >> ../calls\n';
  project.write("../home/extra/only-in-login", tool, 0o755);
  project.write("../home/.bash_profile", 'echo Welcome\nPATH="$HOME/extra:$PATH"\n');
  await project.ok("todo", "add", "Build", "--check", "only-in-login check");
  await project.ok("monitor", "add", "ci", "--every", "1h", "--command", "only-in-login monitor");
  const editor = project.shell({ env: { SHELL: "/bin/bash", ELECTRON_RUN_AS_NODE: "1" } });

  await editor.ok("run", "--command", `only-in-login agent; ${COMPLETE}`);

  expect(linesOf(project, "../calls")).toEqual([
    "monitor ",
    "check ",
    "agent ",
    "check ",
    "check ",
  ]);
});

test("a failing check leaves the todo open, and its output is in the next packet", async () => {
  const project = await useGoal([]);
  await project.ok("todo", "add", "Fix", "--check", "echo 'expected 2, got 3' >&2; exit 1");
  await project.ok("run", "--command", COMPLETE);
  await project.ok("run", "--command", "cat > ../packet");

  expect(await outcomes(project)).toEqual(["check_failed", "no_progress"]);
  expect(project.read("../packet")).toContain("    expected 2, got 3");
});

test("an agent's escapes stay text in the terminal and in the log", async () => {
  const project = await useGoal(["Work"]);
  const agent = String.raw`printf '\033[31mred\033[0m \033]0;title\007\rover\n'`;

  const { stdout } = await project.loopx("run", "--command", agent);

  const shown = String.raw`red \x1b]0;title\x07\x0dover`;
  expect(stdout).toContain(`\n  ${shown}\n`);
  expect(project.read(".loopx/turns/R1.log")).toBe(`${shown}\n`);
});

test("of several Runs at once, one starts an agent", async () => {
  const project = await useGoal(["One", "Two"]);
  const agent = `echo started >> ../agents; ${waitFor("../go")}; ${COMPLETE}`;
  const runs = ["a", "b", "c", "d"].map((id) =>
    project.start("run", "--agent-id", id, "--command", agent),
  );
  await expect.poll(() => runs.filter(({ child }) => child.exitCode === 3)).toHaveLength(3);
  project.write("../go", "");
  await Promise.all(runs.map(({ result }) => result));

  expect(linesOf(project, "../agents")).toEqual(["started"]);
  expect(await outcomes(project)).toEqual(["completed"]);
});

test.each([
  ["--timeout", "300d"],
  ["--permission", "unrestricted"],
])("only the owner may run with %s %s", async (...flag) => {
  const project = await useGoal(["Work"]);
  const agent = project.shell({ env: { LOOPX_AGENT_ID: "claude" } });
  expect(await agent.json("run", "--command", COMPLETE, ...flag)).toMatchObject({
    error_code: "owner_only",
  });
  expect(await project.ok("run", "--command", COMPLETE, ...flag)).toMatchObject({ turn_id: "R1" });
});

test.each(["none", "empty"] as const)("a turn is seen where git is %s", async (git) => {
  const project = await useGoal(["Work"], { git });
  const turn = await project.ok("run", "--command", `echo new > new.txt; ${COMPLETE}`);
  expect(turn).toMatchObject({ outcome: "completed", changed_files: ["new.txt"] });
});

test("--command runs as typed, even where it looks like a secret", async () => {
  const project = await useGoal(["Work"]);
  await project.ok("run", "--command", "API_TOKEN=abc12345x printenv API_TOKEN > ../seen");
  expect(project.read("../seen")).toBe("abc12345x\n");
});

test("a script that exits with LoopX's refusal is no harness failure, and one that crashes is", async () => {
  const project = await useGoal([]);
  await project.json("run", "--command", "loopx replan --reason Nothing");
  await project.json("run", "--command", "exit 1");
  expect(await outcomes(project)).toEqual(["replan_noop", "failed"]);
});
