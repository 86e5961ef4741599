import type { ResultOf, UseCaseName } from "../app/perform";
import type { Session } from "../app/use-case";
import type { AgentSettings } from "../host/agent";
import type { LocalHost } from "../host/local-host";
import { unalias } from "../kernel/aliases";
import { upToDate } from "../kernel/decide";
import type { Actor, Context } from "../kernel/model";
import type { Receipt } from "../kernel/operations/operation";
import { decisionFor } from "../kernel/reasons/should-run";
import { Refusal } from "../kernel/refusal";
import { cutOffReason } from "../kernel/rules/placement";
import { getGoal } from "../kernel/state";
import { oneLine } from "../kernel/text";
import type { History, HistoryScope } from "../kernel/views/history";
import { agentOfEnclosingTurn, callerOf } from "../machine/actor";
import { locateWorkspace, requireConnected } from "../store/locate";
import type { Workspace } from "../store/workspace";
import { printLines } from "./print";
import type { Reply } from "./reply";
import { replyOf } from "./reply";
import { interruption } from "./signals";

export interface GlobalOptions {
  readonly format: "text" | "json";
  readonly goalId?: string;
  readonly agentId?: string;
}

/** One invocation: who is calling, where, and with what. */
export class Call implements Session {
  actor: Actor;
  private found: Workspace | undefined;

  constructor(
    readonly globals: GlobalOptions,
    readonly input: Readonly<Record<string, unknown>>,
  ) {
    this.actor = callerOf(process.env, globals.agentId);
    // An unset shell variable must not widen a command to every goal.
    if (globals.goalId?.trim() === "") throw refuseInput("The goal id must not be empty.");
  }

  /** The goal that was named, or the one that LoopX started this process for. */
  get goalId(): string | undefined {
    return this.globals.goalId ?? (process.env.LOOPX_GOAL_ID || undefined);
  }

  /** Those of the goal that is meant, or all of them if none is. */
  ofGoal<T extends { readonly goal_id: string | null }>(items: Iterable<T>): T[] {
    const wanted = this.goalId && getGoal(this.context().state, this.goalId).id;
    return [...items].filter(({ goal_id }) => !wanted || goal_id === wanted);
  }

  text(key: string): string | undefined {
    const value = this.input[key];
    return typeof value === "string" ? value : undefined;
  }

  /** For a filter, where a misspelt value would otherwise pass for an empty result. */
  oneOf<T extends string>(key: string, values: readonly T[]): T | undefined {
    const given = this.text(key);
    const value = values.find((each) => each === given);
    if (given === value) return value;
    const message = `The ${key} must be one of: ${values.join(", ")} (got "${oneLine(given ?? "", 60)}").`;
    throw refuseInput(message);
  }

  id(key: string): string | undefined {
    const id = this.text(key)?.trim().toUpperCase();
    return id?.startsWith("TODO_") ? unalias(this.context().state, id, this.goalId) : id;
  }

  get store(): Workspace {
    this.found ??= locateWorkspace();
    return this.found;
  }

  set store(workspace: Workspace) {
    this.found = workspace;
  }

  get signal(): AbortSignal {
    return interruption();
  }

  /** Reads the workspace, whose running turns may show that the caller is not the owner after all. */
  async refresh(): Promise<void> {
    try {
      const { store } = this;
      await store.refresh();
      if (this.actor.kind === "owner")
        this.actor = agentOfEnclosingTurn(store.journal.read(), store.root) ?? this.actor;
    } catch {
      // Some commands need no workspace, and the others give the same refusal.
    }
  }

  /** Null unless the workspace is shared, and its server cannot be asked. */
  cutOff(): string | null {
    if (!this.found?.isShared) return null;
    const context = this.found.context();
    const reason = cutOffReason(context);
    return reason && decisionFor("", reason).reason;
  }

  context(): Context {
    return requireConnected(this.store).context();
  }

  /** Of the goal that the caller has named, if any. */
  history(scope: HistoryScope = {}): History {
    const goalId = this.goalId && getGoal(this.context().state, this.goalId).id;
    return requireConnected(this.store).history({ goalId, ...scope });
  }

  /** What a reader shows: the state as the next commit will find it. */
  current(): Context {
    return upToDate(this.context(), this.actor);
  }

  /** Loaded on demand, like the use cases, so that should-run starts without them. */
  async host(settings?: AgentSettings): Promise<LocalHost> {
    const { localHost } = await import("../host/local-host");
    // Under --format json, stdout carries the one object and nothing else.
    const stream = this.globals.format === "json" ? process.stderr : process.stdout;
    return localHost(this.store, (tone, text) => printLines(stream, [[tone, text]]), settings);
  }

  async perform<Name extends UseCaseName>(
    name: Name,
    input: object = this.input,
  ): Promise<ResultOf<Name>> {
    return (await import("../app/perform")).perform(this, name, input);
  }
}

/** Runs a command whose arguments and options are the use case's input, and prints its message. */
export function performing(
  name: { [Name in UseCaseName]: ResultOf<Name> extends Receipt ? Name : never }[UseCaseName],
  inputOf = (call: Call): object => call.input,
): (call: Call) => Promise<Reply> {
  return async (call) => replyOf(await call.perform(name, inputOf(call)));
}

function refuseInput(message: string): Refusal {
  return new Refusal("invalid_input", message, "Correct it and try again.");
}
