import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { hasScript, nodeForPi } from "../../scripts/lib/harness-needs.mjs";
import { useRunRig } from "../support/model/run-rig";
import { trustProject } from "../support/model/trust";
import { dist, type Project } from "../support/project";
import { useTerminal } from "../support/terminal";

/** Each as a user would start it, with no flag that names LoopX. */
const BY_HAND = {
  claude: ["claude", "--allowedTools", "Bash", "--print", "/loopx"],
  codex: ["codex", "exec", "--sandbox", "workspace-write", "$loopx"],
  opencode: ["opencode", "run", "--title", "Mine", "--command", "loopx"],
  pi: ["pi", "--approve", "--print", "/loopx"],
};

async function start({ root, env }: Project, [program = "", ...args]: string[]): Promise<string> {
  const running = promisify(execFile)(program, args, { cwd: root, env });
  running.child.stdin?.end();
  const { stdout, stderr } = await running;
  return stdout + stderr;
}

async function useSetUp(harness: string, ...flags: string[]) {
  const rig = await useRunRig();
  trustProject(rig);
  await rig.ok("workflow-skills", "--install", "--harness", harness, ...flags);
  await rig.ok("goal", "add", "Ship the export API");
  await rig.ok("todo", "add", "Greet", "--check", "grep hi src/hello.txt", "--scope", "src");
  await rig.ok("todo", "add", "Publish");
  const write = (path: string) => ({ write: { path: rig.path(path), content: "hi\n" } });
  return { ...rig, edit: write };
}

const COMPLETE = { mcp: "todo_complete", args: { todo_id: "T1", evidence: "Wrote it" } };

test.for(Object.entries(BY_HAND))(
  "%s, with only the skill and the MCP entry, spends one slot and cannot approve its gate",
  async ([harness, command], { skip }) => {
    skip(harness === "pi" && !nodeForPi());
    const rig = await useSetUp(harness);
    rig.model.script([
      { mcp: "status" },
      { mcp: "todo_claim", args: { todo_id: "T1" } },
      rig.edit("src/hello.txt"),
      COMPLETE,
      { mcp: "gate_open", args: { question: "May I publish?", blocks: ["T2"] } },
      { shell: `node ${join(dist, "cli.js")} gate approve G1 > refusal.txt 2>&1` },
    ]);

    await start(rig, command);

    expect(rig.model.requests[0]?.body).toContain("Never poll or wait");
    expect((await rig.ok("turn", "list")).turns).toMatchObject([
      { agent_id: harness, todo_id: "T1", outcome: "completed" },
    ]);
    expect((await rig.ok("quota", "show")).quota).toMatchObject({ spent_slots: 1, spent_turns: 1 });
    expect(rig.read("refusal.txt")).toContain(`You count as agent ${harness}`);
    expect((await rig.ok("gate", "list")).gates).toMatchObject([{ gate_id: "G1" }]);
  },
);

test.runIf(hasScript())(
  "a gated tick of Claude Code's scheduler is free, and the next one works and survives compaction",
  async () => {
    const rig = await useSetUp("claude", "--hooks");
    await rig.ok("gate", "open", "Which language?");
    // What `/loop 1h /loopx` schedules, but overdue, so that the test need not wait for the hour.
    const schedule = (id: string): void => {
      const task = {
        id,
        cron: `${(new Date().getMinutes() + 10) % 60} * * * *`,
        prompt: "/loopx",
        recurring: true,
      };
      const tasks = [{ ...task, createdAt: Date.now() - 3 * 3_600_000 }];
      rig.write(".claude/scheduled_tasks.json", JSON.stringify({ tasks }));
    };
    schedule("0000000a");
    const terminal = useTerminal(rig, ["claude"]);
    await terminal.shows("LoopX: not running.");
    expect(rig.model.requests).toEqual([]);

    rig.model.script([
      rig.edit("notes.txt"),
      rig.edit("src/hello.txt"),
      COMPLETE,
      { say: "Greeted." },
    ]);
    await rig.ok("gate", "approve", "--note", "English");
    schedule("0000000b");
    await terminal.shows("Greeted.");

    const last = rig.model.requests.at(-1)?.body;
    expect(last).toMatch(/Your todo: T1.*Note: English/);
    expect(last).toContain("notes.txt is outside the scope of T1");
    expect(rig.read("notes.txt")).toBeNull();
    expect((await rig.ok("turn", "list")).turns[0]).toMatchObject({ outcome: "completed" });

    await rig.ok("note", "Indent with tabs");
    await terminal.enter("/compact");
    await terminal.shows("Compacted");
    rig.model.script([{ say: "Still here." }]);
    await terminal.enter("Where were we?");
    await terminal.shows("Still here.");
    expect(rig.model.requests.at(-1)?.body).toContain("Indent with tabs");
  },
);

test("Codex's hooks gate a tick, guard the scope and end the turn", async () => {
  const rig = await useSetUp("codex", "--hooks");
  const command = ["codex", "exec", "--dangerously-bypass-hook-trust", ...BY_HAND.codex.slice(2)];
  await rig.ok("goal", "pause");
  await start(rig, command);
  expect(rig.model.requests).toEqual([]);

  await rig.ok("goal", "resume");
  rig.model.script([rig.edit("notes.txt"), rig.edit("src/hello.txt"), { say: "Half done." }]);
  await start(rig, command);

  expect(rig.model.requests[0]?.body).toContain("Your todo: T1");
  expect(rig.model.requests[1]?.body).toContain("notes.txt is outside the scope of T1");
  expect((await rig.ok("turn", "list")).turns).toMatchObject([
    { agent_id: "codex", outcome: "progressed", changed_files: ["src/hello.txt"] },
  ]);
});
