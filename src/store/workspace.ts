import { realpathSync, unwatchFile, watchFile } from "node:fs";
import { dirname, join } from "node:path";
import { allowedBy } from "../kernel/allowances";
import { decide, type Rule, upToDate } from "../kernel/decide";
import { Draft } from "../kernel/draft";
import type {
  Actor,
  Allowance,
  Context,
  Cost,
  KnownSecret,
  PollRecord,
  State,
  Subscription,
  Turn,
} from "../kernel/model";
import { isAboutTeam } from "../kernel/reasons/team";
import { Refusal } from "../kernel/refusal";
import { signatureOf } from "../kernel/rules/placement";
import { maskEvent } from "../kernel/secrets";
import type { History, HistoryScope } from "../kernel/views/history";
import { readAllowances, recordAllowance } from "../machine/allowances";
import { branchAround, folderOf } from "../machine/checkout";
import { readOwnJson, replaceFile } from "../machine/files";
import { livenessOf } from "../machine/liveness";
import { knownSecrets } from "../machine/secrets";
import { shellOf } from "../machine/shell";
import { readReserve, readSubscription, saveSubscription } from "../machine/subscriptions";
import type { Proposal } from "./journal";
import { Journal } from "./journal";
import type { Link } from "./team/link";
import { loadTeamBundle } from "./team/load";

/** One project's stored state, as the runner needs it. The simulation has its own, in memory. */
export interface Store {
  /** Throws a refusal if the journal is damaged or from a newer format. */
  context(): Context;
  commit<Result>(actor: Actor, rule: Rule<Result>): Promise<Result>;
  history(scope: HistoryScope): History;
  savePolls(monitorId: string, record: PollRecord): void;
  /** Kept outside the journal while the turn runs, so that a killed runner's turn still counts. */
  saveCost(turn: Turn, cost: Cost): void;
  saveSubscription(harness: string, subscription: Subscription): void;
  /** Calls back after any process has written. Returns the function that ends the watch. */
  watch(listener: () => void): () => void;
}

/**
 * Polling one file's status is next to free and, unlike change events, survives the folder being
 * deleted, replaced or excluded from the editor's watcher.
 */
const WATCH_INTERVAL_MS = 150;

export class Workspace implements Store {
  readonly root: string;
  readonly journal: Journal;
  /** What the team calls this machine, as of the last reading. */
  machineName: string | undefined;
  private loadedLink: Link | undefined;

  constructor(root: string) {
    this.root = realpathSync.native(root);
    this.journal = new Journal(join(this.root, ".loopx"));
  }

  /** The workspace that `folder` is or lies in. */
  static find(folder: string): Workspace | null {
    const workspace = new Workspace(folder);
    if (workspace.journal.exists()) return workspace;
    const parent = dirname(workspace.root);
    return parent === workspace.root ? null : Workspace.find(parent);
  }

  /** False for a journal that cannot be read, which whoever needs it then reports. */
  get isShared(): boolean {
    try {
      return this.journal.read().team !== undefined;
    } catch {
      return false;
    }
  }

  /** The way to the team's server. Nothing of it is loaded until a workspace is shared. */
  get link(): Link {
    this.loadedLink ??= new (loadTeamBundle().Link)(this.root, this.journal);
    return this.loadedLink;
  }

  /** Brings a shared workspace's replica up to date, if its server can be reached. */
  async refresh(): Promise<void> {
    if (this.isShared) await this.link.refresh();
  }

  context(): Context {
    return this.contextOf(this.journal.read());
  }

  async commit<Result>(actor: Actor, rule: Rule<Result>): Promise<Result> {
    try {
      return await this.append(actor, rule);
    } catch (error) {
      // A refused call writes nothing itself, but a launched turn's outcome depends on it.
      if (
        error instanceof Refusal &&
        !isAboutTeam(error) &&
        actor.kind === "agent" &&
        actor.turnId !== null
      )
        await this.append(actor, (draft) => draft.markOwnTurns(undefined, "refused"));
      throw error;
    }
  }

  /** Writes to this machine's journal even if it is a replica, as sharing begins and ends. */
  commitAlone<Result>(actor: Actor, rule: Rule<Result>): Promise<Result> {
    return this.append(actor, rule, true);
  }

  private async append<Result>(actor: Actor, rule: Rule<Result>, isAlone = false): Promise<Result> {
    let result: Result | undefined;
    const recorded: Allowance[] = [];
    const propose = (state: State): Proposal => {
      const context = this.contextOf(state, recorded);
      const decided = decide(context, actor, rule);
      const { now, actorName } = decided.draft;
      const events = decided.draft.events.map((event) => maskEvent(event, context.machine.secrets));
      result = decided.result;
      // Before the commit, so that whoever sees it finds its commands allowed already.
      for (const event of events) {
        if (event.type !== "command_allowed") continue;
        recordAllowance(this.root, event.allowance);
        recorded.push(event.allowance);
      }
      return { at: now, actor: actorName, by: signatureOf(context.machine), events };
    };
    let isReplica = false;
    // Asked at each attempt, since another process may share the workspace meanwhile.
    await this.journal.commit((state) => {
      isReplica = state.team !== undefined && !isAlone;
      return isReplica ? { at: 0, actor: "", events: [] } : propose(state);
    });
    if (isReplica) await this.link.commit(propose);
    return result as Result;
  }

  history(scope: HistoryScope = {}): History {
    const history = this.journal.history(scope);
    const state = this.journal.read();
    // A turn whose holder is gone shows as lost before anyone has committed that.
    const current = upToDate(this.contextOf(state));
    for (const event of current instanceof Draft ? current.events : []) {
      if (event.type === "turn_settled") history.settle(state, event);
    }
    return history;
  }

  savePolls(monitorId: string, record: PollRecord): void {
    replaceFile(this.pollsPath(monitorId), JSON.stringify(record));
  }

  saveCost({ id, startedAt }: Turn, cost: Cost): void {
    replaceFile(this.costPath(id), JSON.stringify({ startedAt, cost }));
  }

  readonly saveSubscription = saveSubscription;

  watch(listener: () => void): () => void {
    let leave: (() => void) | undefined;
    // Watching a shared workspace is also what keeps its replica fresh and this machine's lease alive.
    const attendIfShared = (): void => {
      if (this.isShared) leave ??= this.link.attend(() => listener());
      else leave = void leave?.();
    };
    const onChange = (): void => {
      attendIfShared();
      listener();
    };
    attendIfShared();
    // Every running turn and probe watches, so there may well be more than Node's usual ten.
    watchFile(this.journal.path, { interval: WATCH_INTERVAL_MS }, onChange).setMaxListeners(0);
    // The watch takes its first status a moment later, and would miss a write before that.
    const early = setTimeout(onChange, WATCH_INTERVAL_MS);
    return () => {
      leave?.();
      clearTimeout(early);
      unwatchFile(this.journal.path, onChange);
    };
  }

  turnFile(turnId: string, kind: "log" | "packet.md"): string {
    return join(this.journal.folder, "turns", `${turnId}.${kind}`);
  }

  /** A writer that lost a race decides again as if it had not yet recorded `ownAllowances`. */
  private contextOf(state: State, ownAllowances: readonly Allowance[] = []): Context {
    const allowances = readAllowances(this.root);
    for (const own of ownAllowances) {
      const index = allowances.findLastIndex(
        ({ command, kind }) => command === own.command && kind === own.kind,
      );
      if (index !== -1) allowances.splice(index, 1);
    }
    const records = new Map<string, PollRecord | null>();
    const polls = (monitorId: string): PollRecord | null => {
      if (!records.has(monitorId)) records.set(monitorId, readOwnJson(this.pollsPath(monitorId)));
      return records.get(monitorId) ?? null;
    };
    let secrets: KnownSecret[] | undefined;
    const machine = {
      ...{ allowances, isAllowed: allowedBy(allowances), liveness: livenessOf, polls },
      subscription: readSubscription,
      reserve: readReserve,
      shell: () => shellOf(process.env),
      costSoFar: this.costSoFar.bind(this),
      branch: () => branchAround(this.root),
      folderOf: (workingTree: string) => folderOf(this.root, workingTree),
      secrets: () => {
        secrets ??= knownSecrets(this.root);
        return secrets;
      },
    };
    const context = { state, now: Date.now(), machine };
    const seen: Context = state.team ? this.link.asMember(context) : context;
    this.machineName = seen.machine.team?.machine;
    return seen;
  }

  private costSoFar({ id, startedAt }: Pick<Turn, "id" | "startedAt">): Cost | null {
    const saved = readOwnJson<{ startedAt: number; cost: Cost }>(this.costPath(id));
    // After a restore, an earlier turn may have had the same id.
    return saved?.startedAt === startedAt ? saved.cost : null;
  }

  private costPath(turnId: string): string {
    return join(this.journal.folder, "turns", `${turnId}.cost`);
  }

  private pollsPath(monitorId: string): string {
    return join(this.journal.folder, "monitors", `${monitorId}.json`);
  }
}
