import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "./repository";

async function isLfsSetUp(repository: Repository): Promise<boolean> {
  return (await repository.text(["config", "--default=", "filter.lfs.clean"])) !== "";
}

/** Whether this clone has stored any file in Git LFS, as against merely having it installed. */
export async function hasLfsContent(repository: Repository): Promise<boolean> {
  if (!(await isLfsSetUp(repository))) return false;
  const storage = await repository.text(["config", "--default=", "lfs.storage"]);
  return storage !== "" || existsSync(join(repository.gitFolder, "lfs", "objects"));
}

/** Git LFS does this in a pre-push hook, and LoopX's own pushes run no hooks. */
export async function uploadLfsContent(
  repository: Repository,
  remote: string,
  commit: string,
): Promise<void> {
  // A lock guards the branches that people share, and this push moves none.
  await repository.overNetwork(["-c", "lfs.locksverify=false", "lfs", "push", remote, commit]);
}

/** Whether a checkout of this commit would have pointers in place of its files in Git LFS. */
export async function givesPointers(repository: Repository, commit: string): Promise<boolean> {
  if (await isLfsSetUp(repository)) return false;
  const search = ["--no-literal-pathspecs", "grep", "--quiet", "^[^#]*filter=lfs", commit];
  // It exits with 1 if nothing matches.
  return repository.text([...search, "--", "*.gitattributes"]).then(
    () => true,
    () => false,
  );
}
