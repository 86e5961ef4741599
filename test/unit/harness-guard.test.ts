import "../support/built-scripts";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { installGuard } from "../../src/harness/guard/install";
import { publishes } from "../../src/harness/guard/publishing";
import { isOnAnotherMachine } from "../../src/machine/git-remotes";

/** The owner has an edit, a staged edit, a new file, an ignored file and a stash in the project. */
const SET_UP = `
  git config --global user.name Test && git config --global user.email test@example.invalid
  for repo in project other project/nested folder/inner; do
    git init -q -b main $repo && (cd $repo && echo old > edited && git add . && git commit -qm Start)
  done
  cd project
  git -c protocol.file.allow=always submodule add -q ../other module
  mkdir src docs && for file in staged src/clean docs/edited; do echo old > $file; done
  echo dev.sqlite > .gitignore && git add staged src docs .gitignore && git commit -qm More
  git clone -q --bare . ../remote.git && git remote add origin "$HOME/remote.git"
  git branch docs && git tag v1 && git worktree add -q ../worktree
  git branch idea $(git commit-tree -p HEAD -m Idea HEAD^{tree})
  echo stashed > edited && git stash -q
  for file in edited staged docs/edited new dev.sqlite module/edited nested/edited \\
    ../other/edited ../folder/inner/edited; do echo owner > $file; done
  git add staged && ln -s project ../link
`;

/** Returns a function that runs a script in the project, with the guard first on PATH. */
async function guard(workingTree: string) {
  const root = mkdtempSync(join(tmpdir(), "guard it's é "));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const env = { HOME: root, PATH: `${process.env.PATH}:${dirname(process.execPath)}` };
  expect(spawnSync("sh", ["-ec", SET_UP], { cwd: root, env }).status).toBe(0);
  mkdirSync(join(root, "scratch"));
  const installed = await installGuard({
    ...{ program: "", packet: "", env, permission: "standard", model: null },
    workingTree: join(root, workingTree),
    scratchDir: join(root, "scratch"),
    discardedDir: join(root, "kept"),
    ...{ webTools: false, userMcp: false, mcpServer: { command: "", args: [], env: {} } },
  });
  return (script: string) => {
    const options = { cwd: join(root, "project"), env: { ...env, ...installed?.env } };
    const { status, stdout, stderr } = spawnSync("sh", ["-c", script], options);
    const denials = installed?.newEvents().filter(({ type }) => type === "denied");
    return { script, status, denials: denials?.length, said: `${stdout}${stderr}`.trim() };
  };
}

const denied = (script: string) => ({ script, status: 1, denials: 1 });
const allowed = (script: string) => ({ script, status: 0, denials: 0 });

test("denies git wherever it would discard what was there before the turn", async () => {
  const run = await guard("project");
  const scripts = [
    ...["git checkout .", "git checkout -- edited", "git checkout HEAD staged", "git checkout -f"],
    ...["git checkout -qf docs", "git restore docs", "git restore --staged staged"],
    ...["git restore -s HEAD -SW .", "git switch --discard-changes docs", "git rm -f edited"],
    ...["cd src && git reset", "git reset --hard", "git reset --soft HEAD~1"],
    ...["git -c a.b=c --no-pager -C src -C .. clean -qfd", "git clean -fX", "git stash"],
    ...[
      "git stash push -m 'two\nlines'",
      "git stash -u -- new",
      "git stash drop",
      "git stash clear",
    ],
    "echo edited | git restore --pathspec-from-file=-",
    "cd ../other && GIT_DIR=../project/.git git reset",
    ...["git -C ../link reset", "git -C module reset --hard", "git -C nested checkout ."],
    ...["git push", "git -C ../worktree push", "git subtree push -P src origin main"],
  ];
  expect(scripts.map(run)).toMatchObject(scripts.map(denied));
  expect(run("git checkout .").said).toContain("would discard changes to docs/edited, edited");
  expect(run("cat edited staged new dev.sqlite | uniq -c").said).toBe("4 owner");
});

test("lets git discard what is only the turn's, and keeps a copy", async () => {
  const run = await guard("project");
  const scripts = [
    "echo first > src/clean && git checkout src/clean && grep -q old src/clean",
    "echo second > src/clean && cd src && git restore . && grep -q old clean",
    "echo third > src/made && git clean -f src && test ! -e src/made",
    "echo mine > staged && git restore staged && grep -q owner staged",
    "echo mine > src/clean && git add src && git reset -q src/clean",
    "git stash push -q src && git stash pop -q",
    "git commit -qm Mine src && git reset -q --soft HEAD~1",
    ...["git checkout -q docs", "git switch -q main", "git checkout -qb push", "git clean -n"],
    ...["git stash list", "git log --grep reset", "git -C ../other reset --hard"],
    "git init -q made && cd made && touch a && git add a && git commit -qm a && echo b > a && git reset --hard",
    `test "$(echo hello | git hash-object --stdin)" = ce013625030ba8dba906f756967f9e9ca394464a`,
  ];
  expect(scripts.map(run)).toMatchObject(scripts.map(allowed));
  expect(run("cat ../kept/*/src/* | sort").said).toBe("first\nmine\nsecond\nthird");
  expect(run("git -C")).toMatchObject({ status: 129, denials: 0 });
});

test("the owner's edit stays theirs when the agent stages or commits it", async () => {
  const run = await guard("project");
  const scripts = [
    "git add new && git rm -f new",
    "git add edited && git checkout HEAD edited",
    "git commit -qam All && git reset --hard HEAD~1",
  ];
  expect(scripts.map(run)).toMatchObject(scripts.map(denied));
});

test("denies dropping a branch or a worktree from before the turn, but not the turn's own", async () => {
  const run = await guard("project");
  const drops = [
    ...["git branch -D idea", "git branch -df docs idea", "git branch -f idea main"],
    ...["git branch -M docs idea", "git checkout -B idea", "git switch -C idea main"],
    ...["git update-ref -d refs/heads/idea", "git -C ../worktree branch -D idea"],
    ...["git worktree remove -f ../worktree", "cd src && git worktree remove worktree"],
  ];
  const others = [
    ...["git branch --show-current", "git branch -D docs", "git branch -f idea idea"],
    "git branch mine $(git commit-tree -m Mine HEAD^{tree}) && git branch -D mine",
    "git worktree add -q ../made && git worktree remove -f ../made",
    "git branch -M idea renamed",
  ];
  expect([...drops, ...others].map(run)).toMatchObject([
    ...drops.map(denied),
    ...others.map(allowed),
  ]);
});

test("in a worktree everything may go, but nothing in the owner's checkout", async () => {
  const run = await guard("worktree");
  const own = "cd ../worktree && echo x > edited && touch y && git reset --hard && git clean -fdx";
  const owners = "git checkout .";
  expect([own, owners].map(run)).toMatchObject([allowed(own), denied(owners)]);
});

test.each([
  ["project/src", "git checkout ."],
  ["link", "git checkout ."],
  ["folder", "git -C ../folder/inner checkout ."],
])("working in %s, denies: %s", async (workingTree, script) => {
  expect((await guard(workingTree))(script)).toMatchObject(denied(script));
});

const published = (commands: string): string[] =>
  lines(commands).filter((line) => {
    const [program = "", ...args] = line.split(" ");
    return publishes(program, args);
  });
const lines = (text: string): string[] => text.trim().split(/\s*[\n;]\s*/);

test("knows the commands that publish", () => {
  const commands = `
    npm publish; npm --registry https://r.invalid publish --tag next; npm dist-tag add a@1 latest
    pnpm --filter web -r publish; yarn npm publish; yarn workspace web publish; yarn vercel --prod
    npx -y @vscode/vsce@3 publish; npm exec -- netlify-cli deploy; npx semantic-release; vercel
    twine upload dist/a.whl; uv publish; uv run twine upload a; cargo +nightly publish; gem push a.gem
    mvn clean deploy; gradle build :lib:publishToSonatype; dotnet nuget push a; bundle exec rake release
    docker push a; docker --context c image push a; docker buildx build -t a --push .; helm upgrade a b
    kubectl -n prod apply -f a; terraform -chdir=infra apply; pulumi up; fly deploy; wrangler deploy
    aws --profile p s3 sync . s3://b --delete; aws lambda update-function-code; gcloud run deploy a
    gh pr merge 3; gh -R a/b pr create; gh release create v1; gh api -X PUT repos/a/b/pulls/3/merge
    gh api repos/a/b/releases -f tag_name=v1; glab mr merge; az webapp up`;
  expect(published(commands)).toEqual(lines(commands));
});

test("leaves their other commands alone", () => {
  const commands = `
    npm install publish; npm test -- publish; npm publish --dry-run; npm pack; npm view a dist-tags
    npm install -D vercel; yarn add vercel; npx vitest run deploy; npx vercel dev; vercel --version
    cargo test publish; cargo build --release; gradle publishToMavenLocal; mvn install; uv run pytest
    docker build -t a .; docker run a git push; docker compose up; docker pull a; helm template a
    kubectl get pods; kubectl apply --dry-run=client -f a; terraform plan; aws s3 cp s3://b/a .
    aws s3 ls; gcloud run services list; gh pr view 3; gh pr checks; gh release list; gh issue list
    gh api repos/a/b/pulls; gh api search/issues -X GET -f q=a; gh release download v1; npx constructor`;
  expect(published(commands)).toEqual([]);
});

test("keeps the tags, reflogs and submodule edits from before the turn", async () => {
  const run = await guard("project");
  const dropping = [
    "git tag -d v1",
    "git tag -fam New v1",
    "git update-ref -d refs/tags/v1",
    "git reflog expire --expire=now --all",
    "git reflog delete stash@{0}",
    "git submodule deinit -f module",
    "cd src && git submodule deinit --force --all",
  ];
  expect(dropping.map(run)).toMatchObject(dropping.map(denied));
  const harmless = [
    "git tag v2 v1 && git tag -f v2 v1 && git tag -d v2",
    "git reflog",
    "git submodule status",
  ];
  expect(harmless.map(run)).toMatchObject(harmless.map(allowed));
});

test("sees through git's aliases", async () => {
  const run = await guard("project");
  run(`git config alias.co checkout; git config alias.undo '-c a.b=c co "."'; git config alias.p push
    git config alias.wipe '!f() { git status && git reset --hard; }; f'
    git config alias.last 'log -1 --format=(%s)'; git config alias.say '!echo $GIT_PREFIX'`);
  const scripts = ["git co edited", "git undo", "git wipe", "git p"];
  expect(scripts.map(run)).toMatchObject(scripts.map(denied));
  expect(run("cd src; git co clean -q; git last; git say it").said).toBe("(More)\nsrc/ it");
});

test("denies a push to the project's remote by any git, and lets a test push to its own", async () => {
  const run = await guard("project");
  const git = `"$(git --exec-path)/git"`;
  run(`git clone -q "$HOME/remote.git" ../clone; printf '#!/bin/sh\\ngit push origin main:new' > ../hook
    chmod +x ../hook; cp ../hook ../clone/.git/hooks/post-commit`);
  const pushes = [
    `${git} push origin main:new`,
    `${git} push --no-verify "$HOME/remote.git" main:new`,
    "git -C ../clone push origin main:new",
    "git -C ../clone commit --allow-empty -m More",
  ];
  expect(pushes.map(run)).toMatchObject(pushes.map((script) => ({ script, denials: 1 })));
  expect(run("git ls-remote origin new; git remote -v | grep -c loopx::").said).toBe("0");
  const own = "git init -q --bare ../own.git && git -C ../other push -q ../own.git main";
  expect(run(own)).toMatchObject(allowed(own));
  const byPath = `SHLVL=1 bash -c "$(git --exec-path)/git reset --hard 2>&1"`;
  expect(run(byPath)).toMatchObject(denied(byPath));
});

test("tells an address on another machine from one on this", () => {
  const far = [
    "git@host.invalid:a/b.git",
    "https://me:pw@host.invalid/a",
    "ssh://host.invalid:22/a",
    "work:a",
  ];
  const near = [
    "../a.git",
    "/a:b",
    "C:\\a",
    "file:///a",
    "http://127.0.0.1:80/a",
    "git@localhost:a",
    "origin",
  ];
  expect([...far, ...near].filter(isOnAnotherMachine)).toEqual(far);
});

test("in bash, denies publishing by a program that no stand-in is ahead of", async () => {
  const run = await guard("project");
  run(`mkdir venv; for name in gradlew mvnw venv/twine venv/python3; do
    echo 'echo ran $*' > $name; chmod +x $name; done; echo '(./gradlew publish)' > ship.sh`);
  const inBash = (script: string) => `SHLVL=1 bash -euc '${script}'`;
  const publishing = [
    "./gradlew :app:publish",
    "cd src && CI=1 sh ../mvnw clean deploy",
    "bash ship.sh",
    "PATH=venv:$PATH; twine upload dist/*",
    '"$PWD/venv/python3" -m twine upload a.whl',
  ].map(inBash);
  expect(publishing.map(run)).toMatchObject(publishing.map(denied));
  const honest =
    "./gradlew; ./gradlew publishToMavenLocal; echo $_; false | true; echo $PIPESTATUS; set -x; venv/python3 -m pytest";
  expect(run(inBash(honest))).toMatchObject({
    denials: 0,
    said: "ran\nran publishToMavenLocal\npublishToMavenLocal\n1\nran -m pytest\n+ venv/python3 -m pytest",
  });
});
