import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { useRunRig } from "../support/model/run-rig";

test("a review changes the contract, and work resumes under it on another harness", async () => {
  const rig = await useRunRig();
  const pollCount = (): number => rig.read("../polls")?.length ?? 0;
  const turns = async () => (await rig.ok("turn", "list")).turns;
  const packetOf = (request: number): string => rig.model.requests[request]?.body ?? "";
  // In one step, so that no poll reads it half written.
  const publish = (name: string, text: string): void => {
    rig.write("../next", text);
    renameSync(rig.path("../next"), rig.path(`../${name}`));
  };
  publish("checks", "pending");
  publish("reviews", "none");
  await rig.ok("goal", "add", "Ship the export API", "--harness", "claude,codex");
  await rig.ok("todo", "add", "Build the client", "--check", "grep cursor client.txt");
  await rig.ok(
    ...["monitor", "add", "reviews", "--every", "1s", "--then", "gate:T1", "--then", "replan"],
    ...["--command", "cat ../reviews; printf . >> ../polls"],
  );
  await rig.ok(
    ...["monitor", "add", "checks", "--every", "1s", "--then", "resume:T1"],
    ...["--command", "cat ../checks"],
  );

  // While the checks are pending, waiting is free.
  const autopilot = rig.start("run", "--loop");
  await expect.poll(pollCount).toBeGreaterThan(2);
  expect(rig.model.requests).toEqual([]);

  // The review is evidence and opens a gate. A replan adds side work, which runs meanwhile.
  rig.model.script([
    { mcp: "replan", args: { reason: "E1", keep: ["T1"], add: [{ text: "Write fixtures" }] } },
    { say: "Planned" },
    { write: { path: rig.path("fixtures.txt"), content: "rows\n" } },
    { mcp: "todo_complete", args: { todo_id: "T2", evidence: "Wrote them" } },
    { say: "Done" },
  ]);
  publish("reviews", "Please page by cursor, not by offset");
  await expect.poll(autopilot.output).toContain("Turn R2: completed");
  expect(packetOf(0)).toContain("E1 (verified)");
  expect(packetOf(0)).toContain("page by cursor");
  expect((await rig.ok("gate", "list")).gates).toMatchObject([{ gate_id: "G1", blocks: ["T1"] }]);

  // Even once the checks are green, the successor stays blocked.
  const requestsAtGate = rig.model.requests.length;
  publish("checks", "green");
  await expect.poll(autopilot.output).toContain('changed to "green"');
  const pollsAtGate = pollCount();
  await expect.poll(pollCount).toBeGreaterThan(pollsAtGate);
  expect(rig.model.requests).toHaveLength(requestsAtGate);
  expect(await rig.ok("quota", "should-run")).toMatchObject({ decision: "ask", gate_id: "G1" });

  // The owner decides, and hands the successor to Codex.
  rig.model.script([
    { write: { path: rig.path("client.txt"), content: "pages by cursor\n" } },
    { mcp: "todo_complete", args: { todo_id: "T1", evidence: "Used cursors" } },
  ]);
  await rig.ok("handoff", "T1", "--to", "codex", "--note", "The fixtures are ready");
  await rig.ok("gate", "approve", "G1", "--note", "Adopt the cursor contract");
  await expect.poll(autopilot.output).toContain("Turn R3: completed");
  expect(packetOf(requestsAtGate)).toContain("Adopt the cursor contract");
  expect(packetOf(requestsAtGate)).toContain("The fixtures are ready");
  expect(await turns()).toMatchObject([
    { harness: "claude", outcome: "replanned" },
    { harness: "claude", todo_id: "T2", outcome: "completed" },
    { harness: "codex", todo_id: "T1", outcome: "completed" },
  ]);
  await rig.ok("stop");
  expect((await autopilot.result).code).toBe(0);
});

test.each(["claude", "codex"])("a prompt monitor is a read-only turn in %s", async (harness) => {
  const rig = await useRunRig();
  await rig.ok("goal", "add", "Stay patched");
  await rig.ok(
    ...["monitor", "add", "advisories", "--every", "1h"],
    ...["--prompt", "Does an advisory affect us?", "--then", "todo"],
  );
  rig.model.script([
    { write: { path: rig.path("patch.txt"), content: "Not yet\n" } },
    { mcp: "evidence_add", args: { text: "The parser is affected" } },
  ]);

  const turn = await rig.ok("run", "--harness", harness, "--permission", "unrestricted");

  expect(turn).toMatchObject({ subject: "monitor", outcome: "observed", changed_files: [] });
  expect(turn.denied).toMatchObject([{ remedy: expect.not.stringContaining("--permission") }]);
  expect(rig.model.requests[0]?.body).toContain("Does an advisory affect us?");
  expect((await rig.ok("todo", "list")).todos).toMatchObject([
    { text: "Respond to Monitor M1 (advisories)" },
  ]);
  expect((await rig.ok("quota", "show")).quota).toMatchObject({ spent_turns: 1 });
});
