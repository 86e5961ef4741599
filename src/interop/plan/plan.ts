import type { Priority } from "../../kernel/model";

/** What a Markdown plan says. It is plain data, since it comes out of the parser's own bundle. */
export interface Plan {
  title: Located | null;
  scope: string[];
  protect: string[];
  readonly todos: PlanTodo[];
  readonly criteria: (Located & { readonly isCommand: boolean })[];
  readonly constraints: Located[];
  readonly notes: Located[];
  /** What was left out, or could have been read in another way. */
  readonly remarks: Located[];
}

export interface Located {
  readonly line: number;
  readonly text: string;
}

export interface PlanTodo extends Located {
  /** What other todos call it in their `after`. */
  readonly key: string;
  readonly status: "open" | "done" | "blocked" | "deferred" | "cancelled";
  readonly priority: Priority | null;
  readonly after: string[];
  readonly check: string | undefined;
  readonly mustFail: boolean;
  readonly action: string | undefined;
  readonly scope: readonly string[];
  readonly reason: string | undefined;
  readonly evidence: string | undefined;
}

/** A text as one line that Markdown reads as a paragraph with no comment in it. */
export function asParagraph(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .trim()
    .replaceAll("<!--", "&lt;!--")
    .replace(/^(\d+)([.)])/, "$1\\$2")
    .replace(/^(?=[-+*_#>~<[]|```|`[^`]*`$)/, "\\")
    .replace(/ #+$/, (hashes) => ` \\${hashes.trim()}`);
}
