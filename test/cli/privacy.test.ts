import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dist } from "../support/project";
import { GITHUB_TOKEN, SECRETS, TELLTALE } from "../support/secrets";
import { useGoal, useMcp, words } from "./helpers";

function filesHolding(folder: string, pattern: RegExp): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => pattern.test(readFileSync(path, "utf8")));
}

test("no secret reaches the journal, a packet, a log, a backup or the screen", async () => {
  const project = await useGoal();
  project.write("../secrets.txt", `${SECRETS.map(([text]) => text).join("\n")}\n`);
  // The stored end of this output starts inside the token.
  project.write("../cut.txt", `${GITHUB_TOKEN}\n${"x".repeat(1975)}`);
  await project.ok("todo", "add", `Rotate ${GITHUB_TOKEN}`, "--check", "cat ../cut.txt; false");
  const agent =
    'cat ../secrets.txt; cat ../secrets.txt >&2; loopx todo complete T1 --evidence "$(cat ../secrets.txt)"';
  const shown = [
    await project.loopx("run", "--command", agent),
    await project.loopx("review-packet"),
  ];
  shown.push(await project.loopx("todo", "add", "Push", "--check", `push ${GITHUB_TOKEN}`));
  expect(shown.map(({ stdout, stderr }) => stdout + stderr)).toEqual([
    expect.stringContaining("check failed"),
    expect.stringContaining("Rotate [masked]"),
    expect.stringContaining("must not hold a secret"),
  ]);
  expect(JSON.stringify(shown)).not.toMatch(TELLTALE);
  for (const folder of [".loopx", "../home/.local"]) {
    expect(filesHolding(project.path(folder), /\[masked\]/)).not.toEqual([]);
    expect(filesHolding(project.path(folder), TELLTALE)).toEqual([]);
  }
});

test("the values in .env files and secret variables are masked wherever they turn up", async () => {
  const project = await useGoal("Guard the lighthouse");
  project.write(".env", "\uFEFFDB_PASSWORD=swordfish\r\nPORT=3000\r\nDEBUG=true\r\n");
  project.write("services/eu/web/.deploy/.env.local", "MAPS=q7Zk29xPw4Lm\n");
  project.write("../said.txt", "swordfish q7Zk29xPw4Lm opensesame42 3000 true\n");
  const owner = project.shell({ env: { DEPLOY_TOKEN: "opensesame42" } });
  await owner.ok("notify", "env | grep ^LOOPX_ >> ../notified.txt");
  await owner.ok("todo", "add", "Log in", "--priority", "P0", "--check", "cat ../said.txt; false");
  const agent = `said=$(cat ../said.txt); echo $said; echo $said >&2; loopx note "$said"
    loopx todo complete T2 --evidence "$said"; loopx gate open "Is it $said?"`;
  project.write("../agent.sh", agent);
  const shown = [
    await owner.loopx("run", "--command", "sh ../agent.sh"),
    await owner.loopx("review-packet"),
    await owner.loopx("report"),
  ].map(({ stdout, stderr }) => stdout + stderr);
  const leak = /swordfish|q7Zk29xPw4Lm|opensesame42/;
  for (const text of [...shown, project.read("../notified.txt")]) {
    expect(text).toMatch(/(\\?\[masked\\?\] ){3}3000 true/);
    expect(text).not.toMatch(leak);
  }
  expect(await owner.json("todo", "add", "Call", "--check", "call opensesame42")).toMatchObject({
    error: "This command holds a secret: call [masked]",
  });
  for (const folder of [".loopx", "../home/.local"])
    expect(filesHolding(project.path(folder), leak)).toEqual([]);

  // A value that became a secret later is in the journal, but no longer goes out.
  project.write(".env", "VAULT_SECRET=Guard the lighthouse\n");
  for (const command of ["review-packet", "report"])
    expect((await owner.loopx(command)).stdout).not.toContain("Guard the lighthouse");
});

test("a value that became a secret after it was stored goes out by no way", async () => {
  const project = await useGoal();
  await project.ok("goal", "edit", "--objective", "Log in with tr0ub4_dor");
  await project.ok("todo", "add", "Try tr0ub4_dor", "--check", "echo tr0ub4_dor");
  await project.ok("notify", "echo $LOOPX_NEWS_TEXT >> ../notified.txt");
  project.write(".env", "DB_PASSWORD=tr0ub4_dor\n");
  const commands = [
    "pr describe",
    "goal export",
    "status --agent-id chat",
    "todo show T1 --agent-id chat --format json",
  ];
  const sent = [];
  for (const command of commands) sent.push((await project.loopx(...words(command))).stdout);
  sent.push(JSON.stringify(await (await useMcp(project)).call("status", {})));
  await project.ok("run", "--command", "echo a > a.txt; loopx todo complete T1 --evidence Done");
  await project.json("gate", "approve");
  await project.ok("tick");
  sent.push(project.read("../notified.txt"));
  for (const text of sent) {
    expect(text).toContain("masked");
    expect(text).not.toContain("tr0ub4");
  }
});

test("a report tells the story without logs, home paths or live markup", async () => {
  const markup = "<script>alert(1)</script> ![x](http://example.invalid/x.png) a|b";
  const project = await useGoal(markup);
  project.write("../check.sh", "echo raw-check-output");
  await project.ok("todo", "add", "Port", "--priority", "P0", "--check", "sh ../check.sh");
  const said = `Edited ${project.root}/a.txt, as ${project.env.HOME}/notes says`;
  await project.ok(
    "run",
    "--command",
    `echo raw-agent-output > a.txt; cat a.txt; loopx todo complete T2 --evidence '${said}'`,
  );
  await project.ok("gate", "open", "Which port?", "--option", "8080");
  await project.ok("gate", "approve", "--choice", "8080");
  const { stdout: markdown } = await project.loopx("report");
  await project.ok("report", "../report.html");
  const html = project.read("../report.html") ?? "";
  for (const report of [markdown, html]) {
    for (const fact of [
      "Move the API to v2",
      "verified, passed before too: Check passed",
      "approved: 8080",
      "completed",
      "Edited ./a.txt",
      "~/notes",
    ])
      expect(report).toContain(fact);
    expect(report).not.toMatch(/raw-\w+-output|loopx-test-|<script>/);
  }
  expect(markdown).toContain(String.raw`!\[x\](http\://example.invalid/x.png) a\|b`);
  expect(html).toMatch(/^<!doctype html>.*default-src 'none'/s);
  expect(await project.json("report", "../report.html")).toMatchObject({
    error_code: "would_overwrite",
  });
});

test("no bundle but the phone's and the team's loads a module that could reach a network or listen on a port", () => {
  const network = /require\("(node:)?(net|tls|https?|http2|dgram|dns)"\)|\bfetch\(|new WebSocket/;
  const bundles = readdirSync(dist).filter((name) => name.endsWith(".js"));
  expect(bundles).toContain("extension.js");
  expect(bundles.filter((name) => network.test(readFileSync(join(dist, name), "utf8")))).toEqual([
    "ntfy.js",
    "team.js",
  ]);
});

test("without a phone or a team, nothing loads their bundles or Node's HTTP client", async () => {
  const project = await useGoal("Port");
  const loaded = `[...Object.keys(require.cache), ...process.moduleLoadList, ""].join("\\n")`;
  const log = JSON.stringify(project.path("../loaded"));
  project.write(
    "../spy.cjs",
    `process.on("exit", () => require("fs").appendFileSync(${log}, ${loaded}));`,
  );
  const spied = project.shell({ env: { NODE_OPTIONS: `--require ${project.path("../spy.cjs")}` } });
  await spied.ok("notify", "true", "--digest-at", "07:30", "--test");
  await spied.ok("run", "--loop", "--until-idle", "--command", "loopx gate open Why?");
  expect(project.read("../loaded")).toContain("cli.js");
  expect(
    project.read("../loaded")?.match(/ntfy\.js|undici|^NativeModule (https?|tls)$/m),
  ).toBeNull();
});
