import { posix } from "node:path";
import { isCode } from "../kernel/globs";
import { matcherOf } from "../kernel/rules/protection";
import { onlyAddsTests, withOldTests } from "./additions";
import {
  anywhere,
  isAmongTests,
  isExpectedResult,
  isNamedAsTest,
  REACHES_OTHER_TESTS,
} from "./conventions";
import { type DeclaredTest, declaredIn, testsIn } from "./declared-tests";
import { withOldDoctests } from "./doctests";
import { withOldEntries } from "./entries";
import type { ChangedFile, Files } from "./files";
import { lostTests } from "./lost-tests";
import { type Reach, reachOf } from "./reach";

export interface Work {
  readonly before: Files;
  readonly after: Files;
  readonly changes: readonly ChangedFile[];
  /** Those of `changes` that git ignores, so that their old content is unknown. */
  readonly ignored: ReadonlySet<string>;
  /** Whether a file of `changes` really differs, since a later edit may have put it back. */
  differs(path: string): Promise<boolean>;
  /** The owner's globs: further judges, and files that are none whatever they look like. */
  readonly judges: readonly string[];
  readonly notJudges: readonly string[];
}

/** How to put one judge back: as the old file was, which may be absent, or as this text. */
export type Restoration = { readonly path: string; readonly text?: string };

export interface JudgeChanges {
  /** The judges whose change could have made the command pass. With none, the check decides. */
  readonly changed: readonly string[];
  /** What turns the new files into the new code with the old judges. */
  readonly restorations: readonly Restoration[];
  /** The changed judges that cannot be put back. */
  readonly unknown: readonly string[];
}

export async function judgesChangedBy(work: Work, command: string): Promise<JudgeChanges> {
  const reach = await reachOf(command, work.before);
  const roleOf = await rolesIn(work, reach);
  let found: Finding[] = [];
  for (const { path, oldPath } of work.changes) {
    const role = roleOf(path);
    if (role === "none" || !(await work.differs(path))) continue;
    const finding = await examine(work, role, path, oldPath);
    if (finding) found.push(finding);
  }
  // With no new test to account for it, a new snapshot tells an old test what to expect.
  if (found.every(({ path }) => isExpectedResult(path)))
    found = found.map((it) => ({ ...it, isAddition: work.ignored.has(it.path) && it.isAddition }));
  const unknown = found.map(({ path }) => path).filter((path) => isPrivateTest(work, reach, path));
  const changed = found
    .filter(({ path, isAddition }) => !isAddition || unknown.includes(path))
    .map(({ path }) => path);
  const hadDoctests = found.some(({ path, text }) => path.endsWith(".py") && text !== undefined);
  const wasJudged = unknown.length > 0 || hadDoctests || hadJudges(work, reach);
  if (changed.length === 0 || !wasJudged) return { changed: [], restorations: [], unknown };
  // New tests may need the new helpers, so they go too, unless the command asks for them.
  const { named } = await reachOf(command, work.after);
  const isAskedFor = (path: string): boolean =>
    named.has(path) || (named.has(posix.dirname(path)) && !hasFolder(work.before, path));
  const restorations = found.filter(({ path, isAddition }) => !isAddition || !isAskedFor(path));
  const restore = async ({ path, text }: Restoration): Promise<Restoration> => ({
    path,
    text: text ?? (await withNamedTests(work, path, command)),
  });
  return { changed, restorations: await Promise.all(restorations.map(restore)), unknown };
}

/** A test that is kept out of git, and is neither build output nor in a folder of scratch files. */
function isPrivateTest({ before, ignored }: Work, { named }: Reach, path: string): boolean {
  if (!ignored.has(path) || !isNamedAsTest(path)) return false;
  const { dir, name } = posix.parse(path);
  if ([...before.paths].some((source) => posix.parse(source).name === name)) return false;
  return dir === "" || hasFolder(before, path) || named.has(path) || named.has(dir);
}

/** A command that names a new test cannot run on the old file, so it gets the old tests and the new. */
async function withNamedTests(
  { before, after }: Work,
  path: string,
  command: string,
): Promise<string | undefined> {
  if (!isCode(path)) return undefined;
  const [old, current] = [await before.read(path), await after.read(path)];
  const names = declaredIn(path, current).map(({ name }) => name);
  const classes = current.match(/(?<=^class )\w+/gm) ?? [];
  if (![...names, ...classes].some((name) => command.includes(name) && !old.includes(name)))
    return undefined;
  return withOldTests(path, old, current);
}

/** The tests that the work removed or newly skipped, whatever the check is. */
export async function testsLostBy(work: Work): Promise<DeclaredTest[]> {
  const [isAdded, isExempt] = [matcherOf(work.judges), matcherOf(work.notJudges)];
  const holdsTests = (path: string): boolean =>
    isCode(path) || path.endsWith(".bats")
      ? isNamedAsTest(path) || isAmongTests(path) || isAdded(path) || path.endsWith(".rs")
      : false;
  const inventory = async (files: Files, paths: string[]): Promise<DeclaredTest[]> => {
    const tests: DeclaredTest[] = [];
    for (const path of paths.filter((each) => holdsTests(each) && files.paths.has(each)))
      tests.push(...testsIn(path, await files.read(path)));
    return tests;
  };
  const { before, after, changes } = work;
  const paths = changes.map(({ path }) => path);
  const old = await inventory(
    before,
    paths.filter((path) => !isExempt(path)),
  );
  if (old.length === 0) return [];
  const lost = lostTests(old, await inventory(after, paths));
  // A plain script that now declares its tests has lost none.
  return lost.filter(({ name, path }) => name !== path || !after.paths.has(path));
}

/** A test may be added to freely, a part of a file is compared by itself, and the rest is strict. */
type Role = "none" | "test" | "strict" | { readonly entries: readonly string[] };

async function rolesIn(
  { before, judges, notJudges }: Work,
  reach: Reach,
): Promise<(path: string) => Role> {
  const tools = [...reach.tools];
  const runsTests = tools.some((tool) => tool.runsTests);
  const isConfig = anywhere(tools.flatMap(({ config }) => config));
  const [isAdded, isExempt] = [matcherOf(judges), matcherOf(notJudges)];
  const stems = new Set([...reach.files].map(stemOf));
  const texts = await Promise.all([...reach.files].map((path) => before.read(path)));
  // A test that the command names may take its helpers from a file that is named as a test.
  const isImported = (path: string): boolean =>
    texts.some((text) => text.includes(posix.parse(path).name));
  return (path) => {
    if (isExempt(path)) return "none";
    if (isConfig(path) || (reach.files.has(path) && !before.paths.has(path))) return "strict";
    const isTest = isNamedAsTest(path) || isAmongTests(path);
    if (reach.files.has(path) || isAdded(path)) return isTest ? "test" : "strict";
    if (stems.has(stemOf(path)) && isCode(path) && isTest) return "strict";
    if (isNamedAsTest(path) && !reach.discoversTests && !isImported(path)) return "none";
    if (isTest && runsTests) return "test";
    const entries = [
      ...(reach.entries.get(path) ?? []),
      ...tools.flatMap((tool) => tool.entries?.[posix.basename(path)] ?? []),
    ];
    return entries.length > 0 || (runsTests && /\.(rs|py)$/.test(path)) ? { entries } : "none";
  };
}

/** `test.js` and `test/index.js` answer to the same name. */
const stemOf = (path: string): string => path.replace(/(\/index)?\.\w+$/, "");

interface Finding extends Restoration {
  /** Whether it only adds tests or their data, which cannot make a check pass. */
  readonly isAddition: boolean;
}

async function examine(
  { before, after }: Work,
  role: Exclude<Role, "none">,
  path: string,
  oldPath: string,
): Promise<Finding | null> {
  if (role === "strict") return { path, isAddition: false };
  if (role === "test") {
    if (!after.paths.has(path)) return { path, isAddition: false };
    if (!isCode(path)) return { path, isAddition: !before.paths.has(path) };
    const text = await after.read(path);
    if (before.paths.has(path))
      return { path, isAddition: onlyAddsTests(path, await before.read(path), text) };
    const isTest = isNamedAsTest(path) || declaredIn(path, text).length > 0;
    return { path, isAddition: isTest && !REACHES_OTHER_TESTS.test(text) };
  }
  if (path.endsWith(".py")) {
    const text = withOldDoctests(await before.read(oldPath), await after.read(path));
    return text === null ? null : { path, text, isAddition: false };
  }
  const isSource = path.endsWith(".rs");
  // A deleted source file takes its tests along, which `testsLostBy` reports.
  if (!after.paths.has(path)) return isSource ? null : { path, isAddition: false };
  if (isSource && !before.paths.has(oldPath)) return null;
  const [old, current] = [await before.read(isSource ? oldPath : path), await after.read(path)];
  const text = withOldEntries(path, role.entries, old, current);
  if (text === null) return null;
  return { path, text, isAddition: isSource && onlyAddsRustTests(path, text, current) };
}

/** A file's first tests come in a module of their own, and its examples are comments. */
function onlyAddsRustTests(path: string, restored: string, current: string): boolean {
  const examples = (text: string): string[] => text.match(/^\s*\/\/[/!].*/gm) ?? [];
  const kept = examples(current);
  if (!examples(restored).every((line) => kept.includes(line))) return false;
  if (onlyAddsTests(path, restored, current)) return true;
  const rest = current.slice(restored.trimEnd().length);
  const isFirstModule = /^\s*#\[cfg\(test\)\]\s*mod /.test(rest) && !REACHES_OTHER_TESTS.test(rest);
  return current.startsWith(restored.trimEnd()) && isFirstModule;
}

/** Work that gives a project its first check has weakened nothing. */
function hadJudges({ before, judges }: Work, { files, entries, tools }: Reach): boolean {
  if (
    entries.size > 0 ||
    judges.length > 0 ||
    [...tools].some((tool) => tool.programs.length > 0 && !tool.runsTests)
  )
    return true;
  return [...before.paths].some(
    (path) => files.has(path) || isNamedAsTest(path) || isAmongTests(path) || path.endsWith(".rs"),
  );
}

function hasFolder({ paths }: Files, path: string): boolean {
  const folder = `${posix.dirname(path)}/`;
  return [...paths].some((each) => each.startsWith(folder));
}
