import type * as vscode from "vscode";
import { DAY_MS, MINUTE_MS } from "../kernel/duration";

const KEY = "loopx.absence";
/** A shorter break leaves the digest as it is. */
const AWAY_MS = 30 * MINUTE_MS;

interface Times {
  readonly since: number;
  readonly lastSeenAt: number;
}

/** Where "while you were away" begins: when the owner last looked at the overview, before a break. */
export class Absence {
  constructor(private readonly memory: vscode.Memento) {}

  get since(): number {
    const times = this.memory.get<Times>(KEY);
    // Whole minutes, so that the screen stays the same from one look to the next.
    if (!times) return Math.floor((Date.now() - DAY_MS) / MINUTE_MS) * MINUTE_MS;
    return Date.now() - times.lastSeenAt > AWAY_MS ? times.lastSeenAt : times.since;
  }

  /** Call while the owner is looking at the overview. */
  seen(): void {
    const lastSeenAt = this.memory.get<Times>(KEY)?.lastSeenAt ?? 0;
    if (Date.now() - lastSeenAt > MINUTE_MS) this.save(this.since);
  }

  caughtUp(): void {
    this.save(Date.now());
  }

  private save(since: number): void {
    void this.memory.update(KEY, { since, lastSeenAt: Date.now() } satisfies Times);
  }
}
