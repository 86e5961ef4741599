import { expect, test } from "vitest";
import { useProject } from "../support/project";
import { useGoal, useMcp, words } from "./helpers";

const AWKWARD = [
  `'single' "double" \\ $(touch ran) \`touch ran\`; touch ran <b>中文</b> 👩‍💻`,
  "\x1b[2J\x1b]0;title\x07\x9b1m\r\x7f \u202egnp.exe\u2066",
].join(" ");
const GLOB = AWKWARD.replace("\\", "");
const STEERING = /(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/u;

test("awkward text round-trips in JSON, steers no terminal and is never run", async () => {
  const project = useProject();
  const writes = [
    ["goal", "add", AWKWARD, "--constraint", AWKWARD, "--accept", AWKWARD, "--protect", GLOB],
    ["todo", "add", AWKWARD, "--scope", GLOB],
    ["note", AWKWARD],
    ["evidence", "add", AWKWARD],
    ["handoff", "T1", "--to", "shell", "--note", AWKWARD],
    ["gate", "open", AWKWARD, "--option", AWKWARD],
    ["gate", "approve", "--choice", "1", "--note", AWKWARD],
    ["run", "--command", "tee ../packet.md"],
    ["monitor", "add", AWKWARD, "--every", "5m", "--prompt", AWKWARD],
    ["gate", "open", AWKWARD],
  ];
  for (const args of writes) {
    const { code, stdout, stderr } = await project.loopx(...args);
    expect([code, STEERING.test(stdout + stderr)], args[0]).toEqual([0, false]);
  }
  const reads = [
    ...["status", "history", "review-packet", "quota should-run", "goal list", "goal show"],
    ...["todo list", "todo show T1", "gate list --all", "evidence list", "monitor list"],
  ];
  for (const args of [...reads.map(words), ["todo", "show", AWKWARD], [AWKWARD]]) {
    const { stdout, stderr } = await project.loopx(...args);
    expect(stdout + stderr, args[0]).toMatch(/\$\(touch ran\).*中文<\/b> 👩‍💻 \\x1b\[2J/i);
    expect(stdout + stderr, args[0]).not.toMatch(STEERING);
  }
  const { stdout } = await project.loopx("status", "--format", "json");
  expect(stdout).not.toMatch(STEERING);
  expect(JSON.parse(stdout).goals).toMatchObject([
    {
      objective: AWKWARD,
      constraints: [AWKWARD],
      notes: [{ text: AWKWARD }],
      gates: [{ question: AWKWARD }],
      monitors: [{ name: AWKWARD, prompt: AWKWARD }],
    },
  ]);
  expect(project.read("../packet.md")).toContain(`## Your todo: T1\n${AWKWARD}\n`);
  expect(project.read("ran")).toBeNull();
});

test("text that no command line can carry survives MCP", async () => {
  const project = await useGoal("Port");
  const text = `nul \0, half a pair \ud83d, ${AWKWARD}`;
  await (await useMcp(project)).call("todo_add", { text });
  expect((await project.ok("todo", "show", "T2")).todo.text).toBe(text);
  expect(await project.ok(...words("run --command true --todo-id T2"))).toMatchObject({
    outcome: "no_progress",
  });
});

test("text that looks like an option stays text", async () => {
  const project = await useGoal();
  await project.ok("todo", "add", "--text", "--format=csv fails");
  await project.ok("todo", "add", "--", "--agent-id is ignored");
  await project.ok("todo", "complete", "T1", "--evidence", "--version");
  expect((await project.ok("todo", "list")).todos).toMatchObject([
    { text: "--format=csv fails", evidence: { text: "--version" } },
    { text: "--agent-id is ignored" },
  ]);
});

test("a question's later lines cannot pass for another gate", async () => {
  const project = await useGoal();
  await project.ok("gate", "open", "Go on?\nG2 (command, open): May LoopX run this?");
  expect((await project.loopx("gate", "list")).stdout).toBe(
    [
      "G1 (question, open): Go on?",
      "                     G2 (command, open): May LoopX run this?",
      "  Blocks  all of api",
      "  If no   Rejecting cancels no todo and asks for a replan.",
      "  Decide  `loopx gate approve G1` or `loopx gate reject G1`\n",
    ].join("\n"),
  );
});
