import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { onThisRuntime } from "../machine/bundle";
import type { Environment } from "../machine/variables";
import { startAwakeTimer } from "./awake-timer";
import { followSuspension } from "./suspension";
import { ProcessTree, withTag } from "./tree";

export interface GuardOrder {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
  /** Whether `command` is a whole command line, for the shell. */
  readonly shell: boolean;
  readonly tag: string;
  /** A file that is made once the tree has ended, if nobody is left to report that to. */
  readonly endMark?: string;
}

/** A signal for the whole tree. What outlasts SIGTERM is killed a little later. */
export type GuardRequest = "SIGTERM" | "SIGSTOP" | "SIGCONT";

export interface GuardReport {
  readonly exitCode: number | null;
  /** Why there is no exit code. */
  readonly problem: string | null;
}

export interface GuardedRun extends Omit<GuardOrder, "tag"> {
  readonly limitMs: number;
  readonly signal: AbortSignal;
  /** Without this, stdin is closed at once. */
  onStdin?(stdin: NodeJS.WritableStream): void;
  onStdout?(chunk: string): void;
  onStderr?(chunk: string): void;
}

export interface Exit extends GuardReport {
  readonly timedOut: boolean;
  readonly activeMs: number;
}

/** How long output may still arrive after the tree has ended, from a process that escaped it. */
const DRAIN_MS = 1000;

const ignore = (): void => {};

let waiting: ChildProcess | undefined;

/** Starts the guard of the next run now, so that its start-up overlaps with other work. */
export function prepareGuard(): void {
  if (waiting?.connected) return;
  waiting = startGuard().on("error", ignore);
  // If no run comes, it must not keep this process alive. During a run, the time limit's timer does.
  const pipes = [waiting.stdin, waiting.stdout, waiting.stderr] as (Socket | null)[];
  for (const handle of [waiting, waiting.channel, ...pipes]) handle?.unref();
}

function startGuard(): ChildProcess {
  const script = onThisRuntime("guard.js");
  return spawn(script.command, script.args, {
    env: { ...process.env, ...script.env },
    stdio: ["pipe", "pipe", "pipe", "ipc"],
    // Out of reach of whatever kills this process's group.
    detached: true,
    windowsHide: true,
  });
}

/** Runs a process such that nothing it started outlives it, its time limit, a stop or this process. */
export function runGuarded(run: GuardedRun): Promise<Exit> {
  const { command, args, cwd, shell, signal, endMark } = run;
  const tag = randomUUID();
  const env = withTag(run.env, tag);
  const guard = waiting?.connected ? waiting : startGuard();
  waiting = undefined;
  guard.send({ command, args, cwd, env, shell, tag, endMark } satisfies GuardOrder, ignore);
  // A child is free not to read its input.
  const stdin = guard.stdin?.on("error", ignore);
  if (stdin && run.onStdin) run.onStdin(stdin);
  else stdin?.end();
  guard.stdout?.setEncoding("utf8").on("data", run.onStdout ?? ignore);
  guard.stderr?.setEncoding("utf8").on("data", run.onStderr ?? ignore);

  const request = (message: GuardRequest): void => void guard.send(message, ignore);
  const stop = (): void => request("SIGTERM");
  const unfollow = followSuspension(request);
  const timer = startAwakeTimer(run.limitMs, stop);
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);

  return new Promise((resolve) => {
    let report: GuardReport | undefined;
    const finish = (problem = "Its guard process died."): void => {
      signal.removeEventListener("abort", stop);
      unfollow();
      if (!report) new ProcessTree(undefined, tag).kill();
      resolve({ ...(report ?? { exitCode: null, problem }), ...timer.stop() });
    };
    guard.on("message", (message: GuardReport) => {
      report = message;
    });
    guard.on("error", (error) => finish(error.message));
    guard.on("close", () => finish());
    guard.on("exit", () => {
      setTimeout(() => {
        for (const stream of [guard.stdout, guard.stderr]) stream?.destroy();
      }, DRAIN_MS).unref();
    });
  });
}
