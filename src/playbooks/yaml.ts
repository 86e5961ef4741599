import { type ErrorCode, isNode, LineCounter, parseDocument, visit } from "yaml";

// Bundled on its own, since only a playbook needs the parser.

export type Path = readonly PropertyKey[];

export interface Yaml {
  readonly value: unknown;
  readonly problem: { readonly line: number; readonly text: string } | null;
  /** The line of that value, or of the nearest one around it. */
  lineOf(path: Path): number;
}

const QUOTE_IT = "Put the whole value in quotes.";
const PLAIN_WORDS: Partial<Record<ErrorCode, string>> = {
  BLOCK_AS_IMPLICIT_KEY: `YAML takes ": " for a key. ${QUOTE_IT}`,
  MULTILINE_IMPLICIT_KEY: 'This line must be "key: value", with a plain space after the colon.',
};

/** Every scalar stays text, so that the command `true` and the version 1.10 are read as written. */
export function parseYaml(source: string): Yaml {
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { schema: "failsafe", lineCounter, prettyErrors: false });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line || 1;
  const problems = document.errors.map(({ pos, message, code }) => ({
    line: lineAt(pos[0]),
    text: PLAIN_WORDS[code] ?? `${message}.`,
  }));
  // YAML would silently drop these parts of a command, a glob or a sentence.
  visit(document, {
    Node(_key, node) {
      const isCut = "type" in node && node.type === "PLAIN" && /^\S/.test(node.comment ?? "");
      const sign = node.tag ? "!" : node.anchor ? "&" : isCut ? "#" : "";
      if (sign)
        problems.push({
          line: lineAt(node.range?.[0]),
          text: `YAML drops what "${sign}" starts. ${QUOTE_IT}`,
        });
    },
    Alias(_key, node) {
      problems.push({
        line: lineAt(node.range?.[0]),
        text: `YAML takes "*" for an alias. ${QUOTE_IT}`,
      });
    },
  });
  const lineOf = (path: Path): number => {
    const node = document.getIn(path, true);
    if (isNode(node)) return lineAt(node.range?.[0]);
    return path.length > 0 ? lineOf(path.slice(0, -1)) : 1;
  };
  const [problem = null] = problems;
  const withoutBlanks = (_key: unknown, value: unknown): unknown => value || undefined;
  return { problem, lineOf, value: problem ? null : document.toJS({ reviver: withoutBlanks }) };
}
