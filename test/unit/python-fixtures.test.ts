// Compares LoopX with the answers of the real Python LoopX. It runs only where
// LOOPX_PYTHON_FIXTURES names such workspaces; docs/development.md has their layout.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { importRule, PythonReader } from "../../src/interop/python";
import { decide } from "../../src/kernel/decide";
import { OWNER } from "../../src/kernel/state";
import { askShouldRun } from "../../src/kernel/views/decision";
import { Workspace } from "../../src/store/workspace";
import { useProject } from "../support/project";

interface Answer {
  readonly should_run: boolean;
  readonly selected_todo_id: string | null;
  readonly first_executable_todo_id: string | null;
  readonly quota: { readonly allowed_slots: number; readonly spent_slots: number };
}

interface ExpectedGoal {
  readonly answered_at: string;
  readonly todos: readonly {
    readonly id: string;
    readonly role: string;
    readonly status: string;
    readonly priority: string | null;
    readonly text: string;
    readonly claimed_by: string | null;
    readonly task_class: string;
    readonly evidence?: string;
  }[];
  readonly should_run: Answer;
  readonly should_run_by_agent?: Readonly<Record<string, Answer>>;
}

/** Each of these is a row under "Where the answers differ" in docs/python-loopx.md. */
const OUR_DECISION: Readonly<Record<string, string>> = {
  "gate-scoped-agent alice": "ask",
  "all-done-no-closure alice": "ask",
  "replan-long-chain alice": "run",
};
const OUR_STATUS: Readonly<Record<string, string | null>> = {
  "Ticked by hand, comment still open": "done",
  "Inside a code fence": null,
};

const folder = process.env.LOOPX_PYTHON_FIXTURES ?? "";
const cases = readdirSync(folder).filter((name) => existsSync(join(folder, name, "expected.json")));

describe.each(cases)("%s", (name) => {
  const expected: Record<string, ExpectedGoal> = JSON.parse(
    readFileSync(join(folder, name, "expected.json"), "utf8"),
  ).goals;

  function open(now: number) {
    const project = useProject({ git: "none" });
    for (const entry of readdirSync(join(folder, name), { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const path = join(entry.parentPath, entry.name);
      const text = readFileSync(path, "utf8")
        .replaceAll("@PROJECT@", project.root)
        .replaceAll("@HOME@", project.path("../home"));
      project.write(join("..", relative(join(folder, name), path)), text);
    }
    return {
      python: new PythonReader(project.root).read(now),
      context: { ...new Workspace(project.root).context(), now },
    };
  }

  test.each(Object.entries(expected))("%s has the same todos", (goalId, goal) => {
    const found = open(Date.parse(goal.answered_at)).python.goals.find(({ id }) => id === goalId);
    const ours = found?.todos
      .filter(({ archived }) => !archived)
      .map(
        ({ id, role, status, priority, text, taskClass, metadata: { claimed_by, evidence } }) => [
          id,
          [role, status, priority, text, taskClass, claimed_by ?? null, evidence],
        ],
      );
    const theirs = goal.todos
      .filter(({ text }) => OUR_STATUS[text] !== null)
      .map(({ id, role, status, priority, text, task_class, claimed_by, evidence }) => [
        id,
        [
          role,
          OUR_STATUS[text] ?? status,
          priority,
          text.replace(/^\[P\d\] /i, ""),
          task_class,
          claimed_by,
          evidence,
        ],
      ]);
    expect(Object.fromEntries(ours ?? [])).toEqual(Object.fromEntries(theirs));
    expect(ours).toHaveLength(theirs.length);
  });

  test.each(Object.entries(expected))("%s gets the same answers once imported", (goalId, goal) => {
    const { python, context } = open(Date.parse(goal.answered_at));
    const { draft, result } = decide(context, OWNER, importRule(python, { goalId }));
    const byAgent = Object.entries(goal.should_run_by_agent ?? {});
    for (const [id, theirs] of byAgent.length > 0
      ? byAgent
      : [["anyone", goal.should_run] as const]) {
      const ours = askShouldRun(
        draft,
        { kind: "agent", id, turnId: null, because: "" },
        { goalId },
      );
      const { allowed_slots, spent_slots } = theirs.quota;
      expect(ours.quota, id).toMatchObject({ allowed_slots, spent_slots });
      const decision = OUR_DECISION[`${name} ${id}`];
      expect(ours, id).toMatchObject(decision ? { decision } : { should_run: theirs.should_run });
      if (!ours.should_run) continue;
      const chosen =
        result.imported[0]?.aliases[
          theirs.selected_todo_id ?? theirs.first_executable_todo_id ?? ""
        ];
      expect(ours.selected_todo?.todo_id ?? ours.reason, id).toMatch(new RegExp(`\\b${chosen}\\b`));
    }
  });
});
