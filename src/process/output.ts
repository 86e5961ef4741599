/** Room for a harness's largest events. The rest of a longer line is dropped. */
const MAX_LINE_CHARS = 8_000_000;

export interface LineReader {
  push(chunk: string): void;
  end(): void;
}

/** Unlike `readline`, it does not grow without bound on output that has no newline. */
export function readLines(onLine: (line: string) => void): LineReader {
  let pending = "";
  return {
    push(chunk) {
      for (const [index, piece] of chunk.split("\n").entries()) {
        if (index > 0) {
          onLine(pending.replace(/\r$/, ""));
          pending = "";
        }
        if (pending.length < MAX_LINE_CHARS) pending += piece;
      }
    },
    end() {
      if (pending !== "") onLine(pending);
    },
  };
}

/** The last characters of a stream of any length. */
export class Tail {
  text = "";

  constructor(private readonly maxChars: number) {}

  push(chunk: string): void {
    this.text = (this.text + chunk).slice(-this.maxChars);
  }
}
