/** What the items under a heading are. */
export type SectionKind =
  "todos" | "done" | "aims" | "acceptance" | "constraints" | "excluded" | "notes" | "aside";

const NAMES: readonly (readonly [SectionKind, RegExp])[] = [
  [
    "acceptance",
    /^(acceptance( criteria| criterion| tests?| checks?| checklist)?|verification|definition of done|done when|(success|exit|completion) criteria|[验驗]收([标標][准準]|[条條]件|清[单單])?|(完成|成功)([标標][准準]|[条條]件|定[义義]))$/,
  ],
  ["constraints", /^(constraints?|rules|guardrails|[约約]束([条條]件)?|限制)$/],
  ["excluded", /^(non goals?|out of scope|not in scope|非目[标標]|范围外)$/],
  ["done", /^((already )?(done|completed?|finished)( work| tasks)?|已完成)$/],
  ["aims", /^(goals?|objectives?|目[标標])$/],
  ["notes", /^(notes?|[备備][注註]|注意事[项項])$/],
  [
    "aside",
    /^(background|context|overview|summary|introduction|motivation|current state|assumptions|(key |critical |affected )?files( to \w+)?|future( work)?|later|someday|ideas|概述|references?|links|see also|risks?|open questions|(table of )?contents|背景|[参參]考([资資]料)?|[风風][险險]|目[录錄])$/,
  ],
  [
    "todos",
    /^(todos?|to do|tasks?|steps|plan|work|待[办辦](事[项項])?|任[务務](列表|清单)?|步[骤驟]|[计計][划劃])$/,
  ],
];

/** Undefined for a heading with no meaning of its own, such as "Phase 2". */
export function sectionNamed(heading: string): SectionKind | undefined {
  // Numbers, emoji, emphasis and colons do not count. A name may be given in two languages.
  const names = heading
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^\P{L}*([一二三四五六七八九十]+|[ivx]+)[、.)]/u, "")
    .split(/[(/|]/)
    .map((name) => name.replace(/\P{L}+/gu, " ").trim());
  return NAMES.find(([, pattern]) => names.some((name) => pattern.test(name)))?.[0];
}
