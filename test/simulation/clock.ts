export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;

interface Timer {
  readonly at: number;
  readonly fire: () => void;
}

/** As on a real machine, timers follow the time spent awake, and the wall clock can jump. */
export class Clock {
  awakeMs = 0;
  private timers: Timer[] = [];

  constructor(private wallOffsetMs: number) {}

  get now(): number {
    return this.awakeMs + this.wallOffsetMs;
  }

  jump(ms: number): void {
    this.wallOffsetMs += ms;
  }

  /** Resolves after `ms`, or as soon as the signal aborts. */
  wait(ms: number, signal?: AbortSignal): Promise<void> {
    if (signal?.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const fire = (): void => {
        signal?.removeEventListener("abort", fire);
        this.timers = this.timers.filter((other) => other !== timer);
        resolve();
      };
      const timer = { at: this.awakeMs + ms, fire };
      signal?.addEventListener("abort", fire);
      if (Number.isFinite(ms)) this.timers.push(timer);
    });
  }

  /** Lets every promise that can resolve now do so. */
  settle(): Promise<void> {
    return new Promise(setImmediate);
  }

  /** Fires the next instant's timers, and returns once all that they set off is waiting again. */
  async step(): Promise<void> {
    const next = this.timers.reduce((first, timer) => (timer.at < first.at ? timer : first));
    this.awakeMs = next.at;
    next.fire();
    await this.settle();
    if (this.timers.some(({ at }) => at === this.awakeMs)) await this.step();
  }
}
