import { execFile, spawn } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { createProfile } from "./editor-profile.mjs";

const startTimeoutMs = 60_000;
const serveFlags = [
  ...["--bind-addr", "127.0.0.1:0", "--auth", "none"],
  ...["--disable-telemetry", "--disable-update-check", "--disable-proxy"],
];

/**
 * @typedef {object} Editor
 * @property {[string, ...string[]]} command
 * @property {string} profileDir
 * @property {NodeJS.ProcessEnv} env The whole environment: nothing is inherited.
 * @property {Record<string, unknown>} [settings]
 */

/** @param {Editor} editor */
function invocationOf({ command: [program, ...entry], profileDir, env, settings }) {
  const args = [
    ...entry,
    ...createProfile(profileDir, settings),
    ...["--config", join(profileDir, "config.yaml")],
  ];
  return { program, args, options: { cwd: profileDir, env: { ...env, EXTENSIONS_GALLERY: "{}" } } };
}

/** @param {Editor & { vsix: string }} installation */
export async function installInCodeServer({ vsix, ...editor }) {
  const { program, args, options } = invocationOf(editor);
  await promisify(execFile)(program, [...args, "--install-extension", vsix], options);
}

/**
 * Serves the workbench on a free loopback port. Without `trust`, folders are in Restricted Mode.
 * @param {Editor & { trust: boolean }} server
 */
export async function startCodeServer({ trust, ...editor }) {
  const { program, args, options } = invocationOf(editor);
  args.push(...serveFlags, "--session-socket", join(editor.profileDir, "session.sock"));
  if (trust) args.push("--disable-workspace-trust");
  const server = spawn(program, args, { ...options, detached: true });
  const stop = groupStopper(server);
  try {
    return { origin: await listeningOrigin(server), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/**
 * @param {string} origin
 * @param {string} folder A folder, or a `.code-workspace` file.
 */
export function workbenchUrl(origin, folder) {
  const url = new URL(origin);
  url.searchParams.set(folder.endsWith(".code-workspace") ? "workspace" : "folder", folder);
  return url;
}

/**
 * Returns a function that ends the server with its extension hosts. Exiting does the same.
 * @param {import("node:child_process").ChildProcess} server
 */
function groupStopper(server) {
  const exited = new Promise((resolve) => server.once("exit", resolve));
  const kill = () => {
    const running = server.exitCode === null && server.signalCode === null;
    if (running && server.pid) process.kill(-server.pid, "SIGKILL");
  };
  process.once("exit", kill);
  return async () => {
    process.off("exit", kill);
    kill();
    await exited;
  };
}

/**
 * @param {import("node:child_process").ChildProcessWithoutNullStreams} server
 * @returns {Promise<string>}
 */
function listeningOrigin(server) {
  return new Promise((resolve, reject) => {
    let log = "";
    const giveUp = () => reject(new Error(`code-server did not start:\n${log}`));
    const read = (/** @type {Buffer} */ chunk) => {
      log = (log + chunk).slice(-10_000);
      const origin = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(log)?.[1];
      if (origin) resolve(origin);
    };
    server.stdout.on("data", read);
    server.stderr.on("data", read);
    server.once("exit", giveUp);
    setTimeout(giveUp, startTimeoutMs).unref();
  });
}
