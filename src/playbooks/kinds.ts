import { createReadStream, existsSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { buffer } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod/mini";
import { fetchIssue, ISSUE_REFERENCE } from "../github/issue";
import { parseDuration } from "../kernel/duration";
import { CHECKOUT } from "../kernel/model";
import * as field from "../kernel/operations/fields";
import { invalid } from "../kernel/operations/operation";
import { numberIn } from "../kernel/rules/monitors";
import { matcherOf } from "../kernel/rules/protection";
import { byteLength, clip, clipStart, oneLine } from "../kernel/text";
import { childEnvironment } from "../machine/environment";
import type { LocalHost } from "../runner/local-host";
import { maskSecrets } from "../secrets/mask";
import { filesRunBy } from "./command-files";
import type { Kind } from "./playbook";
import type { Value } from "./template";

/** How one kind of answer is checked, and what it gives to templates. */
interface KindRule {
  /** Judges the typed text alone, so an input box can use it too. */
  readonly field: z.ZodMiniType<string>;
  /** What follows the dot in placeholders such as "issue.title". */
  readonly parts?: readonly string[];
  expand?(answer: string, host: LocalHost): Promise<Expansion> | Expansion;
}

/** `value` stands in for the answer itself. The other keys are the parts. */
type Expansion = Readonly<Record<string, Value>>;

const MAX_FILES = 20_000;
/** Leaves room for a template's own words within one piece of evidence. */
const MAX_EXCERPT_BYTES = 3000;
const READ_BYTES = 2 ** 20;

const globs = field.text.check(
  z.refine(
    (value) =>
      globsIn(value).length > 0 &&
      globsIn(value).every((glob) => field.glob.safeParse(glob).success),
    'must be paths or globs inside the project, with forward slashes and commas, such as "bench.js, data/**"',
  ),
);

export const KIND_RULES: Readonly<Record<Kind, KindRule>> = {
  text: { field: field.text },
  command: {
    field: field.command,
    parts: ["files"],
    expand: (command, { store }) => ({ files: filesRunBy(store.root, command) }),
  },
  number: {
    field: field.parsed((value) => {
      const number = value.includes("\n") ? null : numberIn(value);
      return number !== null && Number.isFinite(number) ? String(number) : null;
    }, "must be a plain number, such as 2.5"),
  },
  duration: {
    field: field.text.check(
      z.refine(
        (value) => parseDuration(value) !== null,
        "must be a length of time such as 90s, 5m or 48h",
      ),
    ),
  },
  file: { field: field.file },
  globs: { field: globs, expand: (answer) => ({ value: globsIn(answer) }) },
  files: { field: globs, parts: ["glob", "count"], expand: trackedFiles },
  attachment: {
    field: z.string().check(z.trim(), z.minLength(1, "must not be empty")),
    expand: async (answer, { store }) => ({ value: await attachmentOf(store.root, answer) }),
  },
  issue: {
    field: field.text.check(z.regex(ISSUE_REFERENCE, "must be an issue's number or URL")),
    parts: ["number", "title", "body"],
    async expand(answer, { store }) {
      const { url, number, title, body } = await fetchIssue(
        { cwd: store.root, env: await childEnvironment() },
        answer,
      );
      return {
        value: url,
        number: String(number),
        title: oneLine(title, 300),
        body: excerptOf(body),
      };
    },
  },
};

/** Splits at commas, except those within a glob's braces. */
function globsIn(answer: string): string[] {
  return answer.split(/,(?![^{]*\})/).flatMap((glob) => glob.trim() || []);
}

async function trackedFiles(glob: string, { trees, store }: LocalHost): Promise<Expansion> {
  const repository = await trees.open(CHECKOUT);
  const tracked = await repository.list(["ls-files", "-z", "--", repository.prefix || "."]);
  const files = [...new Set(tracked)]
    .map((path) => repository.fromWorkspace(path))
    .filter(matcherOf(globsIn(glob)))
    .filter((path) => statSync(resolve(store.root, path), { throwIfNoEntry: false })?.isFile());
  if (files.length === 0)
    throw invalid(
      `No file that git tracks matches "${oneLine(glob, 80)}". A glob starts at the project's root, and ** spans folders.`,
    );
  if (files.length > MAX_FILES)
    throw invalid(
      `${files.length} files match "${oneLine(glob, 80)}", and one goal takes at most ${MAX_FILES}.`,
    );
  return { value: files, glob, count: String(files.length) };
}

/** Pasted text as it is, a text file's content, or the name of a binary file such as a core dump. */
async function attachmentOf(root: string, answer: string): Promise<string> {
  const path = [resolve(answer), resolve(root, answer)].find((each) => existsSync(each));
  if (path === undefined) {
    if (/\s/.test(answer)) return excerptOf(answer);
    throw invalid(`There is no file "${oneLine(answer, 120)}".`);
  }
  const stats = statSync(path);
  if (!stats.isFile()) throw invalid(`"${oneLine(answer, 120)}" is not a file.`);
  const inner = relative(root, path);
  const name = inner.startsWith("..") || isAbsolute(inner) ? path : inner.replaceAll(sep, "/");
  // A long log has the crash at its end.
  const end = await buffer(createReadStream(path, { start: Math.max(0, stats.size - READ_BYTES) }));
  if (end.includes(0)) return `the binary file ${name}`;
  return `the file ${name}\n${excerptOf(new TextDecoder().decode(end))}`;
}

/** Keeps both ends, since languages differ in which end of a stack trace is the innermost. */
function excerptOf(whole: string): string {
  const text = maskSecrets(stripVTControlCharacters(whole)).replaceAll("\r\n", "\n").trim();
  if (byteLength(text) <= MAX_EXCERPT_BYTES) return text;
  const half = MAX_EXCERPT_BYTES / 2;
  return `${clip(text.slice(0, half), half)}\n(Cut short here.)\n${clipStart(text.slice(-half), half)}`;
}
