import type { Priority } from "../../kernel/model";
import { listIn, type Metadata, readMetadata } from "../metadata";
import { asParagraph, type PlanTodo } from "./plan";

/** A list item's or a heading's own words, apart from its box and its comments. */
export interface Item {
  readonly line: number;
  /** Null without a checkbox. */
  readonly box: string | null;
  readonly words: string;
  readonly metadata: Metadata;
}

export type Remark = (line: number, text: string) => void;

const BOX = /^\[\s*([^\]\s\d]?)\s*\](?![(:])\s*/u;
const CODE_OR_COMMENT = /(`+).*?\1|<!--.*?-->/g;
const PRIORITY = /(?:\*\*|`)?\\?[[【](P\d+)\\?[\]】](?:\*\*|`)?/;
const LEADING_PRIORITY = new RegExp(`^${PRIORITY.source}:?\\s*`, "i");
const TRAILING_PRIORITY = new RegExp(`\\s${PRIORITY.source}$`, "i");
const BOXES: Readonly<Record<string, PlanTodo["status"]>> = {
  "": "open",
  x: "done",
  "✓": "done",
  "✔": "done",
  "-": "deferred",
};

export function readItem(line: number, source: string): Item {
  let metadata: Metadata = {};
  const squeeze = (text: string): string => text.replace(/\s+/g, " ").trim();
  const text = squeeze(
    squeeze(source).replace(CODE_OR_COMMENT, (match, code?: string) => {
      if (!code) metadata = { ...metadata, ...readMetadata(match) };
      return code ? match : "";
    }),
  );
  return {
    line,
    box: BOX.exec(text)?.[1]?.toLowerCase() ?? null,
    words: text.replace(BOX, ""),
    metadata,
  };
}

/** An export keeps line breaks and the like in the comment. Editing the words overrides that. */
export function exactText({ metadata: { text } }: Item, words: string): string {
  return text !== undefined && asParagraph(text) === words ? text : words;
}

export function todoOf(item: Item, inherited: Priority | null, remark: Remark): PlanTodo {
  const { line, metadata } = item;
  const tag = LEADING_PRIORITY.exec(item.words) ?? TRAILING_PRIORITY.exec(item.words);
  const level = tag?.[1]?.toUpperCase() ?? "";
  const isPriority = /^P[0-4]$/.test(level);
  if (tag && !isPriority)
    remark(line, `[${level}] is not one of P0 to P4, so it stays in the text.`);
  const words = tag && isPriority ? item.words.replace(tag[0], "") : item.words;
  const [, struck] = /^~~(.+)~~$/.exec(words) ?? [];
  return {
    line,
    text: exactText(item, struck ?? words),
    key: metadata.todo_id ?? `line ${line}`,
    status: struck ? "cancelled" : statusOf(item, remark),
    priority: isPriority ? (level as Priority) : inherited,
    after: listIn(metadata.after),
    check: metadata.check,
    mustFail: metadata.must_fail === "true",
    action: metadata.action,
    scope: listIn(metadata.scope),
    reason: metadata.reason,
    evidence: metadata.evidence,
  };
}

function statusOf({ line, box, metadata }: Item, remark: Remark): PlanTodo["status"] {
  const status = BOXES[box ?? ""];
  if (!status) remark(line, `[${box}] is neither [ ], [x] nor [-], so the todo is open.`);
  return status === "open" && metadata.status === "blocked" ? "blocked" : (status ?? "open");
}
