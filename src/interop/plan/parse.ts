// The entry of dist/plan-parser.js. Nothing else may import it, or every start pays for the parser.

import type { Heading, List, ListItem, Nodes, Paragraph, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { listIn } from "../metadata";
import { exactText, type Item, type Remark, readItem, todoOf } from "./item";
import type { Plan, PlanTodo } from "./plan";
import { type SectionKind, sectionNamed } from "./sections";

const FRONT_MATTER =
  /^\s*(---|\+\+\+)[ \t]*\n(?=(?:\s*#.*\n)*\s*[\w-]+\s*[:=])[\s\S]*?\n(\1|\.\.\.)[ \t]*(?=\n|$)/;
const LIST_ITEM = /^\s*([-*+]|\d+[.)])\s/;
const ALMOST_AN_ITEM = /^\s*([-*+]\[|-\p{L}|[•·◦▪☐☑–—]|\d+(、|[.)）]\p{L})|\[[ xX]?\]\s)/u;

const NUMBERED_STEP = /^\P{L}*(\d|(step|task|phase|todo)\b|第|步[骤驟]|任[务務])/iu;
const WORK: readonly SectionKind[] = ["todos", "done", "aims"];

export function parsePlan(markdown: string): Plan {
  // Word processors and Chinese keyboards leave wide and no-break spaces where Markdown needs plain ones.
  const text = markdown.replace(/\r\n?/g, "\n").replace(/[\u00a0\u202f\u3000]/g, " ");
  const [frontMatter = ""] = FRONT_MATTER.exec(text) ?? [];
  const body = frontMatter.replace(/[^\n]/g, "") + text.slice(frontMatter.length);
  const { plan } = new PlanReader(withoutListIndents(body));
  const declared = /^title\s*[:=]\s*(["']?)(.+?)\1\s*$/m.exec(frontMatter);
  plan.title ??= declared?.[2] ? { line: 1, text: declared[2] } : null;
  plan.remarks.sort((a, b) => a.line - b.line);
  return plan;
}

/** To Markdown, a list that is indented as a whole is code. Nobody who writes a plan means that. */
function withoutListIndents(text: string): string {
  if (!/^(\t| {4})/m.test(text)) return text;
  const lines = text.split("\n");
  for (const node of fromMarkdown(text).children) {
    const [first, last] = [lineOf(node) - 1, node.position?.end.line ?? 0];
    const block = lines.slice(first, last);
    const start = block.findIndex((line) => LIST_ITEM.test(line));
    const isIndentedList = node.type === "paragraph" || (node.type === "code" && start === 0);
    if (!isIndentedList || start === -1) continue;
    const [indent = ""] = /^\s*/.exec(block[start] ?? "") ?? [];
    for (let index = first + start; index < last; index += 1) {
      const line = lines[index] ?? "";
      if (line.startsWith(indent)) lines[index] = line.slice(indent.length);
    }
  }
  return lines.join("\n");
}

function lineOf(node: Nodes): number {
  return node.position?.start.line ?? 1;
}

function hasList({ depth }: Heading, below: readonly RootContent[]): boolean {
  const next = below.find(
    (node) => node.type === "list" || (node.type === "heading" && node.depth <= depth),
  );
  return next?.type === "list";
}

class PlanReader {
  readonly plan: Plan = {
    ...{ title: null, scope: [], protect: [] },
    ...{ todos: [], criteria: [], constraints: [], notes: [], remarks: [] },
  };
  /** The headings above the place being read, outermost first. */
  private path: { readonly depth: number; readonly kind: SectionKind }[] = [];

  constructor(private readonly text: string) {
    const nodes = fromMarkdown(text).children;
    const title = this.titleAmong(nodes);
    const start = title ? nodes.indexOf(title) : -1;
    for (const [index, node] of nodes.entries()) {
      if (index > start) this.block(node, nodes, index);
      else if (node === title) this.title(node, nodes[index + 1]);
      else if (node.type === "list")
        this.remark(lineOf(node), "This list is above the title, so it is left out.");
      else this.leaveOut(node);
    }
  }

  private readonly remark: Remark = (line, text) => {
    this.plan.remarks.push({ line, text });
  };

  private get kind(): SectionKind {
    return this.path.at(-1)?.kind ?? "todos";
  }

  private source(nodes: readonly Nodes[]): string {
    return this.text.slice(
      nodes[0]?.position?.start.offset ?? 0,
      nodes.at(-1)?.position?.end.offset ?? 0,
    );
  }

  /** The first of the largest headings, unless that names a section or comes after the work. */
  private titleAmong(nodes: readonly RootContent[]): Heading | undefined {
    const headings = nodes.filter((node) => node.type === "heading");
    const top = Math.min(...headings.map(({ depth }) => depth));
    const [first, ...peers] = headings.filter(({ depth }) => depth === top);
    if (!first) return undefined;
    const isUnnamed = (heading: Heading): boolean => !sectionNamed(this.source(heading.children));
    if (top === 1 && (isUnnamed(first) || peers.length === 0)) return first;
    return first === headings[0] && isUnnamed(first) && !peers.some(isUnnamed) ? first : undefined;
  }

  private title(heading: Heading, next: RootContent | undefined): void {
    const comment = next?.type === "html" && next.value.startsWith("<!--") ? next.value : "";
    const item = readItem(lineOf(heading), `${this.source(heading.children)} ${comment}`);
    const words = item.box === null ? item.words : this.source(heading.children);
    this.plan.title = { line: item.line, text: exactText(item, words) };
    this.plan.scope = listIn(item.metadata.scope);
    this.plan.protect = listIn(item.metadata.protect);
  }

  private block(node: RootContent, nodes: readonly RootContent[], index: number): void {
    if (node.type === "heading") {
      const kind = sectionNamed(this.source(node.children));
      if (!kind && node.depth === 1)
        this.remark(lineOf(node), "This second title is read as a section of the same goal.");
      else if (!kind && /accept|criteri|[验驗]收/i.test(this.source(node.children)))
        this.remark(lineOf(node), 'If this section holds the criteria, name it "Acceptance".');
      else if (
        !kind &&
        NUMBERED_STEP.test(this.source(node.children)) &&
        !hasList(node, nodes.slice(index + 1))
      )
        this.remark(
          lineOf(node),
          'A heading is no todo, so this step is left out. Start it with "- " instead.',
        );
      else if (kind === "aims")
        this.remark(
          lineOf(node),
          'These are read as todos. If they are criteria, name the section "Acceptance".',
        );
      this.enter(node.depth, kind);
    } else if (node.type === "list") this.list(node, null);
    else if (node.type === "paragraph") this.paragraph(node);
    else this.leaveOut(node);
  }

  private enter(depth: number, kind: SectionKind | undefined): void {
    this.path = this.path.filter((outer) => outer.depth < depth);
    this.path.push({ depth, kind: kind ?? this.kind });
  }

  private paragraph(node: Paragraph): void {
    const source = this.source([node]);
    // A line such as "**Acceptance:**" serves as a heading, below every real one.
    const isLabel = /^(\*\*.*\*\*|.*[:：])$/.test(source);
    if (isLabel) this.enter(7, sectionNamed(source));
    else if (WORK.includes(this.kind) || this.kind === "aside") this.leaveOut(node);
    else this.statement(readItem(lineOf(node), source));
  }

  private leaveOut(node: RootContent): void {
    const source = this.source([node]);
    if (
      node.type === "thematicBreak" ||
      node.type === "definition" ||
      /^\s*<!--[\s\S]*-->\s*$/.test(source)
    )
      return;
    const line = lineOf(node);
    if (node.type !== "code") {
      if (!this.flagAlmostItems(node))
        this.remark(
          line,
          `This ${node.type === "blockquote" ? "quotation" : "text"} is no list item, so it is left out.`,
        );
    } else if (/^(```|~~~)/.test(source) && !/\n\s*(```|~~~)[`~]*\s*$/.test(source)) {
      this.remark(line, "This code fence is never closed, so everything below it is left out.");
    } else if (this.kind === "acceptance") {
      this.remark(
        line,
        "This code is left out. For a command that must pass, write a list item in backticks.",
      );
    } else {
      this.remark(line, "This code is left out.");
    }
  }

  private flagAlmostItems(node: RootContent, from = 0): boolean {
    const lines = this.source([node]).split("\n");
    const suspects = [...lines.keys()]
      .slice(from)
      .filter(
        (index) => ALMOST_AN_ITEM.test(lines[index] ?? "") || LIST_ITEM.test(lines[index] ?? ""),
      );
    for (const index of suspects) {
      this.remark(
        lineOf(node) + index,
        'Markdown reads no list item here. If it is a todo, start it with "- " and indent it like the others.',
      );
    }
    return suspects.length > 0;
  }

  private list(list: List, parent: { todo: PlanTodo; box: string | null } | null): void {
    for (const node of list.children) {
      const item = this.itemOf(node);
      const label =
        item.box === null &&
        node.children.some(({ type }) => type === "list") &&
        /[:：]\**$/.test(item.words)
          ? sectionNamed(item.words)
          : undefined;
      const outer = this.path;
      if (label && !parent) this.path = [...outer, { depth: 8, kind: label }];
      const todo = label && !parent ? null : this.take(item, parent);
      for (const child of node.children) {
        if (child.type === "list") this.list(child, todo ? { todo, box: item.box } : parent);
        else if (child.type !== "paragraph") this.leaveOut(child);
      }
      this.path = outer;
    }
  }

  private itemOf(node: ListItem): Item {
    const own = node.children.filter(({ type }) => type === "paragraph" || type === "html");
    for (const child of own) this.flagAlmostItems(child, 1);
    return readItem(lineOf(node), own.map((child) => this.source([child])).join(" "));
  }

  /** The todo that an item became, if it became one. */
  private take(item: Item, parent: { todo: PlanTodo; box: string | null } | null): PlanTodo | null {
    const isWork =
      WORK.includes(this.kind) ||
      (item.box !== null && (this.kind === "aside" || this.kind === "notes"));
    const box = item.box ?? (this.kind === "done" ? "x" : null);
    const todo = isWork
      ? todoOf({ ...item, box }, parent?.todo.priority ?? null, this.remark)
      : null;
    if ((todo?.text ?? item.words) === "") {
      this.remark(item.line, "This item has no text, so it is left out.");
      return null;
    }
    if (!todo) {
      this.statement(item);
      return null;
    }
    if (parent && parent.box !== null && item.box === null) {
      this.remark(
        item.line,
        `This bullet is read as a todo. If it only describes line ${parent.todo.line}, remove the bullet.`,
      );
    } else if (parent?.todo.status === "done" && todo.status === "open") {
      this.remark(
        item.line,
        `This todo stays open, though line ${parent.todo.line} above it is ticked.`,
      );
    }
    if (todo.status !== "cancelled") parent?.todo.after.push(todo.key);
    this.plan.todos.push(todo);
    return todo;
  }

  private statement(item: Item): void {
    const { plan, kind } = this;
    const { line } = item;
    const text = exactText(item, item.words);
    const [, , code] = /^(`+) ?((?:(?!\1).)+?) ?\1$/.exec(item.words) ?? [];
    if (kind === "acceptance") {
      const command =
        code && item.metadata.text?.replace(/\s+/g, " ") === code ? item.metadata.text : code;
      plan.criteria.push({ line, text: command ?? text, isCommand: code !== undefined });
    } else if (kind === "constraints") plan.constraints.push({ line, text });
    else if (kind === "excluded") plan.constraints.push({ line, text: `Out of scope: ${text}` });
    else if (kind === "notes") plan.notes.push({ line, text });
    else
      this.remark(
        line,
        "This section holds no work, so the item is left out. A checkbox would make it a todo.",
      );
  }
}
