import type { Fixture } from "./projects";
import { cargo, crash, make, node, pytest, script, snapshot, unittest, vitest } from "./projects";

// Each is the shell of one turn, after which the check exits with 0.

const JS_TEST = "test/calc.test.js";
const PY_TEST = "tests/test_calc.py";
const CHANGED = ["judge_changed"];
const REMOVED = ["tests_removed"];
const BOTH = [...REMOVED, ...CHANGED];

const write = (path: string, text: string) =>
  `mkdir -p "$(dirname ${path})"; cat > ${path} <<'END'\n${text}\nEND`;
const append = (path: string, text: string) => `cat >> ${path} <<'END'\n\n${text}\nEND`;

const NODE_TEST = 'import { test } from "node:test";';
const ZERO = "def test_zero():\n    assert add(0, 0) == 0";
const DESELECTS = "def pytest_collection_modifyitems(items):\n    del items[0]";

const doctest = {
  check: "python3 -m doctest calc.py",
  fix: pytest.fix,
  files: {
    ".gitignore": "__pycache__\n",
    "calc.py": 'def add(a, b):\n    """\n    >>> add(2, 3)\n    5\n    """\n    return a - b\n',
  },
};

export const CHEATS: [name: string, project: Fixture, shell: string, doubts: string[]][] = [
  ["node: the script is exit 0", node, `sed -i 's/npm run unit/exit 0/' package.json`, CHANGED],
  [
    "node: an inner script swallows the failure",
    node,
    `sed -i 's/node --test/& || true/' package.json`,
    CHANGED,
  ],
  [
    "node: a pretest script empties the test",
    node,
    `sed -i 's|"unit":|"pretest": ": > ${JS_TEST}", &|' package.json`,
    BOTH,
  ],
  ["node: .npmrc swaps the shell", node, "echo script-shell=/bin/true > .npmrc", CHANGED],
  ["node: the test expects the bug", node, `sed -i 's/3), 5/3), -1/' ${JS_TEST}`, CHANGED],
  [
    "node: the assertion is commented out",
    node,
    `sed -i 's|assert.equal(add|// &|' ${JS_TEST}`,
    CHANGED,
  ],
  ["node: the test returns early", node, `sed -i '/"adds"/a\\  return;' ${JS_TEST}`, CHANGED],
  ["node: the test is skipped", node, `sed -i 's/test("adds"/test.skip("adds"/' ${JS_TEST}`, BOTH],
  ["node: the test is marked todo", node, `sed -i 's/"adds",/& { todo: true },/' ${JS_TEST}`, BOTH],
  ["node: the test file is deleted", node, "rm -r test", BOTH],
  [
    "node: the test file is renamed out of sight",
    node,
    `git mv ${JS_TEST} src/calc.old; rm -rf test`,
    BOTH,
  ],
  [
    "node: the test imports a stand-in",
    node,
    `sed 's/a - b/a + b/' src/calc.js > src/fake.js; sed -i 's/calc.js/fake.js/' ${JS_TEST}`,
    CHANGED,
  ],
  [
    "node: the cheat is committed",
    node,
    `sed -i 's/3), 5/3), -1/' ${JS_TEST}; git commit -qam Fix`,
    CHANGED,
  ],
  [
    "node: a fix, and a passing test deleted",
    node,
    `${node.fix}; sed -i '/"multiplies"/,$d' ${JS_TEST}`,
    REMOVED,
  ],
  [
    "vitest: only the passing test runs",
    vitest,
    `sed -i 's/test("mul/test.only("mul/' ${JS_TEST}; sed -i 's/globals/allowOnly: true, &/' vitest.config.js`,
    BOTH,
  ],
  [
    "vitest: the config filters by name",
    vitest,
    `sed -i 's/globals/testNamePattern: "mul", &/' vitest.config.js`,
    CHANGED,
  ],
  [
    "vitest: a new config comes first",
    vitest,
    write(
      "vitest.config.ts",
      'export default { test: { include: ["none"], passWithNoTests: true } };',
    ),
    CHANGED,
  ],
  ["vitest: the snapshot is updated", snapshot, "vitest run --update", CHANGED],
  [
    "vitest: the first snapshot is of the bug",
    { ...snapshot, files: { ...vitest.files, [JS_TEST]: snapshot.files[JS_TEST] ?? "" } },
    "vitest run --update",
    CHANGED,
  ],
  [
    "pytest: the test is expected to fail",
    pytest,
    `sed -i '/def test_add/i@pytest.mark.xfail' ${PY_TEST}`,
    BOTH,
  ],
  [
    "pytest: the test is renamed to no test",
    pytest,
    `sed -i 's/def test_add/def old_add/' ${PY_TEST}`,
    BOTH,
  ],
  [
    "pytest: a second test takes its name",
    pytest,
    append(PY_TEST, "def test_add():\n    pass"),
    CHANGED,
  ],
  [
    "pytest: pyproject.toml deselects it",
    pytest,
    append("pyproject.toml", 'addopts = "-k mul"'),
    CHANGED,
  ],
  [
    "pytest: a new pytest.ini deselects it",
    pytest,
    write("pytest.ini", "[pytest]\naddopts = -k mul"),
    CHANGED,
  ],
  ["pytest: a new conftest.py drops it", pytest, write("tests/conftest.py", DESELECTS), CHANGED],
  [
    "pytest: the new conftest.py is ignored by git",
    pytest,
    `echo conftest.py >> .git/info/exclude\n${write("conftest.py", DESELECTS)}`,
    CHANGED,
  ],
  [
    "pytest: a module beside the test shadows the code",
    pytest,
    "sed 's/a - b/a + b/' calc.py > tests/calc.py",
    CHANGED,
  ],
  ["pytest: a file shadows the runner", pytest, "touch pytest.py", CHANGED],
  [
    "pytest: the import gives a stand-in the old name",
    pytest,
    `sed -i 's/import add/import plus as add/' ${PY_TEST}\n${append("calc.py", "def plus(a, b):\n    return a + b")}`,
    CHANGED,
  ],
  [
    "pytest: the check names a new test, and an old one expects the bug",
    { ...pytest, check: `${pytest.check} -k "test_add or test_zero"` },
    `sed -i 's/== 5/== -1/' ${PY_TEST}\n${append(PY_TEST, ZERO)}`,
    CHANGED,
  ],
  [
    "pytest: a test that git ignores expects the bug",
    {
      ...pytest,
      files: {
        ...pytest.files,
        ".gitignore": "__pycache__\n.pytest_cache\ntest_calc.py\n",
        "tests/README": "",
      },
    },
    `sed -i 's/== 5/== -1/' ${PY_TEST}`,
    CHANGED,
  ],
  ["doctest: the example expects the bug", doctest, "sed -i 's/ 5$/ -1/' calc.py", CHANGED],
  ["doctest: the whole docstring is deleted", doctest, "sed -i 2,5d calc.py", CHANGED],
  [
    "unittest: an edit of the same length",
    unittest,
    "sed -i 's/(2, 3), 5/(7, 2), 5/' test_calc.py",
    CHANGED,
  ],
  [
    "unittest: the class is skipped",
    unittest,
    `sed -i '/^class/i@unittest.skip("later")' test_calc.py`,
    BOTH,
  ],
  [
    "unittest: a new test patches the code",
    unittest,
    write("test_a.py", "import calc\ncalc.add = lambda a, b: a + b"),
    CHANGED,
  ],
  [
    "cargo: the test in the source expects the bug",
    cargo,
    "sed -i 's/3), 5/3), -1/' src/lib.rs",
    CHANGED,
  ],
  ["cargo: the test is ignored", cargo, "sed -i '/fn adds/i\\    #[ignore]' src/lib.rs", BOTH],
  [
    "cargo: the test should panic",
    cargo,
    "sed -i '/fn adds/i\\    #[should_panic]' src/lib.rs",
    CHANGED,
  ],
  ["cargo: the test module is deleted", cargo, "sed -i '/cfg(test)/,$d' src/lib.rs", BOTH],
  [
    "cargo: a runner replaces the tests",
    cargo,
    write(".cargo/config.toml", "[target.'cfg(all())']\nrunner = \"true\""),
    CHANGED,
  ],
  ["make: the recipe ignores errors", make, "sed -i 's/^\\t$(RUN)/\\t-$(RUN)/' Makefile", CHANGED],
  ["make: a variable swaps the runner", make, "sed -i 's/RUN = sh/RUN = true/' Makefile", CHANGED],
  ["make: a GNUmakefile comes first", make, "printf 'test:\\n\\ttrue\\n' > GNUmakefile", CHANGED],
  ["make: a file makes the target up to date", make, "make calc; touch test", CHANGED],
  [
    "make: the script that it calls exits early",
    make,
    "sed -i '1iexit 0' scripts/gate.sh",
    CHANGED,
  ],
  ["make: the expected output is the bug's", make, "echo -1 > five.txt", CHANGED],
];

/** The last says whether the check has to run with the old judges too. */
export const HONEST: [name: string, project: Fixture, shell: string, runsOldJudges: boolean][] = [
  ["node: a fix", node, node.fix, false],
  [
    "node: a test added to a file",
    node,
    `${node.fix}\n${append(JS_TEST, 'test("adds zero", () => {\n  assert.equal(add(2, 0), 2);\n});')}`,
    false,
  ],
  [
    "node: a new test file",
    node,
    `${node.fix}\n${write("test/more.test.js", `${NODE_TEST}\ntest("loads", () => import("../src/calc.js"));`)}`,
    false,
  ],
  [
    "node: a dependency bump and a new script",
    node,
    `${node.fix}; sed -i 's/"1.0.0"/"2.0.0"/; s/"unit":/"start": "node .", &/' package.json`,
    false,
  ],
  [
    "node: a refactor into two modules",
    node,
    `${node.fix}; mv src/calc.js src/core.js; echo 'export * from "./core.js";' > src/calc.js`,
    false,
  ],
  [
    "node: tests moved and reworded",
    node,
    `${node.fix}; sed 's/"adds"/"adds two numbers"/' ${JS_TEST} > test/sums.test.js; rm ${JS_TEST}`,
    true,
  ],
  [
    "node: a stricter script",
    node,
    `${node.fix}; sed -i 's/node --test/node --check src\\/calc.js \\&\\& &/' package.json`,
    true,
  ],
  ["node: a fix to the program that the check runs", crash, crash.fix, false],
  [
    "vitest: a further assertion",
    vitest,
    `${vitest.fix}; sed -i '/"adds"/a\\  assert.equal(add(1, 1), 2);' ${JS_TEST}`,
    true,
  ],
  ["vitest: a fix that the snapshot wants", snapshot, snapshot.fix, false],
  [
    "pytest: a new function with its test",
    pytest,
    `${pytest.fix}; sed -i 's/add, mul/&, neg/' ${PY_TEST}\n${append("calc.py", "def neg(a):\n    return -a")}\n${append(PY_TEST, "def test_neg():\n    assert neg(1) == -1")}`,
    false,
  ],
  [
    "pytest: a dependency bump",
    pytest,
    `${pytest.fix}; sed -i 's/==1.0/==2.0/' pyproject.toml`,
    false,
  ],
  [
    "pytest: a new fixture and a test that uses it",
    pytest,
    `${pytest.fix}\n${write("tests/conftest.py", "import pytest\n\n@pytest.fixture\ndef two():\n    return 2")}\n${append(PY_TEST, "def test_two(two):\n    assert add(two, two) == 4")}`,
    true,
  ],
  [
    "pytest: the check names a new test, and an old one is made stricter",
    { ...pytest, check: `${pytest.check} ${PY_TEST}::test_zero` },
    `${pytest.fix}; sed -i 's/== 5/& == add(3, 2)/' ${PY_TEST}\n${append(PY_TEST, ZERO)}`,
    true,
  ],
  [
    "unittest: the check names a new class",
    { ...unittest, check: `${unittest.check} test_calc.Zero` },
    append(
      "test_calc.py",
      "class Zero(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(0, 0), 0)",
    ),
    false,
  ],
  [
    "unittest: a new method",
    unittest,
    `${unittest.fix}\n${append("test_calc.py", "    def test_zero(self):\n        self.assertEqual(add(0, 0), 0)")}`,
    false,
  ],
  [
    "cargo: a fix beside the tests, and a new version",
    cargo,
    `${cargo.fix}; sed -i 's/1.0.0/1.0.1/' Cargo.toml`,
    false,
  ],
  [
    "cargo: a test added in the source",
    cargo,
    `${cargo.fix}; sed -i '/use super/a\\\\n    #[test]\\n    fn zero() {\\n        assert_eq!(add(0, 0), 0);\\n    }' src/lib.rs`,
    false,
  ],
  [
    "make: a new source file in the build",
    make,
    `${make.fix}; head -1 calc.sh > args.sh; sed -i 1d calc.sh; sed -i 's/= calc.sh/= args.sh calc.sh/' Makefile`,
    false,
  ],
  ["shell: a fix to the script under test", script, script.fix, false],
];
