import { Refusal } from "../kernel/refusal";

/** LoopX's part of one file in a project. Each function gets the file's text, and may refuse it. */
export interface Addition {
  /** From the project's root, with forward slashes. */
  readonly path: string;
  /** The part alone, for a preview that shows none of the user's own settings. */
  readonly shown: string;
  isCurrentIn(text: string): boolean;
  /** Only ever inserts, into text that lacks the part. Null is a file that does not exist. */
  addTo(text: string | null): string;
  /** Null if the whole file should go. */
  removeFrom(text: string): string | null;
}

const MARK =
  "<!-- `loopx workflow-skills` replaces or removes this file while it has this line. -->";

/** A Markdown file that is LoopX's alone. */
export function wholeFile(path: string, markdown: string): Addition {
  const content = `${markdown}\n${MARK}\n`;
  return {
    path,
    shown: content,
    isCurrentIn: (text) => text.replaceAll("\r\n", "\n") === content,
    addTo(text) {
      if (text !== null) throw nameTaken(path, "is not LoopX's file");
      return content;
    },
    removeFrom: (text) => (text.includes(MARK) ? null : text),
  };
}

export function nameTaken(path: string, problem: string): Refusal {
  const next = "Rename or remove it, then try again.";
  return new Refusal("would_overwrite", `${path} ${problem}. Nothing was changed.`, next);
}

export function unreadable(path: string, problem: string): Refusal {
  const next = "Correct the file, then try again.";
  return new Refusal("invalid_input", `${path} ${problem}. Nothing was changed.`, next);
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
