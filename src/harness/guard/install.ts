import { mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import which from "which";
import * as z from "zod/mini";
import { onThisRuntime } from "../../machine/bundle";
import { parseJson } from "../../machine/json";
import { pathVariable } from "../../machine/variables";
import { gitSetting } from "../../process/git-setting";
import { quoteForSh } from "../../process/quote";
import type { HarnessEvent } from "../events";
import { logDirIn } from "../leftovers";
import type { LaunchRequest } from "../request";
import { tailLines } from "../tail";
import { bashTrap } from "./bash-trap";
import type { GuardedTurn } from "./decide";
import { type Git, gitWith, stateOf } from "./git-state";
import { PUBLISHING_PROGRAMS } from "./publishing";
import { PUSH_HELPER, pushBlock } from "./push-block";
import { MARKER, standInScript } from "./stand-in";

/**
 * Stand-ins for git and for the programs that publish, which deny some calls and pass the rest on.
 *
 * A harness's own rules see only the text of a command. A stand-in sees each call as the program
 * would, however it was chained, quoted or scripted.
 */
export interface CommandGuard {
  /** Goes first on the PATH of the agent's commands. */
  readonly binDir: string;
  /** What keeps `binDir` first in npm's scripts too, and has bash ask about programs that pass it by. */
  readonly variables: Readonly<Record<string, string>>;
  /** Those variables, and PATH with `binDir` first. */
  readonly env: Readonly<Record<string, string>>;
  /** A line of sh for a harness whose sandbox replaces git's variables. */
  readonly prelude: string;
  /** If this file is written, the agent's git takes it for the user's global ignore file. */
  readonly ignoreFile: string;
  /** What has happened since the last call. It comes by a log, as the agent may discard stderr. */
  newEvents(): HarnessEvent[];
}

const loggedEvent = z.union([
  z.object({ type: z.literal("warning"), text: z.string() }),
  z.object({
    type: z.literal("denied"),
    call: z.string(),
    obstacle: z.enum(["publishing", "others_work"]),
  }),
]);

/** Null for a level that has no guard. */
export async function installGuard(request: LaunchRequest): Promise<CommandGuard | null> {
  if (request.permission !== "standard") return null;
  const { scratchDir, env, discardedDir } = request;
  const [binDir, logDir] = [join(scratchDir, "stand-ins"), logDirIn(scratchDir)];
  const files = {
    turn: join(scratchDir, "guarded-turn.json"),
    log: join(logDir, "events"),
    ignore: join(scratchDir, "git-ignore"),
    config: join(scratchDir, "git-config"),
  };
  const workingTree = await realpath(request.workingTree);
  const programs = await installedPrograms(request);
  const git = gitWith(programs.get("git") ?? "git", ["-C", workingTree], env);
  const turn: GuardedTurn = {
    workingTree,
    discardedDir,
    start: await stateOf(git),
    startedAt: Date.now(),
  };
  await Promise.all([mkdir(binDir), mkdir(logDir), writeFile(files.turn, JSON.stringify(turn))]);
  if (discardedDir) await mkdir(discardedDir, { recursive: true, mode: 0o700 });
  await writeFile(join(binDir, MARKER), "");
  const askGuard = askingCommand(files);
  const block = gitSetting("include.path", files.config, env);
  await writeFile(files.config, turn.start ? pushBlock(turn.start.commonDir) : "", { mode: 0o600 });
  const helper = `#!/bin/sh\n${askGuard} ${PUSH_HELPER} "$0" </dev/null\n`;
  await writeFile(join(binDir, PUSH_HELPER), helper, { mode: 0o755 });
  const script = standInScript({
    askGuard,
    binDir,
    workingTree,
    ignoreFile: files.ignore,
    pushBlock: block,
  });
  await Promise.all(
    [...programs.keys()].map((name) => writeFile(join(binDir, name), script, { mode: 0o755 })),
  );
  if (process.platform === "win32" && programs.has("git"))
    await writeFile(join(binDir, "git.cmd"), await windowsLauncher(git));
  const path = pathVariable(env);
  const startUp = join(scratchDir, "bash-env");
  await writeFile(startUp, bashTrap(askGuard, env.BASH_ENV));
  const variables = {
    ...(await scriptShell(request, binDir)),
    ...block.variables,
    // Bash expands this as if it stood in double quotes.
    BASH_ENV: startUp.replace(/["$`\\]/g, "\\$&"),
  };
  const newLines = tailLines(files.log);
  return {
    binDir,
    ignoreFile: files.ignore,
    variables,
    prelude: block.add,
    env: { ...variables, [path.name]: binDir + delimiter + path.value },
    newEvents: () => newLines().flatMap((line) => parseJson(loggedEvent, line) ?? []),
  };
}

/** A stand-in for a program that is missing would make a build believe that it is there. */
async function installedPrograms({
  env,
  workingTree,
}: LaunchRequest): Promise<Map<string, string>> {
  const path = pathVariable(env).value + delimiter + join(workingTree, "node_modules", ".bin");
  const found = await Promise.all(
    ["git", ...PUBLISHING_PROGRAMS].map(async (name) => {
      const program = await which(name, { path, nothrow: true });
      return program === null ? [] : [[name, program] as const];
    }),
  );
  return new Map(found.flat());
}

/** The call's name, its real program and its arguments come after this. */
function askingCommand(files: Record<"turn" | "log", string>): string {
  const { command, args } = onThisRuntime("command-guard.js", [files.turn, files.log]);
  return `NODE_OPTIONS= ELECTRON_RUN_AS_NODE=1 ${[command, ...args].map(quoteForSh).join(" ")}`;
}

/** npm puts a project's own programs first on a script's PATH. This shell puts the stand-ins back. */
async function scriptShell(
  { env, workingTree, scratchDir }: LaunchRequest,
  binDir: string,
): Promise<Record<string, string>> {
  const configs = await Promise.all(
    [workingTree, env.HOME ?? ""].map((folder) =>
      readFile(join(folder, ".npmrc"), "utf8").catch(() => ""),
    ),
  );
  const isChosen = [...configs, ...Object.keys(env)].some((text) => /script[-_]shell/i.test(text));
  if (isChosen || process.platform === "win32") return {};
  const path = join(scratchDir, "script-shell");
  await writeFile(path, `#!/bin/sh\nPATH=${quoteForSh(binDir)}:$PATH exec /bin/sh "$@"\n`, {
    mode: 0o755,
  });
  return { npm_config_script_shell: path };
}

/** PowerShell and cmd.exe reach git's stand-in through the sh that comes with Git for Windows. */
async function windowsLauncher(git: Git): Promise<string> {
  return `@"${join((await git("--exec-path")) ?? "", "../../../bin/sh.exe")}" "%~dp0git" %*\r\n`;
}
