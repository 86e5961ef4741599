import { earliest, MINUTE_MS, SECOND_MS } from "../kernel/duration";
import type { HarnessName } from "../kernel/harnesses";
import type { Context, State } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import { type DueProbe, nextMonitorWake } from "../kernel/rules/due-probes";
import { runsHere } from "../kernel/rules/placement";
import { goalsToAsk } from "../kernel/rules/should-run";
import type { Stop } from "../kernel/rules/stops";
import { LOOPX } from "../kernel/state";
import type { TurnView } from "../kernel/views/turn";
import { type Choice, chooseTurn } from "./choice";
import { HANGUP, type Host } from "./host";
import { catchUp, probesDue, recheckFailedAcceptance, runProbe } from "./probes";
import { lossOf, stopsIn, tellOfEarlyEnd, tellOfStops } from "./stops";
import { isUnusable, runTurn, type TurnOptions, unusableAfter } from "./turn";

export interface AutopilotOptions extends TurnOptions {
  /** How many turns may run at once. One by default. */
  readonly maxTurns?: number;
  readonly untilIdle: boolean;
  readonly stopBy: number | null;
  /** In a shared workspace: pushes new work and takes offered goals, before each choice. */
  readonly tend?: () => Promise<void>;
}

export interface Flight {
  readonly ended: "stopped" | "idle" | "done" | "stop_by";
  readonly turns: readonly TurnView[];
}

/** Asks should-run before every turn, and in between sleeps until a wake time or a journal change. */
export async function runAutopilot(
  host: Host,
  options: AutopilotOptions,
  signal: AbortSignal,
): Promise<Flight> {
  const { store, runner } = host;
  await store.commit(LOOPX, (draft) => {
    if (!waitsForOffers(options)) goalsToAsk(draft.state, options);
    for (const earlier of [...draft.state.autopilots.values()]) {
      if (draft.machine.liveness(earlier.runner) !== "dead") continue;
      draft.emit({ type: "autopilot_stopped", runnerId: earlier.runner.id });
    }
    const { goalId = null, harnesses, stopBy } = options;
    draft.emit({ type: "autopilot_started", autopilot: { runner, goalId, harnesses, stopBy } });
  });
  try {
    return await new Loop(host, options, signal).run();
  } catch (error) {
    // The journal may be the very thing that failed, and the first error says more.
    await tellOfEarlyEnd(store, options.goalId, error).catch(() => {});
    throw error;
  } finally {
    // After a hang-up the record stays, which is how the editor knows to offer to resume.
    await store.commit(LOOPX, (draft) => {
      if (signal.reason === HANGUP || !draft.state.autopilots.has(runner.id)) return;
      draft.emit({ type: "autopilot_stopped", runnerId: runner.id });
    });
  }
}

/** A harness that is logged out or missing, until the owner may have logged in or installed it. */
interface GivenUp {
  readonly harness: HarnessName;
  readonly refusal: Refusal;
  readonly until: number;
}

/** How long such a harness is left alone. Trying it costs nothing. */
const TRIED_AGAIN_MS = 15 * MINUTE_MS;
const MOST_POLLS_AT_ONCE = 8;
/** Time for a turn to take its checkpoint and start its agent, which polls would only slow down. */
const TURN_HEAD_START_MS = 2 * SECOND_MS;

class Loop {
  /** The probes in flight by subject, and the turns by number. */
  private readonly jobs = new Map<string | number, Promise<unknown>>();
  private turnsBegun = 0;
  private polls = 0;
  private launchedAt = -Infinity;
  /** A turn that is chosen but not yet in the journal. Choosing again meanwhile would pick the same work. */
  private launching: number | null = null;
  private readonly turns: TurnView[] = [];
  private givenUp: GivenUp[] = [];
  /** Told only once another harness is known to go on, since otherwise the early end says it all. */
  private readonly losses: Stop[] = [];
  private readonly ending = new AbortController();
  private readonly signal: AbortSignal;
  private waker = new AbortController();
  private failure: unknown;
  private lastSaid = "";
  /** The goals whose acceptance has run since the last turn or long wait. */
  private readonly rechecked = new Set<string>();

  constructor(
    private readonly host: Host,
    private readonly options: AutopilotOptions,
    outer: AbortSignal,
  ) {
    this.signal = AbortSignal.any([outer, this.ending.signal]);
    this.signal.addEventListener("abort", () => this.wake());
  }

  async run(): Promise<Flight> {
    const unwatch = this.host.store.watch(() => this.wake());
    try {
      for (;;) {
        this.waker = new AbortController();
        const next = await this.step();
        if (typeof next === "string") return { ended: next, turns: this.turns };
        const { now } = this.host.store.context();
        await this.host.sleep(
          next === null ? Infinity : Math.max(0, next - now),
          this.waker.signal,
        );
      }
    } finally {
      unwatch();
      this.ending.abort();
      await Promise.all(this.jobs.values());
    }
  }

  /** Starts whatever can start. Gives the time to look again, or why the loop is over. */
  private async step(): Promise<Flight["ended"] | number | null> {
    const { host, options } = this;
    if (this.failure) throw this.failure;
    await options.tend?.();
    await catchUp(host);
    const context = host.store.context();
    if (this.signal.aborted || this.isStopped(context.state)) return "stopped";
    if (options.stopBy !== null && options.stopBy <= context.now) return "stop_by";
    if (waitsForOffers(options) && context.state.goals.size === 0) return options.stopBy;
    const due = probesDue(context, options.goalId);
    const pollAt = this.startPolls(due, context.now);
    for (const probe of due) {
      if (probe.kind === "poll") continue;
      // Acceptance could not take the working tree from a turn that is only just starting.
      if (probe.kind === "acceptance" && this.isLaunching()) continue;
      if (probe.kind === "acceptance") this.rechecked.add(probe.goalId);
      this.start(probe.subject, () => runProbe(host, probe, this.signal));
    }
    this.givenUp = this.givenUp.filter(({ until }) => until > context.now);
    const wakeAt = earliest([
      options.stopBy,
      pollAt,
      this.monitorWake(context),
      ...this.givenUp.map(({ until }) => until),
    ]);
    const inFlight = [...this.jobs.keys()].filter((key) => typeof key === "number").length;
    const isFull = inFlight >= (options.maxTurns ?? 1);
    if (isFull || this.isLaunching() || this.awaitsProbe(context.state)) return wakeAt;

    const unusable = new Map(this.givenUp.map(({ harness, refusal }) => [harness, refusal]));
    const choice = await chooseTurn(host, context, { ...options, unusable });
    const stops = [...this.losses.splice(0), ...stopsIn(choice.passedOver ?? [])];
    if (stops.length > 0) await tellOfStops(host.store, stops);
    if (choice.agent) {
      this.launching = ++this.turnsBegun;
      this.start(this.launching, () => this.takeTurn(choice));
      return wakeAt;
    }
    if (choice.decision !== "wait") this.rechecked.clear();
    if (inFlight === 0) this.explain(choice);
    const busy = this.jobs.size > 0 || isAnythingRunning(context);
    if (!busy && choice.decision === "done" && !waitsForOffers(options)) return "done";
    if (!busy && options.untilIdle) return "idle";
    const expiries = [...context.state.turns.values(), ...context.state.probes.values()];
    const times = [choice.wakeAt, ...expiries.map(({ expiresAt }) => expiresAt)];
    return earliest([wakeAt, ...times.filter((at) => at !== null && at > context.now)]);
  }

  private wake(): void {
    // With no reason given, each abort would build an exception and its stack trace.
    this.waker.abort("wake");
  }

  private isLaunching(): boolean {
    return this.launching !== null && this.jobs.has(this.launching);
  }

  private isStopped(state: State): boolean {
    return !state.autopilots.has(this.host.runner.id);
  }

  /** Whether a running probe could change which turn is next. No turn waits for a poll. */
  private awaitsProbe({ monitors }: State): boolean {
    return [...this.jobs.keys()].some((key) => typeof key === "string" && !monitors.has(key));
  }

  /** A few at a time, and none while a turn is starting. Gives the time until which those wait. */
  private startPolls(due: readonly DueProbe[], now: number): number | null {
    const polls = due.filter(({ kind, subject }) => kind === "poll" && !this.jobs.has(subject));
    if (polls.length === 0 || this.isLaunching()) return null;
    const headStartEnd = this.launchedAt + TURN_HEAD_START_MS;
    if (this.launchedAt <= now && now < headStartEnd) return headStartEnd;
    for (const probe of polls.slice(0, MOST_POLLS_AT_ONCE - this.polls)) {
      this.polls += 1;
      this.start(probe.subject, () =>
        runProbe(this.host, probe, this.signal).finally(() => (this.polls -= 1)),
      );
    }
    return null;
  }

  /** Polls that are due already are left out: they are running or next in line, and each end wakes the loop. */
  private monitorWake(context: Context): number | null {
    const goals = goalsToAsk(context.state, this.options).filter(
      ({ status }) => status === "active",
    );
    return earliest(goals.map((goal) => nextMonitorWake(context, goal, context.now)));
  }

  private start(subject: string | number, job: () => Promise<unknown>): void {
    if (this.jobs.has(subject)) return;
    const running = job()
      .catch((error: unknown) => {
        // The goal was taken while this machine was cut off, and its other goals go on.
        if (Refusal.from(error).code === "goal_elsewhere") return;
        this.failure ??= error;
      })
      .finally(() => {
        this.jobs.delete(subject);
        this.wake();
      });
    this.jobs.set(subject, running);
  }

  private async takeTurn({ goalId, agent, code }: Choice): Promise<void> {
    if (!agent) return;
    if (code === "acceptance_failed" && !this.rechecked.has(goalId)) {
      this.rechecked.add(goalId);
      return recheckFailedAcceptance(this.host, goalId);
    }
    this.rechecked.clear();
    this.lastSaid = "";
    const options = {
      ...this.options,
      isStopped: (state: State) => this.isStopped(state),
      onLaunch: () => {
        this.launching = null;
        this.launchedAt = this.host.store.context().now;
        this.wake();
      },
    };
    try {
      const turn = await runTurn(this.host, goalId, agent, options, this.signal);
      this.turns.push(turn.view);
      const refusal = unusableAfter(agent.harness, turn);
      if (refusal) this.giveUpOn(agent.harness, goalId, refusal);
    } catch (error) {
      const refusal = Refusal.from(error);
      // Another process got there first, or something changed. The next step asks again.
      if (refusal.code === "should_not_run" || refusal.code === "turn_ended") return;
      if (!isUnusable(refusal)) throw error;
      if (agent.failoverTo) this.host.say("warning", `${refusal.message} ${refusal.next}`);
      this.giveUpOn(agent.harness, goalId, refusal);
    } finally {
      this.launchedAt = -Infinity;
    }
  }

  private giveUpOn(harness: HarnessName, goalId: string, refusal: Refusal): void {
    const until = this.host.store.context().now + TRIED_AGAIN_MS;
    this.givenUp.push({ harness, refusal, until });
    this.losses.push(lossOf(goalId, harness, refusal));
  }

  /** Says why it waits once, not at every look. */
  private explain({ goalId, code, gate, reason, advice, decision }: Choice): void {
    const situation = `${goalId} ${code} ${gate?.id}`;
    if (situation === this.lastSaid) return;
    this.lastSaid = situation;
    if (decision === "done") this.host.say("good", reason);
    else this.host.say(decision === "ask" ? "warning" : "quiet", `${reason}\n${advice}`);
  }
}

/** A member's autopilot that serves every goal stays on, since another may be offered to it. */
function waitsForOffers({ tend, goalId, untilIdle }: AutopilotOptions): boolean {
  return tend !== undefined && goalId === undefined && !untilIdle;
}

function isAnythingRunning(context: Context): boolean {
  const { turns, probes } = context.state;
  return [...turns.values(), ...probes.values()].some(
    ({ runner }) => runner !== null && runsHere(context, runner),
  );
}
