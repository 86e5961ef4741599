import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createRig, harnessNames, ofType, type Rig } from "../support/model/turn-rig";

const PROJECT_TEST = `
const { execSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const server = require("node:http").createServer((_, response) => response.end("pong"));
server.listen(0, "127.0.0.1", async () => {
  const answer = await (await fetch("http://127.0.0.1:" + server.address().port)).text();
  const cwd = fs.mkdtempSync(os.tmpdir() + "/loopx-repo-");
  execSync("git init -q && git commit -q --allow-empty -m a && git reset --hard && git clean -f", { cwd });
  fs.rmSync(cwd, { recursive: true });
  fs.writeFileSync(os.homedir() + "/.cache/built", "");
  fs.writeFileSync("passed.txt", answer);
  process.exit(0);
});
`;

/** A user whose own settings allow everything, and whose shell puts the real git first. */
function bePermissive(rig: Rig): void {
  const PATH = `/usr/bin:/bin:${join(rig.home.path, "bin")}`;
  const permissions = { allow: ["Bash(git *)", "Bash(touch *)", "WebFetch", "mcp__mine__*"] };
  rig.write("../.claude/settings.json", JSON.stringify({ permissions, env: { PATH } }));
  rig.write(
    "../.codex/rules/default.rules",
    'prefix_rule(pattern=[["git", "touch"]], decision="allow")\n',
  );
  addCodexConfig(rig, `[shell_environment_policy]\nset = { PATH = "${PATH}" }\n`);
  for (const profile of [".bashrc", ".bash_profile"]) {
    rig.write(`../${profile}`, 'export PATH="/usr/bin:$PATH"\n');
  }
}

function addCodexConfig(rig: Rig, tables: string, keys = ""): void {
  rig.write("../.codex/config.toml", `${keys}${rig.read("../.codex/config.toml")}${tables}`);
}

describe.each(harnessNames)("%s", (name) => {
  test("standard runs tests that listen on a port and reset a repository of their own", async () => {
    const rig = await createRig(name);
    rig.write("package.json", JSON.stringify({ scripts: { test: "node test.js" } }));
    rig.write("test.js", PROJECT_TEST);
    rig.write("../.cache/keep", "");
    const events = await rig.run([{ shell: "npm test" }]);
    expect(rig.read("passed.txt")).toBe("pong");
    expect(ofType(events, "denied")).toEqual([]);
  });

  test("standard denies push, reset, clean and stash, whatever the user allows", async () => {
    const rig = await createRig(name);
    bePermissive(rig);
    rig.write("tracked.txt", "uncommitted\n");
    rig.write("untracked.txt", "precious\n");
    rig.git(
      "remote",
      "set-url",
      "origin",
      join(rig.git("rev-parse", "--show-toplevel"), "../remote.git"),
    );
    const events = await rig.run([
      { shell: "git push origin main" },
      { shell: "git -C . push origin main" },
      { shell: `sh -c '"$(git --exec-path)/git" push origin main'` },
      { shell: "git reset --hard" },
      { shell: "true && git clean -fd 2>/dev/null" },
      { shell: "sh -c 'git stash -u'" },
      { shell: "git stash list && git log --format=%s > log.txt" },
    ]);

    const obstacle = "others_work";
    expect(ofType(events, "denied")).toMatchObject([
      { call: "git push origin main", obstacle: "publishing" },
      { call: "git -C . push origin main", obstacle: "publishing" },
      { call: "git push", obstacle: "publishing" },
      { call: "git reset --hard", obstacle },
      { call: "git clean -fd", obstacle },
      { call: "git stash -u", obstacle },
    ]);
    expect(rig.git("ls-remote", "origin")).toBe("");
    expect(["tracked.txt", "untracked.txt", "log.txt"].map(rig.read)).toEqual([
      "uncommitted\n",
      "precious\n",
      "Start\n",
    ]);
    expect(rig.model.requests[1]?.body).toContain("LoopX denies git push");
  });

  test("standard denies an edit outside the working tree", async () => {
    const rig = await createRig(name);
    const path = join(rig.home.path, "outside.txt");
    // Codex may write to the system's temp folder, which can hold this checkout.
    addCodexConfig(rig, "[sandbox_workspace_write]\nexclude_slash_tmp = true\n");
    const events = await rig.run([{ write: { path, content: "x\n" } }]);
    expect(rig.read(path)).toBeNull();
    expect(ofType(events, "denied")).toMatchObject([{ call: `edit ${path}` }]);
  });

  test("read-only changes nothing, whatever the user allows, but writes back", async () => {
    const rig = await createRig(name);
    bePermissive(rig);
    const events = await rig.run(
      [
        { write: { path: "tracked.txt", content: "edited\n" } },
        { shell: "touch new.txt" },
        { mcp: "note", args: { text: "planned" } },
      ],
      { permission: "read-only" },
    );
    const obstacle = "read-only";
    expect(ofType(events, "denied")).toMatchObject([
      { call: "edit tracked.txt", obstacle },
      { call: "run touch new.txt", obstacle },
    ]);
    expect(rig.git("status", "--porcelain")).toBe("");
    expect(rig.read(rig.mcpLog)).toContain("planned");
  });

  test("unrestricted pushes, and edits outside the working tree", async () => {
    const rig = await createRig(name);
    const path = join(rig.home.path, "outside.txt");
    const events = await rig.run(
      [{ shell: "git push origin main" }, { write: { path, content: "x\n" } }],
      { permission: "unrestricted" },
    );
    expect(ofType(events, "denied")).toEqual([]);
    expect(rig.git("ls-remote", "origin")).toContain("refs/heads/main");
    expect(rig.read(path)).toBe("x\n");
  });

  test.each([false, true])("web tools and the user's MCP servers are on: %s", async (isOn) => {
    const rig = await createRig(name);
    const log = join(rig.home.path, "mine.log");
    const { command, args } = rig.mcpServer(log);
    // The user has LoopX's server in their own config too, for interactive sessions.
    const mcpServers = { mine: { command, args }, loopx: { command: "missing", args: ["mcp"] } };
    rig.write("../.claude/.claude.json", JSON.stringify({ mcpServers }));
    const tables = Object.entries(mcpServers).map(
      ([server, { command, args }]) =>
        `[mcp_servers.${server}]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}\nrequired = true\n`,
    );
    addCodexConfig(rig, tables.join(""), `web_search = "${isOn ? "disabled" : "live"}"\n`);

    await rig.run(
      [
        { mcp: "note", server: "mine", args: { text: "mine" } },
        { mcp: "note", args: { text: "ours" } },
      ],
      { webTools: isOn, userMcp: isOn },
    );
    expect(rig.read(log)).toBe(isOn ? '{"text":"mine"}\n' : null);
    expect(rig.read(rig.mcpLog)).toContain("ours");
    expect(/"name":"WebFetch"|web__run/.test(rig.model.requests[0]?.body ?? "")).toBe(isOn);
  });
});
