import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { GENERATED_FOLDERS, isInDoubtfulFolder } from "../kernel/generated";
import { Refusal } from "../kernel/refusal";
import { withCommas } from "../kernel/text";
import { replaceFile } from "../machine/files";
import { pathWithin, realPath } from "../machine/paths";
import { inStateOf, stateFolder } from "../machine/state-folder";
import type { Environment } from "../machine/variables";
import { MAX_UNTRACKED_BYTES } from "./checkpoint";
import { isDenied, unlessHidden } from "./file-errors";
import { Repository } from "./repository";
import { MAX_SNAPSHOT_BYTES } from "./snapshot";
import { namesIn, recordPath, type TurnName } from "./turn-records";

// A folder that is in no repository is watched through a shadow: a repository of LoopX's own in the
// state folder, which never gets a commit. Only LoopX's own calls of git are pointed at it.

/** With no commit to hold them, every file is copied, and is listed by git at every checkpoint. */
const MAX_FILES = 10_000;

/** Names of output that a folder of source may have too, such as `src/coverage`. */
const OUTPUT_ONLY_AT_TOP = ["dist", "target", "obj", "coverage"];

const SHADOW = "shadow.git";

export const shadowFolderOf = (root: string): string => inStateOf(root, SHADOW);

/** The shadow that watched this turn, at whatever path the project then had. */
export function shadowThatWatched(root: string, turn: TurnName): string | undefined {
  const workspaces = dirname(dirname(shadowFolderOf(root)));
  return namesIn(workspaces)
    .map((name) => join(workspaces, name, SHADOW))
    .find((folder) => existsSync(recordPath(insideShadow(folder), turn)));
}

/** For finding what LoopX keeps in a shadow without starting git. */
export const insideShadow = (folder: string): Pick<Repository, "privateFolder"> => ({
  privateFolder: join(folder, "loopx"),
});

/**
 * Makes the shadow if there is none. Refuses with `git_unavailable` if git is missing or a sandbox
 * closes the state folder, and with `git_failed` if the folder is too large to watch.
 */
export async function openShadow(root: string, env: Environment): Promise<Repository> {
  const folder = shadowFolderOf(root);
  try {
    if (existsSync(folder)) writeExcludes(root, folder);
    else await makeShadow(root, folder, env);
    return await Repository.open(root, env, folder);
  } catch (error) {
    if (!isDenied(error)) throw error;
    const message = `This folder is in no git repository, and ${stateFolder()} cannot be written.`;
    throw new Refusal("git_unavailable", message, "Run `git init` here.");
  }
}

/** It appears whole or not at all, and only for a folder that can be watched. */
async function makeShadow(root: string, folder: string, env: Environment): Promise<void> {
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  try {
    await Repository.initBare(draft, env);
    writeExcludes(root, draft);
    const problem = await whyUnwatchable(await Repository.open(root, env, draft));
    if (problem) {
      const next =
        "Use LoopX in one project's folder, or list what is not source in a .gitignore, or run `git init` and commit.";
      throw new Refusal("git_failed", `${root} is in no git repository, and ${problem}.`, next);
    }
    renameSync(draft, folder);
  } catch (error) {
    // Another process may have been quicker.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Stands for the `.gitignore` that such a folder seldom has. One that it does have comes first. */
function writeExcludes(root: string, folder: string): void {
  const output = GENERATED_FOLDERS.filter((name) => !isInDoubtfulFolder(`${name}/`)).map((name) =>
    OUTPUT_ONLY_AT_TOP.includes(name) ? `/${name}/` : `${name}/`,
  );
  const state = pathWithin(realpathSync(root), realPath(stateFolder()));
  const lines = [...output, ".*cache/", "*.egg-info/", ".env*", ".loopx/", state && `/${state}/`];
  replaceFile(join(folder, "info", "exclude"), `${lines.filter(Boolean).join("\n")}\n`);
}

async function whyUnwatchable(shadow: Repository): Promise<string | null> {
  if (pathWithin(shadow.top, realPath(homedir())) !== null) return "holds your whole home folder";
  let [files, bytes] = [0, 0];
  const pending = [shadow];
  for (const repository of pending) {
    const paths = await repository.unignoredFiles();
    files += paths.size;
    if (files > MAX_FILES) return `has more than ${withCommas(MAX_FILES)} files`;
    for (const path of paths) {
      const stat = unlessHidden(() => lstatSync(join(repository.top, path)));
      if (stat?.isDirectory()) {
        const nested = await repository.openNested(path).catch(() => null);
        if (nested?.top === join(repository.top, path)) pending.push(nested);
      } else if (stat && stat.size <= MAX_UNTRACKED_BYTES) bytes += stat.size;
    }
  }
  return bytes > MAX_SNAPSHOT_BYTES
    ? `has more than ${MAX_SNAPSHOT_BYTES / 2 ** 20} MiB to copy`
    : null;
}
