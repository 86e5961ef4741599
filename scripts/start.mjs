import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installInCodeServer, startCodeServer, workbenchUrl } from "./lib/code-server.mjs";
import { codeServerCommand, currentVersion, ensureCodeServer } from "./lib/code-server-install.mjs";
import { downloadVSCode, runEditorCli } from "./lib/desktop-editor.mjs";
import { createProfile } from "./lib/editor-profile.mjs";
import { findOnPath } from "./lib/find-on-path.mjs";
import { vsixPath } from "./lib/paths.mjs";
import { fail, runNode } from "./lib/run.mjs";

runNode("scripts/package.mjs");

const scratchDir = realpathSync(mkdtempSync(join(tmpdir(), "loopx-")));
const projectDir = join(scratchDir, "sample");
const profileDir = join(scratchDir, "editor");
const env = { ...process.env, LOOPX_STATE_DIR: join(scratchDir, "state") };
runNode("dist/cli.js", ["sample", projectDir], { env });

await openEditor();

async function openEditor() {
  const desktopEditor = findDesktopEditor();
  if (desktopEditor) return openDesktop(desktopEditor);
  if (ensureCodeServer(currentVersion)) return serve(codeServerCommand(currentVersion));
  const ownCodeServer = findOnPath(["code-server"]);
  if (ownCodeServer) return serve([ownCodeServer]);
  const { cli } = await downloadVSCode().catch((error) =>
    fail(`Could not download VS Code (${error.message}). Put code, cursor or micromamba on PATH.`),
  );
  openDesktop(cli);
}

function findDesktopEditor() {
  // In a remote window or WSL, `code` ignores the profile flags and would install into the user's.
  if (process.env.VSCODE_IPC_HOOK_CLI || process.env.WSL_DISTRO_NAME) return undefined;
  return findOnPath(["code", "cursor"]);
}

function openDesktop(cli) {
  const profile = createProfile(profileDir, { "security.workspace.trust.enabled": false });
  runEditorCli(cli, [...profile, "--install-extension", vsixPath], env);
  runEditorCli(cli, [...profile, "--new-window", projectDir], env);
  console.log(`\nOpened ${projectDir}. Click the LoopX icon, then Run Turn.`);
}

async function serve(command) {
  // Exiting, unlike dying of a signal, also ends the server.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());
  // From a remote window's terminal, code-server would hand over to that window.
  const { VSCODE_IPC_HOOK_CLI, ...serverEnv } = env;
  const editor = { command, profileDir, env: serverEnv };
  await installInCodeServer({ ...editor, vsix: vsixPath });
  const { origin } = await startCodeServer({ ...editor, trust: true });
  console.log(`\nOpen ${workbenchUrl(origin, projectDir)}`);
  console.log("Click the LoopX icon, then Run Turn. Ctrl+C here ends the editor.");
}
