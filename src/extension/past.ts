import { setImmediate as yieldToOthers } from "node:timers/promises";
import { upToDate } from "../kernel/decide";
import { Draft } from "../kernel/draft";
import { Chronicle } from "../kernel/views/chronicle";
import { type Cursor, startCursor } from "../store/chain";
import type { Workspace } from "../store/workspace";

/** Every extension shares one thread, so a long journal is read a slice at a time. */
const SLICE_BYTES = 128 * 1024;

/** A workspace's history. It is read in full once, when first needed, and then only followed. */
export class Past {
  /** Empty until it has been read. */
  chronicle = new Chronicle();
  private cursor: Cursor | null = null;
  private isLoading = false;

  constructor(private readonly workspace: Workspace) {}

  get isLoaded(): boolean {
    return this.cursor !== null;
  }

  /** Takes in the latest commits. If the journal was replaced or is damaged, it must be loaded anew. */
  catchUp(): void {
    const from = this.cursor;
    if (!from) return;
    this.cursor = null;
    this.cursor = this.follow(this.chronicle, from);
    if (this.cursor) this.showLostTurns();
    else this.chronicle = new Chronicle();
  }

  /** True if this call is the one that loaded it. */
  async load(): Promise<boolean> {
    if (this.isLoaded || this.isLoading) return false;
    this.isLoading = true;
    try {
      const chronicle = new Chronicle();
      let cursor: Cursor | null = startCursor();
      for (let from: Cursor | null = null; cursor && cursor !== from; await yieldToOthers()) {
        from = cursor;
        cursor = this.follow(chronicle, from, SLICE_BYTES);
      }
      this.cursor = cursor;
      if (cursor) this.chronicle = chronicle;
      return this.isLoaded;
    } finally {
      this.isLoading = false;
    }
  }

  private follow(chronicle: Chronicle, from: Cursor, maxBytes?: number): Cursor | null {
    return this.workspace.journal.follow(from, (...seen) => chronicle.record(...seen), maxBytes);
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
