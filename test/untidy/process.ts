import { AsyncLocalStorage } from "node:async_hooks";
import { execFile } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Session } from "../../src/app/use-case";
import { Repository } from "../../src/git/repository";
import { endMarkIn } from "../../src/harness/request";
import { type LocalHost, localHost } from "../../src/host/local-host";
import { scratchPrefix } from "../../src/host/turn-files";
import type { Actor, Context, Runner } from "../../src/kernel/model";
import { Refusal } from "../../src/kernel/refusal";
import { OWNER } from "../../src/kernel/state";
import { folderOf } from "../../src/machine/checkout";
import type { Agent, Host } from "../../src/runner/host";
import { Workspace } from "../../src/store/workspace";
import type { World } from "./world";

// Each `loopx` process is played inside this one, with the real store and real git. A kill stops it
// for good before some call to git or the journal, so that no `finally` of it runs either.

const current = new AsyncLocalStorage<Life>();
const deadRunners = new Set<string>();

class Life {
  private busy = 0;
  private die = (): void => {};
  readonly death = new Promise<void>((resolve) => {
    this.die = resolve;
  });

  constructor(private stepsLeft: number) {}

  async step<T>(work: () => Promise<T>, mayDie = true): Promise<T> {
    if (mayDie && --this.stepsLeft < 0) return this.kill();
    this.busy += 1;
    try {
      return await work();
    } finally {
      this.busy -= 1;
    }
  }

  kill(): Promise<never> {
    this.stepsLeft = 0;
    this.die();
    return new Promise(() => {});
  }

  /** The programs that it had started run to their end. */
  async settled(): Promise<void> {
    for (let quiet = 0; quiet < 3; quiet = this.busy > 0 ? 0 : quiet + 1) await sleep(10);
  }
}

const { bytes } = Repository.prototype;
Repository.prototype.bytes = function (args, ...rest) {
  const run = () => bytes.call(this, args, ...rest);
  // Changes to the list of worktrees wait in one queue, which the next process here would inherit.
  return current.getStore()?.step(run, !args.includes("worktree")) ?? run();
};

function storeOf(world: World, life: Life): Workspace {
  const store = new Workspace(world.root);
  const inner = store as unknown as { contextOf(...args: unknown[]): Context };
  const contextOf = inner.contextOf.bind(store);
  const liveness = ({ id }: Runner) => (deadRunners.has(id) ? "dead" : "alive");
  inner.contextOf = (...args) => {
    const context = contextOf(...args);
    return { ...context, machine: { ...context.machine, liveness } };
  };
  const commit = store.commit.bind(store);
  store.commit = (actor, rule) => life.step(() => commit(actor, rule));
  return store;
}

/** Without the guard process, whose start would take longer than all the rest. */
function plainShell(world: World, life: Life): Host["runCommand"] {
  return (command, options) => {
    const cwd = options.folder ?? folderOf(world.root, options.workingTree);
    const env = { ...process.env, ...options.env, LOOPX_WORKSPACE: world.root };
    return life.step(
      () =>
        new Promise((resolve) => {
          execFile("sh", ["-c", command], { cwd, env }, (error, stdout, stderr) => {
            resolve({ exitCode: error ? 1 : 0, stdout, digest: "", output: stdout + stderr });
          });
        }),
    );
  };
}

export interface Process {
  readonly host: LocalHost;
  readonly life: Life;
  sessionOf(actor: Actor): Session;
}

interface Options {
  readonly killAfter?: number;
  readonly agent?: (process: Process) => Agent;
}

/** Gives what `use` gives, or null if LoopX refused or was killed. */
export async function inProcess<T>(
  world: World,
  { killAfter = Infinity, agent }: Options,
  use: (session: Session, host: LocalHost) => Promise<T>,
): Promise<T | null> {
  const life = new Life(killAfter);
  const store = storeOf(world, life);
  const host = localHost(store, (_tone, text) => world.tell(text));
  const { signal } = new AbortController();
  const sessionOf = (actor: Actor): Session => ({ actor, store, signal, host: async () => host });
  Object.assign(host, {
    runCommand: plainShell(world, life),
    findAgent: async () => agent?.({ host, life, sessionOf }),
  });
  const killed = life.death.then(async () => {
    // An agent's guard outlives the runner, and notes when the agent has ended.
    const turns = [...store.context().state.turns.values()];
    if (turns.some(({ runner }) => runner?.id === host.runner.id))
      writeFileSync(endMarkIn(mkdtempSync(scratchPrefix(host.runner))), "");
    await life.settled();
    world.note("killed");
    return null;
  });
  try {
    const result = await Promise.race([
      current.run(life, () => use(sessionOf(OWNER), host)),
      killed,
    ]);
    if (result) world.tell(JSON.stringify(result));
    return result;
  } catch (error) {
    // Only what LoopX can explain may stop it.
    if (!(error instanceof Refusal) || error.code === "git_failed") throw error;
    world.note(`refused: ${error.code}`);
    world.tell(`${error.message} ${error.next}`);
    return null;
  } finally {
    deadRunners.add(host.runner.id);
  }
}
