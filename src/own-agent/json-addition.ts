// The package's main entry loads its parts in a way that a bundler cannot follow.
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";
import {
  type Addition,
  isCurrentEntry,
  lineEndOf,
  nameTaken,
  refuseIfEdited,
  unreadable,
} from "./addition";
import { namesLauncher } from "./launcher";

export interface JsonEntry {
  /** The keys that lead to the object or array that holds it. */
  readonly within: readonly string[];
  /** Null for a group of hooks, which is an item of an array. */
  readonly key: string | null;
  readonly value: object;
}

const EMPTY = "{}\n";

/** Entries in a JSON file that may have comments. The library's own edits reformat their neighbours. */
export function jsonAddition(
  path: string,
  entries: readonly JsonEntry[],
  newFile = EMPTY,
): Addition {
  const addTo = (text: string | null): string =>
    entries.reduce((soFar, entry) => insert(path, soFar, entry), text?.trim() ? text : newFile);
  const valueIn = (text: string, entry: JsonEntry): unknown => {
    const node = ownNode(path, text, entry);
    return node && getNodeValue(node);
  };
  return {
    path,
    shown: addTo(null),
    isCurrentIn: (text) =>
      entries.every((entry) => isCurrentEntry(valueIn(text, entry), entry.value)),
    addTo,
    removeFrom: (text) => entries.reduce((soFar, entry) => remove(path, soFar, entry), text),
  };
}

function parse(path: string, text: string): Node {
  const errors: ParseError[] = [];
  const source = text.trim() ? text.replace(/^\uFEFF/, " ") : EMPTY;
  const root = parseTree(source, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split("\n").length;
    throw unreadable(
      path,
      `is not valid JSON: ${printParseErrorCode(first.error)} on line ${line}`,
    );
  }
  if (root?.type !== "object") throw unreadable(path, "does not hold a JSON object");
  return root;
}

function ownNode(path: string, text: string, { within, key }: JsonEntry): Node | undefined {
  const holder = findNodeAtLocation(parse(path, text), [...within]);
  if (key === null) return holder?.children?.find((group) => ownHook(text, group));
  const node = holder && findNodeAtLocation(holder, [key]);
  return node && namesLauncher(sourceOf(text, node)) ? node : undefined;
}

function ownHook(text: string, group: Node): Node | undefined {
  return findNodeAtLocation(group, ["hooks"])?.children?.find((hook) => {
    const source = sourceOf(text, hook);
    return namesLauncher(source) && source.includes(" hook --agent-id ");
  });
}

function sourceOf(text: string, { offset, length }: Node): string {
  return text.slice(offset, offset + length);
}

function remove(path: string, text: string, entry: JsonEntry): string {
  const node = ownNode(path, text, entry);
  if (!node) return text;
  if (entry.key === null) {
    // The user may have put hooks of their own in our group.
    const hook = ownHook(text, node);
    return cut(text, hook && hook.parent?.children?.length !== 1 ? hook : node);
  }
  refuseIfEdited(path, getNodeValue(node), entry.value);
  return cut(text, node.parent ?? node);
}

function insert(path: string, text: string, { within, key, value }: JsonEntry): string {
  const holder = findNodeAtLocation(parse(path, text), [...within]);
  if (!holder) {
    const wrapped = key === null ? [value] : { [key]: value };
    return insert(path, text, {
      within: within.slice(0, -1),
      key: within.at(-1) ?? "",
      value: wrapped,
    });
  }
  const type = key === null ? "array" : "object";
  if (holder.type !== type) throw unreadable(path, `has no ${type} at "${within.join(".")}"`);
  if (key !== null && findNodeAtLocation(holder, [key])) {
    throw nameTaken(path, `already has a "${key}" entry of its own`);
  }
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = lineEndOf(text) + unit.repeat(within.length);
  const member = `${key === null ? "" : `"${key}": `}${JSON.stringify(value, null, unit)}`;
  const after = holder.children?.length ? "," : holder.length === 2 ? outer : "";
  const start = holder.offset + 1;
  const inserted = `\n${member}`.replaceAll("\n", outer + unit) + after;
  return text.slice(0, start) + inserted + text.slice(start);
}

/** Takes out a member and one comma, and leaves the comments around it. */
function cut(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const end = member.offset + member.length;
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous));
  const before = text.slice(0, member.offset);
  const after = text.slice(end);
  const without = (part: string, index: number): string =>
    index >= 0 && index < part.length ? part.slice(0, index) + part.slice(index + 1) : part;
  const rest = without(after, (comma ?? -1) - end);
  const head = without(before, comma ?? -1);
  // Unless a line ends here, the line break before may be what ends a comment.
  return (/^\r?\n/.test(rest) ? head.replace(/\r?\n[ \t]*$/, "") : head) + rest;
}

function commaAfter(text: string, { offset, length }: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
