import { expect, test } from "vitest";
import { commitAll, TOKEN, useRepository } from "./support";

/** A project with one commit that its remote lacks, and a `pre-push` hook that notes each run. */
async function useUnpushed(script: string) {
  const project = await useRepository({
    files: { "ship.sh": script, "package.json": '{"scripts":{"ship":"sh ship.sh"}}' },
  });
  project.git("clone", "--quiet", "--bare", ".", "../remote.git");
  project.git("remote", "add", "origin", project.path("../remote.git"));
  project.git("fetch", "--quiet");
  project.write("mine.txt", "mine\n");
  commitAll(project);
  project.write(".git/hooks/pre-push", "#!/bin/sh\ncut -d' ' -f3 >> ../hooked\n", 0o755);
  const pushed = (ref = "main") =>
    project.git("-C", "../remote.git", "ls-tree", "--name-only", ref);
  const ask = async (action: string) => {
    await project.ok("gate", "open", "Ship it?", "--action", action);
    await project.ok("tick");
    return (await project.gates())[0];
  };
  return { ...project, pushed, ask };
}

test("a gate shows what its script pushes, and one approval sends it through the owner's hook", async () => {
  const project = await useUnpushed(
    "git rev-parse --git-path hooks >> ../hooked\ngit commit -q --allow-empty -m Release\ngit push -q origin main\n",
  );
  project.write(".git/hooks/commit-msg", 'cat "$1" >> ../hooked\n', 0o755);
  expect((await project.ask("npm run ship")).details).toContain(
    "It sends 1 commit, changing mine.txt.",
  );
  await project.ok("gate", "approve");
  expect(project.pushed()).toContain("mine.txt");
  expect(project.read("../hooked")).toBe(".git/hooks\nRelease\nrefs/heads/main\n");
});

test("a push that no gate has shown is stopped, and the next gate shows it", async () => {
  const project = await useUnpushed(
    'verb=pu; git -C . "$verb"sh --no-verify origin HEAD:main || true\n',
  );
  expect((await project.ask("sh ship.sh")).details).toEqual([]);
  expect((await project.json("gate", "approve")).error).toContain("did not show what it sends");
  expect(project.pushed()).not.toContain("mine.txt");
  expect((await project.ok("gate", "diff", "G2")).patch).toContain("+mine");
  await project.ok("gate", "approve");
  expect([project.pushed(), project.read("../hooked")]).toEqual([
    expect.stringContaining("mine.txt"),
    null,
  ]);
});

test.each([
  ["a git that is called by its path", '"$(git --exec-path)/git" "$verb"sh origin main'],
  [
    "a separate clone",
    'to=$(git remote get-url origin); cd $(mktemp -d -p ..); git clone -q "$OLDPWD" .; git "$verb"sh $to main',
  ],
])("a push by %s waits until a gate has shown it", async (_, push) => {
  const project = await useUnpushed(`verb=pu; ${push}\n`);
  await project.ask("sh ship.sh");
  expect((await project.json("gate", "approve")).error).toContain("did not show what it sends");
  expect(project.pushed()).not.toContain("mine.txt");
  await project.ok("gate", "approve");
  expect(project.pushed()).toContain("mine.txt");
});

test("a separate clone pushes its own commits with no further gate, unless they hold a secret", async () => {
  const project = await useUnpushed(`to=$(git remote get-url origin); cd $(mktemp -d -p ..)
verb=pu; git init -q; cp ../page .; git add .; git commit -qm Site; git "$verb"sh -f $to HEAD:site\n`);
  project.write("../page", "Hello\n");
  await project.ask("sh ship.sh");
  await project.ok("gate", "approve");
  project.write("../page", TOKEN);
  await project.ask("sh ship.sh");
  expect((await project.json("gate", "approve")).error).toContain("it has a secret, in page");
  expect(project.git("-C", "../remote.git", "show", "site:page")).toBe("Hello");
});

test("a secret that the action itself commits does not leave", async () => {
  const project = await useUnpushed(
    "cp ../token .; git add token; git commit -qm Token; git push -q origin main\n",
  );
  project.write("../token", TOKEN);
  await project.ask("sh ship.sh");
  expect((await project.json("gate", "approve")).error).toContain("it has a secret, in token");
  expect((await project.json("gate", "approve")).error_code).toBe("secret_found");
  expect(project.pushed()).not.toContain("token");
  await project.ok("gate", "approve", "G2", "--choice", "1");
  expect(project.pushed()).toContain("token");
});

test("a secret is found in a large file and in Git LFS, and one that was there before is not", async () => {
  const project = await useUnpushed("git push -q origin main\n");
  const rows = "1,2,3,4\n".repeat(2 ** 19);
  project.write("old.csv", `${rows}${TOKEN}\n${rows}`);
  commitAll(project);
  project.git("push", "--quiet", "origin", "main");
  project.write("old.csv", `5\n${rows}${TOKEN}\n${rows}`);
  // One line, with the secret across the place where it is cut.
  project.write("dump.sql", `${" ".repeat(2 ** 22 - 20)}${TOKEN}${" ".repeat(2 ** 21)}`);
  const oid = "ab".repeat(32);
  project.write(`.git/lfs/objects/ab/ab/${oid}`, TOKEN);
  project.write(
    "a.bin",
    `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 40\n`,
  );
  commitAll(project);
  await project.ask("git push origin main");
  const { error_code, error } = await project.json("gate", "approve");
  expect([error_code, error.match(/\w+\.(?:bin|sql|csv)/g)]).toEqual([
    "secret_found",
    ["a.bin", "dump.sql"],
  ]);
});

test("a secret in a tag's message does not leave", async () => {
  const project = await useUnpushed("git tag -a v1 -F ../token; git push -q origin v1\n");
  project.write("../token", TOKEN);
  await project.ask("sh ship.sh");
  expect((await project.json("gate", "approve")).error).toContain("secret, in a tag's message");
  expect((await project.json("gate", "approve")).error_code).toBe("secret_found");
  expect(project.git("-C", "../remote.git", "tag")).toBe("");
});
