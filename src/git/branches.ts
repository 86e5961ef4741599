import type { BranchStart } from "../kernel/operations/branch";
import { Refusal } from "../kernel/refusal";
import { checkpoint } from "./checkpoint";
import type { Repository } from "./repository";

/** Where a goal's own branch would start: at HEAD, or at a commit of what is uncommitted on it. */
export async function startOfBranch(
  checkout: Repository,
  from: "head" | "uncommitted",
): Promise<BranchStart> {
  const head = await checkout.find("HEAD^{commit}");
  if (head === null) {
    const message = "A goal's own branch has to start at a commit, and this repository has none.";
    throw new Refusal("git_unavailable", message, "Make a first commit, then try again.");
  }
  const { tree } = await checkpoint(checkout, { folder: checkout.prefix });
  const isDirty = tree !== (await checkout.find("HEAD^{tree}"));
  const commit =
    isDirty && from === "uncommitted"
      ? await commitTree(checkout, tree, head, "Start from the uncommitted changes")
      : head;
  const list = ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/loopx"];
  const taken = (await checkout.text(list)).split("\n");
  return { commit, taken, leavesChangesOut: isDirty && from === "head" };
}

/** Does nothing if the branch exists. */
export async function ensureBranch(
  repository: Repository,
  name: string,
  commit: string,
): Promise<void> {
  if (await repository.find(`refs/heads/${name}`)) return;
  await repository.text(["update-ref", `refs/heads/${name}`, commit, ""]);
}

/** As the user, or as LoopX where git does not know who they are. */
export async function commitTree(
  repository: Repository,
  tree: string,
  parents: string | readonly string[],
  message: string,
): Promise<string> {
  const args = ["commit-tree", tree, ...[parents].flat().flatMap((parent) => ["-p", parent])];
  return repository.text([...(await identity(repository)), ...args], `${message}\n`);
}

export function identity(repository: Repository): Promise<string[]> {
  return repository.text(["var", "GIT_COMMITTER_IDENT"]).then(
    () => [],
    () => ["-c", "user.name=LoopX", "-c", "user.email=loopx@example.invalid"],
  );
}
