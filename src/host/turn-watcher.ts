import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ownersFiles } from "../git/authorship";
import { isSweepDue, sweep } from "../git/budget";
import type { ExactChange } from "../git/exact-changes";
import type { Repository } from "../git/repository";
import { writeCopies } from "../git/restore";
import { hasCopy } from "../git/revert";
import type { Uncopied } from "../git/safekeeping";
import { readJson } from "../git/turn-records";
import { type Aside, TurnWatch, type Watched } from "../git/watch";
import { forgetEndedWatches, PULSE_MS } from "../git/watches";
import { MINUTE_MS } from "../kernel/duration";
import type { Turn } from "../kernel/model";
import { alertOfUncopied, type SeenAside } from "../kernel/rules/asides";
import type { SeenChanges } from "../kernel/rules/changes";
import { protectedGlobs, protectionOf } from "../kernel/rules/protection";
import { getGoal, LOOPX, todoIdOf } from "../kernel/state";
import { ifExists, replaceFile } from "../machine/files";
import type { AgentEnd } from "../runner/host";
import type { Workspace } from "../store/workspace";
import { activityOf } from "./activity";
import { takeCommandPeriods } from "./command-periods";
import { changesOfUpgradedTurn } from "./upgraded-turn";

/** After a power cut, the last pulse tells when the agent ended. A busy runner may miss one or two. */
const PULSE_SLACK_MS = 3 * PULSE_MS;

/** After a longer gap, what changed since a lapsed claim is more likely the owner's work. */
const RESUMED_WITHIN_MS = 60 * MINUTE_MS;

const pulses = new Map<string, NodeJS.Timeout>();

/** Watches one turn's files, and tells the kernel of them in the workspace's own paths. */
export class TurnWatcher {
  private readonly watch: TurnWatch;

  /** `repository` is the turn's working tree. */
  constructor(
    private readonly workspace: Workspace,
    readonly checkout: Repository,
    private readonly repository: Repository,
    private readonly turn: Turn,
  ) {
    this.watch = new TurnWatch(checkout, repository, turn);
  }

  /** Gives the files that have uncommitted work of the owner's. */
  async begin(): Promise<string[]> {
    const { workspace, checkout, repository, turn, watch } = this;
    forgetEndedWatches(checkout, () => [...workspace.context().state.turns.values()]);
    const { state, now } = workspace.context();
    const protect = protectedGlobs(getGoal(state, turn.goalId));
    const before = await watch.begin(
      protect,
      takeCommandPeriods(workspace, turn.workingTree),
      this.followsOwnLapse() ? Date.now() - RESUMED_WITHIN_MS : undefined,
    );
    if (isSweepDue(checkout, before.snapshot)) {
      const held = [...state.gates.values()].flatMap(({ change }) => change?.turnId ?? []);
      const unfinished = [...state.goals.values()].filter(({ status }) => status !== "done");
      await sweep(checkout, { now, held, unfinishedGoals: unfinished.map(({ id }) => id) });
    }
    if (before.uncopied) await this.tellOfUncopied(before.uncopied);
    if (turn.runner) this.startPulse();
    // With no commits, that would be every file.
    if (repository.isShadow) return [];
    return ownersFiles(before).map((path) => repository.fromWorkspace(path));
  }

  /** When a dead runner was last known to be alive, and a little more. */
  get lastAliveAt(): number {
    return (ifExists(() => statSync(this.pulseFile).mtimeMs) ?? Infinity) + PULSE_SLACK_MS;
  }

  /** Null if the watch never began. The answer stands from the agent's `end`: then checks run. */
  async changes(end: AgentEnd | undefined, endedAt?: number): Promise<SeenChanges | null> {
    const { workspace, repository, turn, watch } = this;
    if (end) {
      clearInterval(pulses.get(watch.folder));
      pulses.delete(watch.folder);
    }
    const answer = join(watch.folder, "seen.json");
    const known = readJson<SeenChanges>(answer);
    if (known) return known;
    const outputs = [...(end?.checkOutputs ?? [])].map((path) => repository.fromTop(path));
    const watched = await watch.look(endedAt, new Set(outputs), activityOf(workspace, turn.id));
    if (!watched) return changesOfUpgradedTurn(workspace, repository, turn);
    const seen = await this.seenIn(watched);
    // A look for a trial reaches nobody, and must not use up the one telling.
    const written = end || !turn.runner ? watch.safekeeping.newlyWritten(watched.writtenInto) : [];
    const writtenInto = written.map((path) => repository.fromWorkspace(path));
    const told = written.length > 0 ? { ...seen, writtenInto } : seen;
    if (end) {
      replaceFile(answer, JSON.stringify(told));
      this.end();
    }
    return told;
  }

  end(): void {
    this.watch.safekeeping.end();
  }

  private async tellOfUncopied({ linked, unlinked }: Uncopied): Promise<void> {
    if (linked.length + unlinked.length === 0) return;
    const namesOf = (paths: readonly string[]): string[] =>
      paths.map((path) => this.checkout.fromWorkspace(path) + (path.endsWith("/") ? "/" : ""));
    await this.workspace.commit(LOOPX, (draft) =>
      alertOfUncopied(draft, this.turn.goalId, namesOf(linked), namesOf(unlinked)),
    );
  }

  /** Nobody saw that agent end when its claim ran out, so it has probably been working since. */
  private followsOwnLapse(): boolean {
    const { id, agentId, runner, workingTree } = this.turn;
    const attempt = this.workspace
      .context()
      .state.todos.get(todoIdOf(this.turn) ?? "")?.lastAttempt;
    if (runner || attempt?.outcome !== "lost" || attempt.by !== agentId) return false;
    const last = [...this.workspace.history({ parts: ["turns"] }).turns.values()].findLast(
      (turn) => turn.working_tree === workingTree && turn.turn_id !== id,
    );
    return last?.agent_id === agentId && last.outcome === "lost" && !last.harness && !last.reverted;
  }

  private get pulseFile(): string {
    return join(this.watch.folder, "pulse");
  }

  private startPulse(): void {
    const beat = (): void => {
      try {
        writeFileSync(this.pulseFile, ".");
      } catch {
        // A pulse that has stopped would clear the turn of all that it does from here on.
        rmSync(this.pulseFile, { force: true });
      }
    };
    beat();
    pulses.set(this.watch.folder, setInterval(beat, PULSE_MS).unref());
  }

  private async seenIn(watched: Watched): Promise<SeenChanges> {
    const { span, shown, named, lost, discarded, protect, droppedStashes: stashes } = watched;
    const { copied, uncopied } = watched.deleted;
    const nameOf = (path: string): string => this.repository.fromWorkspace(path);
    const isProtected = protectionOf(protect);
    const isLost = new Set(lost);
    const matters = ({ path, isIgnored }: ExactChange): boolean =>
      !isIgnored || isLost.has(path) || isProtected(nameOf(path));
    return {
      ...span,
      files: shown.map(({ path }) => nameOf(path)),
      unstored: named.filter(matters).map((change) => ({
        path: nameOf(change.path),
        before: change.before?.id ?? null,
        after: change.after?.id ?? null,
        kept: hasCopy(change),
      })),
      ignored: named.filter((change) => !matters(change)).map(({ path }) => nameOf(path)),
      lost: lost.map(nameOf),
      discarded: await this.seenAside(discarded, isProtected),
      later: await this.seenAside(watched.later, isProtected),
      inCheckout: await this.seenAside(watched.inCheckout, isProtected),
      overwritten: await this.seenAside(watched.overwritten, isProtected),
      ...(copied.length + uncopied.length > 0 && {
        deleted: {
          copied: copied.map(nameOf),
          uncopied: uncopied.map(nameOf),
          folder: this.watch.keptFolder,
        },
      }),
      ...(stashes.length > 0 && { droppedStashes: { stashes, folder: this.watch.keptFolder } }),
    };
  }

  /** No gate holds these, and later turns build on them, so what they wiped out gets a plain copy. */
  private async seenAside(
    { changes, wiped }: Aside,
    isProtected: (path: string) => boolean,
  ): Promise<SeenAside | undefined> {
    const nameOf = ({ path }: ExactChange): string => this.checkout.fromWorkspace(path);
    const isWiped = new Set(wiped);
    const files = changes
      .filter((change) => !change.isIgnored || isWiped.has(change) || isProtected(nameOf(change)))
      .map(nameOf);
    if (files.length === 0) return undefined;
    if (wiped.length === 0) return { files };
    const folder = this.watch.keptFolder;
    await writeCopies(this.checkout, folder, wiped);
    return { files, wiped: { files: wiped.map(nameOf), folder } };
  }
}
