import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

/** LOOPX_TEST_DIST names a copy, for running the tests while `dist/` is being rebuilt. */
export const dist =
  process.env.LOOPX_TEST_DIST ?? fileURLToPath(new URL("../../dist", import.meta.url));

export type Env = Readonly<Record<string, string | undefined>>;

export interface ProjectOptions {
  /** The whole environment, such as a harness home's. The project is then made inside its HOME. */
  readonly env?: Env;
  /** By default, a repository with one commit. */
  readonly git?: "none" | "empty";
}

interface Result {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Running {
  readonly child: ChildProcess;
  /** Both streams so far. */
  output(): string;
  readonly result: Promise<Result>;
}

export type Project = ReturnType<typeof createProject>;

/** A project that is removed when the running test ends. */
export function useProject(options?: ProjectOptions): Project {
  const project = createProject(options);
  onTestFinished(project.remove);
  return project;
}

/** A scratch git project, and the built `loopx` in an environment that inherits nothing. */
export function createProject(options: ProjectOptions = {}) {
  const scratch = realpathSync(mkdtempSync(join(options.env?.HOME ?? tmpdir(), "loopx-test-")));
  const root = join(scratch, "project");
  const base = options.env ?? bareEnvironment(join(scratch, "home"));
  const env: Env = { ...base, PATH: `${join(scratch, "tools")}:${base.PATH}` };
  const running = new Set<Running>();
  const git = (...args: string[]): string =>
    execFileSync("git", args, { cwd: root, env, encoding: "utf8" }).trim();
  /** Paths start at the project's root. Use "../name" for a file that git should not see. */
  const path = (name: string): string => resolve(root, name);
  const write = (name: string, content: string | Buffer, mode?: number): void => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content, { mode });
  };
  const read = (name: string): string | null =>
    existsSync(path(name)) ? readFileSync(path(name), "utf8") : null;

  // Autopilot would otherwise ask the real system to stay awake.
  for (const tool of ["systemd-inhibit", "caffeinate"])
    write(`../tools/${tool}`, "#!/bin/sh\n", 0o755);
  write("README.md", "A scratch project\n");
  if (options.git !== "none") git("init", "--quiet", "--initial-branch=main");
  if (options.git === undefined) {
    git("add", ".");
    git("commit", "--quiet", "--message=Start");
  }

  return {
    ...{ root, env, git, path, write, read },
    ...shellIn(root, env, running),
    /** Another shell: in another folder, or with further variables. */
    shell: (other: { readonly cwd?: string; readonly env?: Env }) =>
      shellIn(path(other.cwd ?? "."), { ...env, ...other.env }, running),
    async remove(): Promise<void> {
      for (const { child } of running) child.kill("SIGKILL");
      await Promise.all([...running].map(({ result }) => result));
      rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

function shellIn(cwd: string, env: Env, running: Set<Running>) {
  function start(...args: string[]): Running {
    // In a group of its own, as a terminal's foreground job is.
    const child = spawn(process.execPath, [join(dist, "cli.js"), ...args], {
      cwd,
      env,
      stdio: ["ignore", "pipe", "pipe"],
      detached: true,
    });
    const said = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (chunk: string) => {
        said[name] += chunk;
      });
    }
    const result = new Promise<Result>((done, fail) => {
      child.on("error", fail).on("close", (code) => {
        running.delete(started);
        done({ code, ...said });
      });
    });
    const started = { child, result, output: () => said.stdout + said.stderr };
    running.add(started);
    return started;
  }
  const loopx = (...args: string[]): Promise<Result> => start(...args).result;
  /** The printed object, with the exit code added as `exit`. */
  async function json(...args: string[]) {
    const { code, stdout, stderr } = await loopx("--format", "json", ...args);
    if (!stdout.startsWith("{")) throw new Error(`loopx ${args.join(" ")}: ${stdout}${stderr}`);
    return { ...JSON.parse(stdout), exit: code };
  }
  /** Like `json`, but throws unless the command succeeds. */
  async function ok(...args: string[]) {
    const reply = await json(...args);
    if (reply.exit !== 0) throw new Error(`loopx ${args.join(" ")}: ${JSON.stringify(reply)}`);
    return reply;
  }
  return { start, loopx, json, ok };
}

function bareEnvironment(home: string): Env {
  const bin = join(home, "bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(process.execPath, join(bin, "node"));
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  return {
    HOME: home,
    PATH: `${bin}:/usr/bin:/bin`,
    LANG: "C.UTF-8",
    // Absent unless a test writes them, so that no harness installed on this machine can be found.
    LOOPX_CLAUDE_BINARY: join(bin, "claude"),
    LOOPX_CODEX_BINARY: join(bin, "codex"),
    LOOPX_OPENCODE_BINARY: join(bin, "opencode"),
    LOOPX_PI_BINARY: join(bin, "pi"),
    LOOPX_CURSOR_BINARY: join(bin, "cursor-agent"),
    LOOPX_GEMINI_BINARY: join(bin, "gemini"),
    LOOPX_COPILOT_BINARY: join(bin, "copilot"),
    LOOPX_QWEN_BINARY: join(bin, "qwen"),
  };
}
