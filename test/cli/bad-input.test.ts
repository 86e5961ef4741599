import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { useProject } from "../support/project";
import { JOURNAL, outcomes, useGoal, words } from "./helpers";

const REFUSED: Record<string, readonly string[]> = {
  "1 unknown_todo": ["todo claim T9", "todo add x --after T9", "gate open x --blocks T1,T9"],
  "1 unknown_goal": ["todo list --goal-id nope", "quota should-run --goal-id nope"],
  "1 unknown_gate": ["gate approve G9"],
  "1 unknown_monitor": ["monitor remove M9"],
  "1 unknown_turn": ["turn show R9"],
  "1 unknown_note": ["note --remove N9"],
  "1 unknown_choice": ["gate approve G1 --choice maybe"],
  "1 dependency_cycle": ["todo update T1 --after T2", "todo update T1 --after T1"],
  "1 goal_exists": ["goal add Again --goal-id api"],
  "1 replan_noop": ["replan --reason Nothing"],
  "1 io_error": ["replan --reason x --file missing.json"],
  "1 invalid_input": [
    "todo add ''",
    "note '  '",
    `todo add ${"x".repeat(4001)}`,
    `todo add x ${"--scope a ".repeat(201)}`,
    "todo add x --priority urgent",
    "todo add x --check 'true\rfalse'",
    "todo list --status finished",
    "todo list --goal-id ''",
    "todo claim T1 --agent-id 'two words'",
    "todo update T1",
    "goal add x --goal-id ../up",
    "quota set --slots -1",
    "quota set --slots 1.5",
    "quota set --usd 1e999",
    "quota set --turns ten",
    "quota set --window-hours 0",
    "goal edit --turn-timeout 30",
    "goal edit --turn-timeout -5m",
    "goal edit --web-tools maybe",
    "monitor add x --command true --every 0s",
    "monitor add x --command true --every 5m --for 400d",
    "monitor add x --command true --cron '61 * * * *'",
    "monitor add x --command true --every 5m --when above:lots",
  ],
  "2 usage": [
    "todo ad x",
    "todo add",
    "todo add two words",
    "todo add x --text y",
    "todo add x --check a --check b",
    "todo add x --priority",
    "todo list --bogus",
    "todo complete T1",
    "handoff T1 --to codex",
    "note x --remove N1",
    "replan --add x",
    "history --limit 0",
    "run --command true --timeout soon",
  ],
};

test("bad input gets a coded refusal, and leaves the journal as it was", async () => {
  const project = await useGoal("Port");
  await project.ok(...words("todo add Document --after T1"));
  await project.ok(...words("gate open Which? --blocks T2 --option this --option that"));
  const journal = project.read(JOURNAL);
  const expected = Object.fromEntries(
    Object.entries(REFUSED).flatMap(([outcome, lines]) => lines.map((line) => [line, outcome])),
  );
  expect(await outcomes(project, Object.keys(expected))).toEqual(expected);
  expect(project.read(JOURNAL)).toBe(journal);
});

test("a refused first goal leaves no workspace behind", async () => {
  const project = useProject({ git: "none" });
  expect(await project.json("connect", "--objective", " ")).toMatchObject({ exit: 1 });
  expect(readdirSync(project.root)).toEqual(["README.md"]);
});

test("bad usage names the likely cause and the help to read", async () => {
  const { stderr } = await useProject().loopx("todo", "add", "--force is ignored");
  expect(stderr).toBe(
    "Unknown option '--force is ignored'. Put -- before text that starts with a dash. [usage]\n" +
      "`loopx todo add --help` shows the options and examples.\n",
  );
});

test("a replan's file may have a byte order mark, Windows line ends and nulls", async () => {
  const project = await useGoal("Port");
  const changes = { reason: "In the file", add: [{ text: "Café 中文", check: null }] };
  project.write(
    "my plan.json",
    `\ufeff${JSON.stringify(changes, null, 2).replaceAll("\n", "\r\n")}`,
  );
  await project.ok("replan", "--file", "my plan.json", "--add", "From a flag");
  expect((await project.ok("todo", "list")).todos).toMatchObject([
    { text: "Port" },
    { text: "Café 中文", check: null },
    { text: "From a flag" },
  ]);
});

test("a wrong replan file is refused with the cause and the place", async () => {
  const project = await useGoal("Port");
  const journal = project.read(JOURNAL);
  const files: [string | Buffer, string][] = [
    ['{\n"retire": ["T1"],\n}', "on line 3"],
    [Buffer.from("\ufeff{}", "utf16le"), "is not UTF-8 text"],
    ["", "is not JSON"],
    ["[]", "must hold one JSON object"],
    ['{"add": {"text": "x"}}', "The add must be a list"],
    ['{"add": [{"text": "x"}, {"text": ""}]}', "The add[1].text must not be empty"],
    ['{"add": [{"text": "x", "chek": "true"}]}', 'There is no field "chek" in add[0]'],
  ];
  for (const [content, cause] of files) {
    project.write("changes.json", content);
    expect(
      await project.json(...words("replan --reason x --add y --file changes.json")),
    ).toMatchObject({
      error_code: "invalid_input",
      error: expect.stringContaining(cause),
    });
  }
  expect(project.read(JOURNAL)).toBe(journal);
});
