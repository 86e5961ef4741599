import { upToDate } from "../kernel/decide";
import { Draft } from "../kernel/draft";
import { Chronicle } from "../kernel/views/chronicle";
import { type Cursor, startCursor } from "../store/chain";
import type { Workspace } from "../store/workspace";

/** A workspace's history. It is read in full once, when first needed, and then only followed. */
export class Past {
  /** Empty until the first `catchUp`. */
  chronicle = new Chronicle();
  private cursor: Cursor | null = null;

  constructor(private readonly workspace: Workspace) {}

  get isLoaded(): boolean {
    return this.cursor !== null;
  }

  catchUp(): void {
    const from = this.cursor;
    // Should the journal turn out to be damaged half way, the next call starts afresh.
    this.cursor = null;
    this.cursor = (from && this.follow(from)) ?? this.replay();
    this.showLostTurns();
  }

  private replay(): Cursor | null {
    this.chronicle = new Chronicle();
    return this.follow(startCursor());
  }

  private follow(from: Cursor): Cursor | null {
    return this.workspace.journal.follow(from, (...seen) => this.chronicle.record(...seen));
  }

  /** A turn whose holder is gone shows as lost before anyone has committed that. */
  private showLostTurns(): void {
    const stored = this.workspace.context();
    const current = upToDate(stored);
    for (const event of current instanceof Draft ? current.events : []) {
      if (event.type === "turn_settled") this.chronicle.history.settle(stored.state, event);
    }
  }
}
