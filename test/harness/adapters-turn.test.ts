import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { driverOf } from "../../src/harness/driver";
import { harnessBinaries } from "../support/harnesses";
import { AWKWARD, createRig, harnessNames, ofType, PACKET } from "../support/model/turn-rig";
import { tokensPerReply } from "../support/model-server";

describe.each(harnessNames)("%s", (name) => {
  const isLoggedIn = async (env: Record<string, string>, binary = harnessBinaries[name]) =>
    (await driverOf(name)).isLoggedIn?.(binary, env);

  test("runs a turn from the packet, and reports its steps and usage", async () => {
    const rig = await createRig(name);
    const codexConfig = rig.read("../.codex/config.toml");
    const events = await rig.run([
      { shell: `mkdir src && cd src && echo "it's $((1 + 1))" > ran.txt` },
      { write: { path: join(rig.project, "tracked.txt"), content: "edited\n" } },
      { mcp: "note", args: { text: AWKWARD } },
      { say: "Done" },
    ]);

    expect(events.filter((event) => event.type !== "usage")).toEqual([
      {
        type: "step",
        tool: "run",
        detail: `mkdir src && cd src && echo "it's $((1 + 1))" > ran.txt`,
      },
      { type: "step", tool: "edit", detail: "tracked.txt" },
      { type: "step", tool: "loopx", detail: `note ${AWKWARD}` },
      { type: "message", text: "Done" },
    ]);
    expect(ofType(events, "usage").at(-1)).toEqual({
      type: "usage",
      tokens: 4 * tokensPerReply,
      usd: name === "codex" ? null : expect.any(Number),
    });
    expect(rig.model.requests[0]?.body).toContain(PACKET);
    expect([rig.read("src/ran.txt"), rig.read("tracked.txt")]).toEqual(["it's 2\n", "edited\n"]);
    expect(JSON.parse(rig.read(rig.mcpLog) ?? "")).toEqual({
      text: AWKWARD,
      value: `${AWKWARD} \\ \n`,
    });
    expect(rig.read("../.codex/config.toml")).toBe(codexConfig);
    expect(rig.read("../.claude/settings.json")).toBeNull();
  });

  test("asks for the chosen model", async () => {
    const rig = await createRig(name);
    await rig.run([{ say: "Done" }], { model: "chosen-model" });
    expect(JSON.parse(rig.model.requests[0]?.body ?? "").model).toBe("chosen-model");
  });

  test("knows the tokens of a turn that was stopped", async () => {
    const rig = await createRig(name);
    const stopOn = vi.waitUntil(() => rig.model.requests.length === 3, { timeout: 60_000 });
    const events = await rig.run([{ shell: "true" }, { shell: "true" }, { hang: true }], {
      stopOn,
    });
    expect(ofType(events, "usage").at(-1)).toMatchObject({
      tokens: 2 * tokensPerReply,
      ...(name === "claude" && { usd: expect.any(Number), estimated: true }),
    });
    expect(ofType(events, "failure")).toEqual([]);
  });

  test("waits for an MCP server that is slow to start", async () => {
    const rig = await createRig(name);
    const { command, args, env } = rig.mcpServer(rig.mcpLog);
    const mcpServer = {
      command: "sh",
      args: ["-c", 'sleep 6; exec "$0" "$@"', command, ...args],
      env,
    };
    const events = await rig.run([{ mcp: "note", args: { text: "late" } }], { mcpServer });
    expect(ofType(events, "failure")).toEqual([]);
    expect(rig.read(rig.mcpLog)).toContain("late");
  });

  test("fails when LoopX's MCP server does not start", async () => {
    const rig = await createRig(name);
    const mcpServer = { command: process.execPath, args: ["missing.js"], env: {} };
    const events = await rig.run([{ say: "Done" }], { mcpServer });
    expect(ofType(events, "failure")).toMatchObject([
      { cause: "error", text: expect.stringContaining("MCP server") },
    ]);
  });

  test.each([
    ["unauthorized", "logged_out"],
    ["usage_limit", "usage_limit"],
    ["server_error", "overloaded"],
  ] as const)("reports %s as %s, with the tokens used before it", async (fail, cause) => {
    const rig = await createRig(name);
    const events = await rig.run([{ shell: "true" }, { fail }]);
    expect(ofType(events, "failure")).toMatchObject([{ cause }]);
    expect(ofType(events, "usage").at(-1)?.tokens).toBe(tokensPerReply);
  });

  test("says when a subscription's usage limit ends", async () => {
    const rig = await createRig(name);
    const env = { ...rig.home.env, ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "dummy" };
    // Codex prints local time, so it must share this process's zone.
    const TZ = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const events = await rig.run([{ fail: "usage_limit" }], { env: { ...env, TZ } });
    const resetsAt = rig.model.limitResetsAt + (name === "codex" ? 60_000 : 0);
    expect(ofType(events, "failure")).toMatchObject([{ cause: "usage_limit", resetsAt }]);
  });

  test("reports an unreachable server as offline", async () => {
    const rig = await createRig(name);
    await rig.model.close();
    expect(ofType(await rig.run([]), "failure")).toMatchObject([{ cause: "offline" }]);
  });

  test("is logged in with a key for a custom server, and asks no model", async () => {
    const rig = await createRig(name);
    expect(await isLoggedIn(rig.home.env)).toBe(true);
    expect(rig.model.requests).toEqual([]);
  });

  test("is logged out with no key, until one is stored", async () => {
    const rig = await createRig(name, { loggedIn: false });
    expect(await isLoggedIn(rig.home.env)).toBe(false);
    rig.write("../.codex/auth.json", JSON.stringify({ OPENAI_API_KEY: "dummy" }));
    rig.write("../.claude/settings.json", JSON.stringify({ apiKeyHelper: "echo dummy" }));
    expect(await isLoggedIn(rig.home.env)).toBe(true);
    expect(rig.model.requests).toEqual([]);
  });

  test("counts as logged in when it cannot be asked", async () => {
    expect(await isLoggedIn({}, "/missing/harness")).toBe(true);
  });
});

test("Codex's broken configuration is reported before any turn", async () => {
  const rig = await createRig("codex");
  appendFileSync(join(rig.home.path, ".codex/config.toml"), "not toml\n");
  await expect(rig.run([])).rejects.toThrow(/could not read its configuration.*config\.toml/s);
});
