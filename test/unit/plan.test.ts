import { describe, expect, test } from "vitest";
import { parsePlan } from "../../src/interop/plan/parse";

const PLAN = `# Open the shop

## Tasks

- [ ] [P1] Paint the door
  - [x] Buy paint
- [ ] Hang the \`sign\`

## Acceptance

- \`npm test\`
- The door is red
`;

function meaning(markdown: string) {
  const { title, todos, criteria } = parsePlan(markdown);
  return {
    objective: title?.text,
    todos: todos.map(({ text, status, priority, after }) => [
      ...[text, status, priority],
      ...after.map((key) => todos.find((each) => each.key === key)?.text),
    ]),
    criteria: criteria.map(({ text, isCommand }) => [text, isCommand]),
  };
}

describe("a plan as people save it gives the same goal", () => {
  test.each<[string, string]>([
    ["clean", PLAN],
    ["CRLF", PLAN.replaceAll("\n", "\r\n")],
    ["stars", PLAN.replaceAll("- ", "* ")],
    ["pluses", PLAN.replaceAll("- ", "+ ")],
    ["numbers", PLAN.replaceAll("  - ", "   1) ").replaceAll("- ", "1. ")],
    ["plain bullets", PLAN.replaceAll("[ ] ", "")],
    ["capital X", PLAN.replace("[x]", "[X]")],
    ["tabs", PLAN.replace("  - ", "\t- ").replaceAll("- ", "-\t")],
    ["an indented list", PLAN.replace(/^( *- )/gm, "\t$1")],
    ["no-break spaces", PLAN.replaceAll(" ", "\u00a0")],
    ["front matter", `---\ntitle: Another\ntags:\n  - no todo\n---\n${PLAN}`],
    ["text above the title", `Draft of Monday\n\n- sent by Ana\n\n${PLAN}`],
    ["an underlined title", PLAN.replace("# Open the shop", "Open the shop\n===")],
    ["Chinese headings", PLAN.replace("Tasks", "一、任务").replace("Acceptance", "二、验收标准：")],
    ["decorated headings", PLAN.replace("Acceptance", "3. ✅ **Acceptance criteria**")],
    ["a label for a heading", PLAN.replace("## Acceptance", "**Done when:**")],
    ["headings of one size", PLAN.replace("# Open", "## Open")],
    ["fenced code", PLAN.replace("## Acc", "```md\n# No title\n- [ ] No todo\n```\n\n## Acc")],
    ["a wrapped item", PLAN.replace("Paint the door", "Paint the\n  door")],
    ["blank lines", PLAN.replaceAll("\n", "\n\n")],
    ["a last priority", PLAN.replace("[P1] Paint the door", "Paint the door **[p1]**")],
  ])("%s", (_name, markdown) => {
    expect(meaning(markdown)).toEqual({
      objective: "Open the shop",
      todos: [
        ["Paint the door", "open", "P1", "Buy paint"],
        ["Buy paint", "done", "P1"],
        ["Hang the `sign`", "open", null],
      ],
      criteria: [
        ["npm test", true],
        ["The door is red", false],
      ],
    });
  });
});

test.each([
  ["- [?] Paint", 3, "neither [ ], [x] nor [-]"],
  ["- [P7] Paint", 3, "not one of P0 to P4"],
  ["-[ ] Paint", 3, "no list item here"],
  ["- Paint\n• Sweep", 4, "no list item here"],
  ["- [ ]", 3, "no text"],
  ["- [ ] Paint\n  - in red", 4, "only describes line 3"],
  ["- [x] Paint\n  - [ ] Dry", 4, "line 3 above it is ticked"],
  ["```\n- Paint", 3, "never closed"],
  ["# Close the shop", 3, "second title"],
  ["## Risks\n- Rain", 4, "holds no work"],
  ["## Future work\n- A café", 4, "holds no work"],
  ["## Files to modify\n- src/door.ts", 4, "holds no work"],
  ["## Goals\n- A red door", 3, "If they are criteria"],
  ["### Step 1: Paint\n### Step 2: Sweep\n- The floor", 3, "A heading is no todo"],
  ["## What we accept", 3, 'name it "Acceptance"'],
  ["## Acceptance\n```\nnpm test\n```", 4, "in backticks"],
])("%j gets a message with its line", (body, line, words) => {
  expect(parsePlan(`# Open the shop\n\n${body}\n`).remarks).toEqual([
    { line, text: expect.stringContaining(words) },
  ]);
});

test("a link is no checkbox, and a section's name is no title", () => {
  expect(meaning("## Tasks\n- [x](https://example.invalid) it")).toEqual({
    objective: undefined,
    todos: [["[x](https://example.invalid) it", "open", null]],
    criteria: [],
  });
});

test("a bullet under Done is done, and one under Verification is a criterion", () => {
  expect(meaning("# Shop\n## Done\n- Rent\n- [ ] Sign\n## Verification\n- `npm test`")).toEqual({
    objective: "Shop",
    todos: [
      ["Rent", "done", null],
      ["Sign", "open", null],
    ],
    criteria: [["npm test", true]],
  });
});
