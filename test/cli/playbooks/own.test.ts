import { expect, test } from "vitest";
import { useJob } from "./support";

const RELEASE = `\ufefftitle: Cut a release
questions:
  - { name: version, ask: Which version? }
  - { name: check, ask: Which tests?, kind: command }
objective: Release \${{ version }}
accept_commands: printf %s \${{ version }} > released.txt
todos:
  - name: notes
    text: Write the notes
    check: \${{ check }}
  - name: announce
    text: Announce it
    after: notes
gates:
  - { question: Announce it?, blocks: announce }
`.replaceAll("\n", "\r\n");

test("a project's playbook is previewed, its commands wait, and its answers stay data", async () => {
  const job = useJob({
    ".loopx-playbooks/release.yaml": RELEASE,
    ".loopx-playbooks/bad.yml": "title: [",
  });
  const { playbooks } = await job.ok("playbook", "list");
  expect(playbooks.map(({ problem }: { problem: string | null }) => problem)).toEqual([
    ...Array(6).fill(null),
    expect.stringContaining(".loopx-playbooks/bad.yml, line 1"),
    null,
  ]);
  const answers = { version: `2 '; touch pwned; "$(touch pwned)" \${{ check }}`, check: "true" };
  const preview = await job.add("release", answers, "--dry-run");
  expect(job.read(".loopx/journal.jsonl")).toBeNull();
  expect((await job.add("release", answers)).todos).toEqual(preview.todos);

  await job.fly("finish Done");
  expect(await job.gates()).toMatchObject([
    { kind: "question", blocks: ["T2"] },
    { kind: "command", commands: [expect.stringMatching(/^printf/)] },
  ]);
  expect(job.read("released.txt")).toBeNull();
  await job.ok("gate", "approve", "G2");
  await job.ok("tick");
  expect([job.read("released.txt"), job.read("pwned")]).toEqual([answers.version, null]);
});

test("a set-up that is guessed from a lock file holds the goal until it is decided", async () => {
  const job = useJob({ "package-lock.json": "{}", "a.js": "" });
  const { goal } = await job.add("migrate", { files: "*.js", change: "Port", check: "true" });
  expect(goal).toMatchObject({
    status: "active",
    gates: [{ commands: ["npm ci"], blocks_goal: true }],
  });
  expect(await job.ok("tick")).toMatchObject({ decision: "ask" });
  await job.ok("gate", "reject");
  expect(await job.ok("tick")).toMatchObject({ decision: "run" });
});

test("a wrong or missing answer names its cause, and adds nothing", async () => {
  const job = useJob({
    ".loopx-playbooks/late.yaml":
      "title: Late\nobjective: Late\ntodos:\n  - text: Work\n    priority: high\n",
  });
  const watch = { command: "true", threshold: "2", duration: "1h" };
  const cases = [
    ["nope", {}, "There is no playbook"],
    ["watch-deploy", { command: "true" }, /threshold: .*\n {2}duration: /],
    [
      "watch-deploy",
      { ...watch, threshold: "2,5" },
      'threshold must be a plain number, such as 2.5 (got "2,5")',
    ],
    ["watch-deploy", { ...watch, evry: "1m" }, 'has no question "evry"'],
    ["fix-crash", { check: "true" }, "At least one of these"],
    ["fix-crash", { check: "true", trace: "core" }, 'There is no file "core"'],
    ["fix-crash", { check: "true", trace: "logs/my crash.log" }, "There is no file"],
    ["migrate", { files: "*.rs", change: "Port", check: "true" }, "No file that git tracks"],
    ["research", { question: "Why?", output: "../out.md" }, "inside the project"],
    ["late", {}, "late.yaml, line 4: The priority must be"],
  ] as const;
  for (const [name, answers, cause] of cases)
    expect((await job.add(name, answers)).error).toMatch(cause);
  expect(await job.add("watch-deploy", watch, "--agent-id", "codex")).toMatchObject({
    error_code: "owner_only",
  });
  expect(job.read(".loopx/journal.jsonl")).toBeNull();
});

const CHAIN = `title: Chain
objective: Chain
questions:
  - { name: extra, ask: What else?, optional: true }
  - { name: check, ask: Which tests?, kind: command, default: make suggested }
todos:
  - { name: a, text: A }
  - { name: b, text: "B \${{ extra }}", after: a }
  - { name: c, text: C, after: b, check: "\${{ check }}" }
monitors:
  - { name: M, prompt: Look, every: 2h, reactions: ["gate:b", "gate:a, b, c"] }
`;

test("a todo that is left out passes its place on, and a suggestion is never the owner's command", async () => {
  const job = useJob({ ".loopx-playbooks/chain.yaml": CHAIN });
  expect(await job.add("chain", { check: "make suggested" }, "--dry-run")).toMatchObject({
    todos: [{ text: "A" }, { text: "C", after: ["T1"] }],
    goal: { monitors: [{ reactions: ["gate:T1,T2"] }], gates: [{ commands: ["make suggested"] }] },
  });
});

test("answers are taken as people write them, and a built-in can be copied over its own name", async () => {
  const job = useJob({ ".loopx-playbooks/fix-crash.yaml": "" });
  expect((await job.loopx("playbook", "show", "fix-crash")).stdout).toContain("title: Fix a crash");
  const watch = { command: "true", threshold: "0.0000001", duration: "48 hours", every: "90 min" };
  expect((await job.add("watch-deploy", watch, "--dry-run")).goal.monitors).toMatchObject([
    { when: "above:1e-7", schedule: "every 1h 30m" },
  ]);
  const research = { question: "Why?", output: job.path("docs/why.md") };
  expect((await job.add("research", research, "--dry-run")).goal.scope).toEqual(["docs/why.md"]);
});
