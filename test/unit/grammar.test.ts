import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { contributes } from "../../package.json";

const MARKDOWN = "text.html.markdown";
const [injection] = contributes.grammars;
const read = (path: string): string =>
  readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

/** Stands in for the editor's Markdown grammar, under which test/editor sees the colours too. */
const HOST = JSON.stringify({
  scopeName: MARKDOWN,
  patterns: [
    { name: "markup.fenced_code.block.markdown", begin: "^```", end: "^```" },
    { name: "markup.inline.raw.string.markdown", match: "`[^`]+`" },
    { name: "comment.block.html", begin: "<!--", end: "-->" },
  ],
});

await oniguruma.loadWASM(
  readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")),
);
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  getInjections: (scope) => (injection?.injectTo.includes(scope) ? [injection.scopeName] : []),
  loadGrammar: async (scope) =>
    textmate.parseRawGrammar(
      scope === MARKDOWN ? HOST : read(injection?.path ?? ""),
      "grammar.json",
    ),
}).loadGrammar(MARKDOWN);

/** Each piece that the injection colours, with its innermost scope. */
function coloured(text: string): string[] {
  let stack = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens = [], ruleStack = stack } = grammar?.tokenizeLine(line, stack) ?? {};
    stack = ruleStack;
    return tokens.flatMap(({ startIndex, endIndex, scopes }) => {
      const scope = scopes.at(-1) ?? "";
      const isOurs = scope.endsWith(".loopx") && !/^(comment\.block|punctuation)/.test(scope);
      return isOurs ? `${line.slice(startIndex, endIndex)} ${scope.replace(".loopx", "")}` : [];
    });
  });
}

test("colours boxes, priorities and ids", () => {
  expect(coloured("- [ ] [P0] Paint\n* [X] [p3] After todo_0123456789ab\n1. [-] Sweep")).toEqual([
    "[ ] constant.language.status.open",
    "[P0] keyword.control.priority.high",
    "[X] markup.inserted.status.done",
    "[p3] entity.name.type.priority",
    "todo_0123456789ab constant.numeric.id",
    "[-] comment.status.deferred",
  ]);
});

test("colours the fields of a metadata comment, and stops at its end", () => {
  expect(coloured("  <!-- loopx:todo todo_id=T3 status=blocked note=a%20b--> x=y")).toEqual([
    "loopx:todo keyword.other",
    "todo_id entity.other.attribute-name",
    "T3 constant.numeric.id",
    "status entity.other.attribute-name",
    "blocked constant.language.status",
    "note entity.other.attribute-name",
    "a%20b string.unquoted",
  ]);
});

test("leaves code, links and other comments alone", () => {
  expect(
    coloured("```\n- [ ] [P0] a\n```\n`[P1]` [P1](x) [see][P1] a[x] <!-- [P1] a=b -->"),
  ).toEqual([]);
});
