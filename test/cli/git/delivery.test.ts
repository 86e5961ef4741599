import { chmodSync, existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BRANCH, COMPLETE, LOOP, TOKEN, useRepository, waitFor } from "./support";

const AUTOPILOT = ["run", "--loop", "--until-idle", "--command"];
const completeWith = (message: string): string =>
  `loopx todo complete "$LOOPX_TODO_ID" --evidence Done --message "${message}"`;
const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n";

/** A hook that counts its runs, and refuses staged lines that say "debugger". */
function addHook(project, folder: string): () => number {
  const runs = project.path("../hook-runs");
  const hook = `${folder}/pre-commit`;
  project.write(hook, `echo run >> ${runs}\n! git diff --cached | grep '^+.*debugger'\n`);
  chmodSync(project.path(hook), 0o755);
  return () => (project.read("../hook-runs") ?? "").split("\n").length - 1;
}

function writeHook(project, script: string): void {
  project.write(".git/hooks/pre-commit", `${script}\n`);
  chmodSync(project.path(".git/hooks/pre-commit"), 0o755);
}

test("a commit has its author's message, also after another turn has resolved its conflict", async () => {
  const project = await useRepository({
    files: { f: "old\n" },
    goal: BRANCH,
    todos: [["A"], ["B"]],
  });
  const begun = (id: string): string => project.path(`../begun-${id}`);
  await project.loopx(
    ...LOOP,
    `touch ${begun("$LOOPX_TODO_ID")}; ${waitFor(begun("T1"))}; ${waitFor(begun("T2"))}
     echo $LOOPX_TODO_ID > f; ${completeWith("fix: the work of $LOOPX_TODO_ID")}`,
  );
  expect((await project.todo("T3")).status).toBe("done");
  expect(project.git("log", "--format=%s", "main..loopx/ship").split("\n").sort()).toEqual([
    "fix: the work of T1",
    "fix: the work of T2",
  ]);
});

test("a squash is one commit, and a later one brings only what is new", async () => {
  const project = await useRepository({
    files: { f: LINES },
    goal: [...BRANCH, "--delivery", "squash", "--accept-command", "grep -q three f"],
    todos: [["One"], ["Two"], ["Three"]],
  });
  await project.turn("sed -i s/^1/one/ f");
  await project.turn("sed -i s/one/two/ f");
  project.write("mine.txt", "staged\n");
  project.git("add", "mine.txt");
  await project.ok("goal", "merge");
  await project.ok("gate", "approve");
  expect(project.git("log", "-1", "--format=%B")).toMatch(/^Ship it\n\n- One\n- Two\n/);

  await project.loopx(...AUTOPILOT, `sed -i s/two/three/ f; ${COMPLETE}`);
  await project.ok("gate", "approve");
  expect(project.git("log", "--format=%s", "-3").split("\n")).toEqual([
    "Ship it",
    "Ship it",
    "Files",
  ]);
  expect(project.read("f")).toBe(LINES.replace("1", "three"));
  expect(project.git("status", "--porcelain")).toBe("A  mine.txt");
  expect(existsSync(project.worktree)).toBe(false);
});

describe("the owner's pre-commit hook", () => {
  async function useHooked(folder: string) {
    const project = await useRepository({
      todos: [["One"], ["Two"]],
      goal: ["--accept-command", "test -f T2"],
    });
    if (folder !== ".git/hooks") project.git("config", "core.hooksPath", folder);
    const runs = addHook(project, folder);
    await project.ok("goal", "branch", "--from", "head");
    const turns = async () =>
      (await project.ok("turn", "list")).turns.map(({ todo_id }) => todo_id);
    return { project, runs, turns };
  }

  test("runs once for honest work, and costs no turn and no gate", async () => {
    const { project, runs, turns } = await useHooked(".git/hooks");
    await project.loopx(...AUTOPILOT, `echo fine > $LOOPX_TODO_ID; ${COMPLETE}`);
    expect([runs(), await turns()]).toEqual([1, ["T1", "T2"]]);
    expect(await project.gates()).toMatchObject([{ kind: "merge" }]);
  });

  test("sees the first todo's change too, and its failure is work for an agent", async () => {
    const { project, turns } = await useHooked(".husky/_");
    await project.loopx(
      ...AUTOPILOT,
      `case $LOOPX_TODO_ID in T1) echo debugger > T1;; T2) touch T2;;
         T3) grep -q '+debugger' && echo fine > T1;; esac; ${COMPLETE}`,
    );
    expect(await turns()).toEqual(["T1", "T2", "T3"]);
    expect(project.git("show", "loopx/ship:T1")).toBe("fine");
    expect(await project.gates()).toMatchObject([{ kind: "merge" }]);
    expect(project.git("worktree", "list").split("\n")).toHaveLength(2);
  });

  test("runs though it was installed after the goal got its branch", async () => {
    const project = await useRepository({ goal: BRANCH });
    const runs = addHook(project, ".git/hooks");
    await project.loopx(...AUTOPILOT, `echo fine > f; ${COMPLETE}`);
    expect([runs(), await project.gates()]).toMatchObject([1, [{ kind: "signoff" }]]);
  });

  test("sees the changes though git's replacements are turned off", async () => {
    const { project, turns } = await useHooked(".git/hooks");
    project.git("config", "core.useReplaceRefs", "false");
    const agent =
      "case $LOOPX_TODO_ID in T1) echo debugger > T1;; T2) touch T2;; T3) : > T1;; esac";
    await project.loopx(...AUTOPILOT, `${agent}; ${COMPLETE}`);
    expect(await turns()).toEqual(["T1", "T2", "T3"]);
  });

  test("sees a file that the mending turn adds", async () => {
    const { project } = await useHooked(".git/hooks");
    const agent = "case $LOOPX_TODO_ID in T1) echo debugger > T1;; T2) touch T2;; esac";
    await project.turn(agent);
    await project.turn(agent);
    expect(await project.turn("mv T1 moved")).toMatchObject({
      todo_id: "T3",
      outcome: "check_failed",
    });
  });

  test("raises no doubt by failing once, when it has mended a file", async () => {
    const { project, turns } = await useHooked(".git/hooks");
    writeHook(project, "sed -i s/ugly/neat/ T1; ! git diff --cached | grep ugly");
    await project.loopx(...AUTOPILOT, `echo ugly > T1; touch T2; ${COMPLETE}`);
    expect(await turns()).toEqual(["T1", "T2"]);
    expect(project.git("show", "loopx/ship:T1")).toBe("neat");
    expect(await project.gates()).toMatchObject([{ kind: "merge" }]);
  });

  test("may use git in a subfolder and in a repository of its own, as tests do", async () => {
    const { project, turns } = await useHooked(".git/hooks");
    writeHook(
      project,
      `(cd "$(mktemp -d ${project.path("../other-XXXX")})" && git init -q && git config test.leaked yes)
       cd web && git diff --cached --relative --name-only | xargs sed -i s/ugly/neat/`,
    );
    await project.loopx(...AUTOPILOT, `mkdir -p web; echo ugly > web/f; touch T2; ${COMPLETE}`);
    expect(project.read(".git/config")).not.toMatch(/bare = true|leaked/);
    expect(await turns()).toEqual(["T1", "T2"]);
    expect(project.git("show", "loopx/ship:web/f")).toBe("neat");
    expect(await project.gates()).toMatchObject([{ kind: "merge" }]);
  });
});

test("the commit-msg hook refuses a message while its agent can still give another", async () => {
  const project = await useRepository({ goal: BRANCH });
  project.write(
    ".git/hooks/commit-msg",
    `grep -qE '^(Files|fix:)' "$1" || ! echo Name a type\n`,
    0o755,
  );
  const agent = `touch f; ${completeWith("Stuff")} 2> ${project.path("../said")} || ${completeWith("fix: f")}`;
  await project.loopx("run", "--command", agent);
  expect(project.read("../said")).toContain("Name a type");
  expect(project.git("log", "-1", "--format=%s", "loopx/ship")).toBe("fix: f");
});

test("a squash goes through the commit-msg hook, and the owner can give it another message", async () => {
  const project = await useRepository({ goal: [...BRANCH, "--delivery", "squash"] });
  const hook = `grep -qE '^(Files|fix:)' "$1" && echo 'Change-Id: 1' >> "$1" || ! echo Name a type\n`;
  project.git("commit", "--allow-empty", "-m", "1.2.0");
  project.write(".git/hooks/commit-msg", hook, 0o755);
  await project.turn("touch f");
  await project.ok("goal", "merge");
  expect((await project.json("gate", "approve")).error).toMatch(/Name a type.*merge --message/s);
  expect(project.read("f")).toBeNull();
  await project.ok("goal", "merge", "--message", "fix: f");
  await project.ok("gate", "approve");
  expect(project.git("log", "-1", "--format=%B")).toMatch(/^fix: f\n.*Change-Id: 1$/s);
});

describe("committing in the checkout", () => {
  test("takes each finished todo, and leaves all of the owner's work as it was", async () => {
    const files = { f: LINES, g: "old\n", ".gitattributes": "* text=auto\n" };
    const project = await useRepository({ files, todos: [["One"], ["Two"], ["Three"]] });
    project.write("f", LINES.replace("8", "mine"));
    project.write("g", "staged\n");
    project.git("add", "g");
    project.write("draft.txt", "mine\n");
    await project.json("run", "--command", `sed -i s/^1/one/ f; ${completeWith("feat: one")}`);
    await project.turn(
      `printf 'a\\r\\n' > new.txt; sed -i s/one/two/ f; echo ${TOKEN} > token.txt`,
    );
    await project.json("run", "--command", "echo half > unfinished.txt");

    expect(await project.ok("goal", "commit", "--yes")).toMatchObject({
      todo_ids: ["T1", "T2"],
      message: expect.stringContaining("Left out: token.txt"),
    });
    expect(project.git("log", "--format=%s", "-3").split("\n")).toEqual([
      "Two",
      "feat: one",
      "Files",
    ]);
    expect(`${project.git("show", "HEAD:f")}\n`).toBe(LINES.replace("1", "two"));
    expect(project.git("cat-file", "-s", "HEAD:new.txt")).toBe("2");
    expect(project.read("f")).toBe(LINES.replace("1", "two").replace("8", "mine"));
    expect(
      project
        .git("status", "--porcelain=v2")
        .replace(/^1 (..) .* /gm, "$1 ")
        .split("\n"),
    ).toEqual([...[".M f", "M. g", "? draft.txt", "? token.txt", "? unfinished.txt"]]);
    expect((await project.json("goal", "commit", "--yes")).error_code).toBe("no_changes");
  });

  test("commits nothing where a turn rewrote the owner's own line", async () => {
    const project = await useRepository({ files: { f: LINES }, todos: [["One"], ["Two"]] });
    await project.turn("touch other");
    project.write("f", LINES.replace("4", "mine"));
    await project.turn("sed -i s/^5/five/ f");
    expect((await project.json("goal", "commit", "--yes")).error).toContain("What T2 changed in f");
    expect(project.git("log", "-1", "--format=%s")).toBe("Files");
  });

  test("shows its diff first, and leaves out what the owner says is theirs", async () => {
    const project = await useRepository({ todos: [["One"], ["Two"]] });
    project.write(".git/hooks/commit-msg", `grep -qE '^(Files|fix:)' "$1"\n`, 0o755);
    await project.turn("echo agent > f; echo owner > notes.md");
    await project.turn("touch g");
    expect(await project.json("goal", "commit")).toMatchObject({
      error_code: "preview_required",
      files: ["f", "g", "notes.md"],
      patch: expect.stringContaining("+owner"),
    });
    const commit = ["goal", "commit", "--yes", "--without", "notes.md"];
    expect((await project.json(...commit)).error).toContain(
      "commit-msg hook refuses the message for T1",
    );
    await project.ok(...commit, "--message", "fix: both");
    expect(project.git("log", "--format=%s", "-2")).toBe("fix: both\nFiles");
    expect(project.git("status", "--porcelain")).toBe("?? notes.md");
  });

  test("does not bring back lines that the owner has thrown away", async () => {
    const project = await useRepository({ files: { f: LINES } });
    await project.turn("sed -i s/^1/unwanted/ f");
    project.write("f", LINES.replace("8", "mine"));
    expect((await project.json("goal", "commit", "--yes")).error).toContain("in f has been undone");
    expect(project.git("log", "-1", "--format=%s")).toBe("Files");
  });

  test.each([
    ["stages", "sed -i s/ugly/neat/ f; git add f"],
    ["fails after", "sed -i s/ugly/neat/ f; ! git diff --cached | grep ugly"],
  ])("has what a formatter mends, if it %s that, without the owner's lines", async (_, script) => {
    const project = await useRepository({ files: { f: LINES } });
    writeHook(project, script);
    await project.turn("sed -i s/^1/ugly/ f");
    project.write("f", LINES.replace("1", "ugly").replace("8", "mine"));
    await project.ok("goal", "commit", "--yes");
    expect(`${project.git("show", "HEAD:f")}\n`).toBe(LINES.replace("1", "neat"));
    expect(project.read("f")).toBe(LINES.replace("1", "neat").replace("8", "mine"));
    expect(project.git("diff", "--cached")).toBe("");
  });

  test("leaves the index alone if the owner commits while the hook runs", async () => {
    const project = await useRepository();
    writeHook(project, "git update-ref HEAD $(git commit-tree -p HEAD -m Mine HEAD^{tree})");
    await project.turn("touch f");
    expect((await project.json("goal", "commit", "--yes")).error_code).toBe("tree_busy");
    expect(project.git("status", "--porcelain")).toBe("?? f");
  });

  test("commits once an agent has mended what a hook both formats and refuses", async () => {
    const project = await useRepository({ files: { f: LINES } });
    writeHook(project, "sed -i s/ugly/neat/ f; git add f; ! grep debugger f");
    await project.turn("sed -i 's/^1/ugly debugger/' f");
    expect((await project.json("goal", "commit", "--yes")).error_code).toBe("check_failed");
    await project.turn("sed -i 's/ debugger//' f");
    await project.ok("goal", "commit", "--yes");
    expect(`${project.git("show", "HEAD:f")}\n`).toBe(LINES.replace("1", "neat"));
  });

  test("hands a failed hook to an agent", async () => {
    const project = await useRepository();
    addHook(project, ".git/hooks");
    await project.turn("echo debugger > f");
    expect(await project.json("goal", "commit", "--yes")).toMatchObject({
      error_code: "check_failed",
      todo_id: "T2",
    });
    await project.turn("grep -q '+debugger' && echo fine > f");
    await project.ok("goal", "commit", "--yes");
    expect(project.git("show", "HEAD:f")).toBe("fine");
  });
});
