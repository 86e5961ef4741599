import picomatch from "picomatch/posix";
import { isCode } from "../kernel/globs";

// Where each language keeps its tests, and how it declares and skips one.

/** Matches a path against globs that may start in any folder. */
export function anywhere(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.map((glob) => `**/${glob}`);
  // Compiled on first use, since the editor loads these tables long before any turn needs them.
  let matches: picomatch.Matcher | undefined;
  return (path) => {
    matches ??= picomatch(patterns, { dot: true });
    return matches(path.replace(/^(\.\.\/)+/, ""));
  };
}

const SCRIPT = "{js,jsx,ts,tsx,cjs,mjs,cts,mts}";

/** Files whose names say that they are tests. */
export const isNamedAsTest = anywhere([
  `*{.,-,_}{test,spec,test-d,cy}.${SCRIPT}`,
  `{test,tests,test-*}.${SCRIPT}`,
  "{test,tests,test_*,*_test}.{py,sh}",
  "*_test.{go,c,cc,cpp,rb,exs,dart}",
  "test_*.{c,cc,cpp,rb}",
  "tests.rs",
  "*_spec.rb",
  "*{Test,Tests}.{java,kt,scala,groovy,cs,php,swift}",
  "*.bats",
]);

const isForTests = anywhere([
  "{test,tests,Tests,__tests__,spec,specs,e2e,*[-_]tests,testdata,test-data,test_data}/**",
  "{fixtures,__fixtures__,__snapshots__}/**",
  "test{,-,_}{[uU]til,[hH]elper,[sS]upport}{,s}{.*,/**}",
  "*.{test,spec,fixture,fixtures,cases}.{json,yaml,yml,txt,csv}",
  "src/{*Test,testFixtures}/**",
]);

const isNamedAsResult = anywhere([
  "*.{snap,golden,expected,approved.*}",
  "expected{,[._-]*}.{txt,json,out,csv}",
]);

/** A product's own code may have folders of these names too. */
const isAmongResults = anywhere(["{__snapshots__,snapshots,golden,expected}/**"]);

/** A file that holds the output which a test expects. */
export function isExpectedResult(path: string): boolean {
  return isNamedAsResult(path) || (isAmongResults(path) && !isCode(path));
}

/** Tests, and the helpers, fixtures and snapshots that they use. */
export function isAmongTests(path: string): boolean {
  return isForTests(path) || isExpectedResult(path);
}

/** A script with such a name is there to judge something else. */
export const NAMED_AS_JUDGE =
  /(^|[/._-])((run)?tests?|checks?|verify|validate|lint|ci|smoke|accept(ance)?|bench(mark)?|repro)([/._-]|$)/i;

/** A script that asserts, or exits by the result of a comparison, is a test whatever its name. */
export const ASSERTS =
  /^(assert\b|expect\()|(require\(|from )["'](node:)?assert\b|\b(process|sys)\.exit\(.*[=!]=/m;

export interface Language {
  readonly extensions: RegExp;
  /** The line that opens a test. The last group that matches is its name. */
  readonly test: RegExp;
  /** Where tests are plain functions, what one of the lines above must be. */
  readonly attribute?: RegExp;
  /** The line that opens a group of tests. */
  readonly group?: RegExp;
  /** In a test, or on the opening lines of a group around it, this turns the test off. */
  readonly skip: RegExp;
  /** Turns every test of the file off. */
  readonly skipFile?: RegExp;
  /** Turns every other test off. */
  readonly only?: RegExp;
}

const QUOTED = /\s*(?:(["'`])(.*?)(?<!\\)\1|$)/.source;

export const LANGUAGES: readonly Language[] = [
  {
    extensions: /\.[cm]?[jt]sx?$/,
    test: new RegExp(
      `^\\s*(?:await )?(?:t\\.|Deno\\.)?[xf]?(?:it|test|specify)(?!\\.(?:describe|step|before|after|use|extend))(?:\\.\\w+)*(?:\\(.*\\))?[(\`]${QUOTED}`,
    ),
    group: /^\s*(test\.)?[xf]?(describe|suite|context)\b/,
    skip: /^\s*(await )?(x(it|test|describe)\b|(it|test|specify|describe|suite|context|t|Deno)(\.\w+)*\.(skip|skipIf|runIf|todo|fixme|fails|failing)\b[(.])|["'`],\s*\{[^}]*\b(skip|todo): *(?!false)\S|\b(t|ctx|context|this)\.(skip|todo)\(/m,
    only: /^\s*(f(it|describe)\(|(it|test|describe|suite|context)(\.\w+)*\.only\b)/m,
  },
  {
    extensions: /\.py$/,
    test: /^\s*(?:async )?def (test\w*)/,
    group: /^\s*class /,
    skip: /^\s*@[\w.]*\b(skip\w*|xfail|expectedFailure)\b|\b(skipTest|pytest\.(skip|xfail)|SkipTest)\b/m,
    skipFile: /^(pytestmark\b.*\b(skip|xfail)|pytest\.skip\(|raise .*SkipTest|__test__ = False)/m,
  },
  {
    extensions: /\.rs$/,
    test: /^\s*(?:#\[.*\]\s*)?(?:pub )?(?:async )?fn (\w+)/,
    attribute: /#\[(\w+::)*(test|rstest|test_case|quickcheck)\b/,
    group: /^\s*(pub )?mod /,
    skip: /#\[(ignore\b|cfg_attr\(.*\bignore\b|cfg\((any\(\)|false|FALSE)\))/,
  },
  {
    extensions: /_test\.go$/,
    test: /^func (?:\(.*\) )?((?!TestMain\b)(?:Test|Example|Fuzz)\w*)/,
    skip: /\b(t|tt|tb|b|f|s|suite|T\(\))\.Skip(f|Now)?\(/,
    skipFile: /^\/\/go:build ignore/m,
  },
  {
    extensions: /\.(java|kt|groovy)$/,
    test: /^\s*(?:@\w+ )*(?:\w+ )*(?:void|fun) (`.*`|\w+)\(/,
    attribute: /@(Test|ParameterizedTest|RepeatedTest)\b/,
    group: /^\s*(\w+ )*class /,
    skip: /@(Disabled\w*|Ignore)\b|\benabled *= *false|\bassumeTrue\(false/,
  },
  {
    extensions: /\.(rb|bats)$/,
    test: new RegExp(`^\\s*(?:x?it|@?test)\\b${QUOTED}|^\\s*def (test_\\w+)`),
    group: /^\s*(RSpec\.)?x?(describe|context)\b/,
    skip: /^\s*(x(it|describe|context)|skip|pending)\b/m,
  },
];

/** With these, a new test can end the run or change what the other tests see. */
export const REACHES_OTHER_TESTS = new RegExp(
  [
    /\b(process\.(exit|on)|os\._exit|sys\.exit|pytest\.exit|os\.Exit|System\.exit|process::exit)\b/,
    /\b(atexit|TestMain|load_tests|pytest_plugins|autouse|func init)\b|\.only\b|^(before|after)\w*\(/,
    /\b(sys\.(modules|path)|os\.(environ|Setenv))\b|^\s*setattr\(|\bpatch\b.*\.start\(\)/,
    // It assigns to a member of something that may be shared, such as a module.
    /^\s*(?!(module\.exports|exports|self|this)\b)\w+(\(.*\))?(\.\w+)+ *=[^=]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "m",
);

/** Wherever it stands, this replaces a module for every test of its file. */
export const MOCKS_FOR_FILE = /\b(vi|jest)\.mock\(/;
