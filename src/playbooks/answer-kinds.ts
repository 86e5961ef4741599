import { createReadStream, existsSync, lstatSync, readdirSync, statSync } from "node:fs";
import { isAbsolute, posix, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod/mini";
import { fetchIssue, ISSUE_REFERENCE } from "../github/issue";
import type { LocalHost } from "../host/local-host";
import { parseDuration } from "../kernel/duration";
import { fixedStartOf, literalGlob } from "../kernel/globs";
import { CHECKOUT } from "../kernel/model";
import { parseNumber } from "../kernel/number";
import * as field from "../kernel/operations/fields";
import { invalid, validate } from "../kernel/operations/operation";
import type { Refusal } from "../kernel/refusal";
import { matcherOf } from "../kernel/rules/protection";
import { maskSecrets } from "../kernel/secrets";
import { clipMiddle, oneLine } from "../kernel/text";
import { childEnvironment } from "../machine/environment";
import { pathWithin } from "../machine/paths";
import { knownSecrets } from "../machine/secrets";
import { filesRunBy, inputsOf } from "./command-files";
import type { Kind } from "./playbook";
import type { Value } from "./template";

/** How one kind of answer is checked, and what it gives to templates. */
interface KindRule {
  /** Validates the typed text alone, so an input box can use it too. */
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

/** A unit after a number is accepted and dropped, since commands print their numbers without one. */
const UNIT = /(?<=\d)\s*([mnuµ]?s|[kmg]i?b|bytes)$/i;

/** Text that looks like a file's name, and not like a line of a stack trace. */
const FILE_NAME = /^([a-z]:)?[^\n:()]*\.\w{1,5}$/i;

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
    parts: ["files", "inputs"],
    expand: (command, { store }) => ({
      files: filesRunBy(store.root, command).map(literalGlob),
      inputs: inputsOf(store.root, command).map(literalGlob),
    }),
  },
  number: {
    field: field.parsed((value) => {
      const number = parseNumber(value.replace(UNIT, ""));
      return number === null ? null : String(number);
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
  file: {
    field: field.text,
    expand: (answer, { store }) => ({
      value: validate(z.object({ path: field.file }), {
        path: (isAbsolute(answer) && pathWithin(store.root, answer)) || answer,
      }).path,
    }),
  },
  globs: { field: globs, expand: existingGlobs },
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
        body: excerptOf(store.root, body),
      };
    },
  },
};

/** Splits at commas, wide ones too, except those within a glob's braces. */
function globsIn(answer: string): string[] {
  return answer.split(/[,，、](?![^{]*\})/).flatMap((glob) => glob.trim() || []);
}

/** Refuses a glob that matches no file, since a misspelt one would protect nothing. */
function existingGlobs(answer: string, { store: { root } }: LocalHost): Expansion {
  const value = globsIn(answer);
  const stray = value.find(
    (glob) =>
      !existsSync(resolve(root, glob)) && !hasMatch(root, fixedStartOf(glob), matcherOf([glob])),
  );
  if (stray !== undefined) throw noMatch("No file", stray);
  return { value };
}

/** Walks the folders instead of asking git, because ignored files count too. */
function hasMatch(root: string, path: string, matches: (path: string) => boolean): boolean {
  const stats = lstatSync(resolve(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats !== undefined && matches(path);
  return readdirSync(resolve(root, path)).some(
    (name) => name !== ".git" && hasMatch(root, posix.join(path, name), matches),
  );
}

function noMatch(subject: string, glob: string): Refusal {
  return invalid(
    `${subject} matches "${oneLine(glob, 80)}". A glob starts at the project's root, ** spans folders, and commas part several.`,
  );
}

async function trackedFiles(glob: string, { trees, store }: LocalHost): Promise<Expansion> {
  const repository = await trees.open(CHECKOUT);
  const tracked = await repository.list(["ls-files", "-z", "--", repository.prefix || "."]);
  const files = [...new Set(tracked)]
    .map((path) => repository.fromWorkspace(path))
    .filter(matcherOf(globsIn(glob)))
    .filter((path) => statSync(resolve(store.root, path), { throwIfNoEntry: false })?.isFile());
  const stray = globsIn(glob).find((each) => !files.some(matcherOf([each])));
  if (stray !== undefined) throw noMatch("No file that git tracks", stray);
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
    if (/\s/.test(answer) && !FILE_NAME.test(answer)) return excerptOf(root, answer);
    throw invalid(`There is no file "${oneLine(answer, 120)}".`);
  }
  const stats = statSync(path);
  if (!stats.isFile()) throw invalid(`"${oneLine(answer, 120)}" is not a file.`);
  const name = pathWithin(root, path) ?? path;
  // A long log has the crash at its end.
  const end = await buffer(createReadStream(path, { start: Math.max(0, stats.size - READ_BYTES) }));
  if (end.includes(0)) return `the binary file ${name}`;
  return `the file ${name}\n${excerptOf(root, new TextDecoder().decode(end))}`;
}

/** Keeps both ends, since languages differ in which end of a stack trace is the innermost. */
function excerptOf(root: string, whole: string): string {
  const text = maskSecrets(stripVTControlCharacters(whole), knownSecrets(root))
    .replaceAll("\r\n", "\n")
    .trim();
  return clipMiddle(text, MAX_EXCERPT_BYTES);
}
