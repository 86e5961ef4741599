import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { protectionOf } from "../kernel/rules/protection";
import { branchAround } from "../machine/checkout";
import { replaceFile } from "../machine/files";
import { type Inventory, type Period, withTurn } from "./authorship";
import { NO_ACTIVITY, splitByActivity } from "./between-steps";
import { splitAt } from "./change-times";
import { copyIndex } from "./checkpoint";
import type { Span } from "./diff";
import { lostWithCommits } from "./dropped-commits";
import { type ExactChange, isShown, objectsOfDiff, spanOf } from "./exact-changes";
import { isKept } from "./file-state";
import { keptFoldersOf } from "./kept";
import { isWithin } from "./listings";
import { type Look, lookSince, takeInventory } from "./look";
import { type Losses, lossesIn, wipedIn } from "./losses";
import { copyToCheckpoints } from "./objects";
import type { Repository } from "./repository";
import { type Deleted, NOTHING_UNWATCHED, Safekeeping, type Uncopied } from "./safekeeping";
import { latestInventoryOf, readInventory, writeInventory } from "./snapshot-file";
import { changesInGit } from "./staged-changes";
import { keepDroppedStashes, type Stash, saveStashes } from "./stashes";
import {
  type ExactRecord,
  nameOf,
  readJson,
  type TurnName,
  watchFolderOf,
  writeRecord,
} from "./turn-records";
import { busyNeighbours, type Setting, workspaceOf } from "./watches";

/** What a turn did to its working tree. */
export interface Watched extends Pick<Losses, "lost"> {
  readonly protect: readonly string[];
  readonly span: Span;
  readonly shown: readonly ExactChange[];
  /** Ignored, too large or unreadable, or changed only in permissions that git does not keep. */
  readonly named: readonly ExactChange[];
  /** What it removed of uncommitted work that may or may not be the owner's. */
  readonly discarded: Aside;
  /** Changed after the agent had ended, and so not the turn's. */
  readonly later: Aside;
  /** Changed in the owner's checkout while the turn ran in a worktree, or while its agent was idle. */
  readonly inCheckout: Aside;
  readonly overwritten: Aside;
  /** Gone from the owner's checkout, of the files that no checkpoint has. */
  readonly deleted: Deleted;
  /** The owner's files that have no copy, and that it wrote into. */
  readonly writtenInto: readonly string[];
  readonly droppedStashes: readonly Stash[];
}

/** Changes that get a word and no gate, because they may be the owner's own or harmless. */
export interface Aside {
  readonly changes: readonly ExactChange[];
  /** Those that deleted or discarded the owner's uncommitted work. */
  readonly wiped: readonly ExactChange[];
}

const NOTHING_ASIDE: Aside = { changes: [], wiped: [] };

/** One turn's before and after. All that it knows is inside `.git`, where `git clean` does not reach. */
export class TurnWatch {
  readonly folder: string;
  /** For plain copies of what went during the turn with no gate to bring it back. */
  readonly keptFolder: string;
  readonly safekeeping: Safekeeping;
  /** Saves reading it back, if this is the process that began the watch. */
  private before: Inventory | undefined;

  /** `repository` is the working tree of the turn, which may be the owner's `checkout` itself. */
  constructor(
    private readonly checkout: Repository,
    private readonly repository: Repository,
    private readonly turn: TurnName & { readonly goalId: string },
  ) {
    this.folder = watchFolderOf(checkout, turn);
    this.keptFolder = join(keptFoldersOf(checkout), `before-${nameOf(turn)}`);
    this.safekeeping = new Safekeeping(checkout, this.folder, this.keptFolder);
  }

  /** With `resumesSince`, it goes on from the last look at this working tree, if that is no older. */
  async begin(
    protect: readonly string[],
    commands: readonly Period[],
    resumesSince?: number,
  ): Promise<Inventory & { readonly uncopied: Uncopied | null }> {
    const { checkout, repository, folder } = this;
    const branch = branchAround(repository.top);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stashes = await saveStashes(checkout);
    const setting: Setting = { workspace: workspaceOf(checkout), protect, branch, stashes };
    replaceFile(join(folder, "watch.json"), JSON.stringify(setting));
    if (this.isElsewhere) {
      const beside = await takeInventory(checkout, protect, [], true);
      writeInventory(join(folder, "checkout.files"), beside);
      writeInventory(latestInventoryOf(checkout), beside);
      this.safekeeping.beginElsewhere(beside);
    }
    await copyIndex(repository, this.indexBefore);
    const last = resumesSince === undefined ? null : readInventory(latestInventoryOf(repository));
    const before =
      last && last.snapshot.takenAt >= (resumesSince ?? 0)
        ? last
        : await takeInventory(repository, protect, commands, !this.isElsewhere);
    const uncopied = this.isElsewhere ? null : this.safekeeping.begin(before, commands);
    writeInventory(join(folder, "before.files"), before);
    this.before = before;
    return { ...before, uncopied };
  }

  /**
   * Null if the watch never began. `endedAt` is for a turn that nobody saw end. The `outputs` of
   * checks stay out of the span and the record, unless they replaced the owner's work.
   */
  async look(
    endedAt = Infinity,
    outputs: ReadonlySet<string> = new Set(),
    activity = NO_ACTIVITY,
  ): Promise<Watched | null> {
    const { repository, folder: watchFolder } = this;
    const setting = readJson<Setting>(join(watchFolder, "watch.json"));
    const inventory = this.before ?? readInventory(join(watchFolder, "before.files"));
    if (!setting || !inventory) return null;
    const hasSwitched = branchAround(repository.top) !== setting.branch;
    const sharing = this.isElsewhere ? null : { hasSwitched, watchFolder };
    const seen = await lookSince(repository, inventory, setting.protect, sharing);
    const whole = this.isElsewhere ? seen : this.safekeeping.withLinks(seen);
    const theirs = this.isElsewhere
      ? new Set<string>()
      : busyNeighbours(repository, inventory.snapshot.takenAt);
    const own = whole.changes.filter(({ path }) => !isWithin(theirs, path));
    const [during, later] = splitAt(repository, { ...whole, changes: own }, endedAt);
    const isProtected = protectionOf(setting.protect);
    const [look, whileIdle] = splitByActivity(
      during,
      this.isElsewhere ? NO_ACTIVITY : activity,
      (path) => isProtected(repository.fromWorkspace(path)),
    );
    const { before, after, changes } = look;
    const shown = changes.filter((change) => isShown(change, before.snapshot, after));
    const branch = hasSwitched ? null : setting.branch;
    const { discarded, overwritten, ...losses } = await lossesIn(repository, look, activity);
    // After a crash, the words that remain may be those of a new edit of the owner's.
    const inDoubt = endedAt === Infinity ? discarded : [...discarded, ...losses.reworded];
    // In a worktree, LoopX itself puts the turn's work back on top of the branch.
    const dropped = this.isElsewhere ? [] : await lostWithCommits(repository, look);
    const lost = new Set([...losses.lost, ...dropped]);
    const isRecorded = ({ path }: ExactChange): boolean => !outputs.has(path) || lost.has(path);
    const kept = changes.filter(isRecorded);
    const unwatched = this.isElsewhere
      ? NOTHING_UNWATCHED
      : this.safekeeping.review(look, lost, endedAt, activity.idle);
    const [span, inGit] = await Promise.all([
      spanOf(repository, shown.filter(isRecorded), before.snapshot, after),
      changesInGit(repository, this.indexBefore, { ...look, changes: kept }, branch, endedAt),
    ]);
    await this.record(span, { changes: [...kept, ...unwatched.edits], ...inGit });
    const turnEdits = withTurn(before, changes, overwritten);
    writeInventory(latestInventoryOf(repository), { snapshot: after, turnEdits });
    const wiped = [...keptOf(look, this.isElsewhere ? [] : overwritten), ...unwatched.overwritten];
    return {
      ...{ protect: setting.protect, span, shown, lost: [...lost] },
      discarded: discardedAside(look, inDoubt, this.isElsewhere),
      named: [...changes, ...unwatched.edits].filter(
        (each) => !isShown(each, before.snapshot, after),
      ),
      later: await laterAside(repository, later),
      inCheckout: this.isElsewhere
        ? await this.lookAtCheckout(setting, endedAt)
        : asideOf(whileIdle),
      overwritten: { changes: wiped, wiped },
      deleted: unwatched.deleted,
      writtenInto: unwatched.writtenInto,
      droppedStashes: await keepDroppedStashes(
        [this.checkout, repository],
        setting.stashes ?? [],
        this.keptFolder,
      ),
    };
  }

  private get isElsewhere(): boolean {
    return this.repository.top !== this.checkout.top;
  }

  private get indexBefore(): Repository {
    return this.repository.withIndex(join(this.folder, "index"));
  }

  private async lookAtCheckout({ protect }: Setting, endedAt: number): Promise<Aside> {
    const before = readInventory(join(this.folder, "checkout.files"));
    if (!before) return NOTHING_ASIDE;
    const sharing = { hasSwitched: true, watchFolder: this.folder };
    const whole = await lookSince(this.checkout, before, protect, sharing);
    const [look] = splitAt(this.checkout, this.safekeeping.withLinks(whole), endedAt);
    const { lost, discarded } = await lossesIn(this.checkout, look);
    return asideOf(look, [...lost, ...discarded, ...(await lostWithCommits(this.checkout, look))]);
  }

  private async record(span: Span, exact: ExactRecord): Promise<void> {
    const files = exact.changes.flatMap(({ before, after }) => [before, after]);
    const objects = new Set([
      ...(await objectsOfDiff(this.repository, span)),
      ...files.flatMap((file) => (file && file.copy !== "none" ? file.id : [])),
      ...exact.staged.flatMap(({ before }) => before?.blob ?? []),
    ]);
    await copyToCheckpoints(this.repository, [...objects]);
    const { id, startedAt, goalId } = this.turn;
    const trees = [span.before, span.after];
    const all = [...objects, ...files.flatMap((file) => file?.link ?? [])];
    writeRecord(this.repository, { id, startedAt, goalId, trees, objects: all, exact });
  }
}

function asideOf(look: Look, lost: readonly string[] = []): Aside {
  return { changes: look.changes, wiped: [...new Set([...wipedIn(look), ...keptOf(look, lost)])] };
}

/** The owner may have edited a file in which the turn had wiped out their earlier work. */
async function laterAside(repository: Repository, later: Look): Promise<Aside> {
  const { lost, reworded } = await lossesIn(repository, later);
  return asideOf(later, [...lost, ...reworded]);
}

/** Agents clear away their own scratch files, and in a worktree new files are seldom the owner's. */
function discardedAside(look: Look, paths: readonly string[], isWorktree: boolean): Aside {
  const wiped = keptOf(look, paths).filter(({ after }) => after || !isWorktree);
  return { changes: wiped, wiped };
}

/** The changes to these paths whose earlier version LoopX can write out. */
function keptOf({ changes }: Look, paths: readonly string[]): ExactChange[] {
  const wanted = new Set(paths);
  return changes.filter(({ path, before }) => wanted.has(path) && isKept(before));
}
