// A project whose metric counts real comparisons, and an agent with three hypotheses about it.

const unique = (body: string): string => `module.exports = (items, compare) => {\n${body}\n};\n`;

export const EXPERIMENT_FILES = {
  "package.json": JSON.stringify({ scripts: { bench: "node bench.js unique.js" } }),
  "bench.js": `let comparisons = 0;
const items = Array.from({ length: 200 }, (_, n) => (n * 37) % 50);
const found = require("./unique.js")(items, (a, b) => (comparisons++, a - b));
require("assert").deepEqual(found.sort((a, b) => a - b), [...Array(50).keys()]);
console.log(comparisons);
`,
  "unique.js": unique(
    "return items.filter((a, at) => items.findIndex((b) => !compare(a, b)) === at);",
  ),
};

const HYPOTHESES = {
  "Scan the whole list once": unique(
    "return items.filter((a, at) => items.map((b) => compare(a, b)).indexOf(0) === at);",
  ),
  "Sort first": unique(
    "return items.toSorted(compare).filter((a, at, all) => !at || compare(a, all[at - 1]));",
  ),
  "Use a set": unique("return [...new Set(items)].sort(compare);"),
};

/** Shell that tries the first hypothesis which its packet's notes do not have. */
export const EXPERIMENTER = Object.entries(HYPOTHESES)
  .map(
    ([name, code]) => `case $packet in *"${name}"*) ;; *)
  printf '%s' '${code}' > unique.js; touch "tried ${name}"
  loopx todo complete "$LOOPX_TODO_ID" --evidence "${name}"; exit;; esac`,
  )
  .join("\n");
