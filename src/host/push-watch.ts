import { mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import which from "which";
import {
  type Approval,
  objectionToClonesPush,
  objectionToPush,
  type RefusedPush,
} from "../git/push-check";
import { Repository } from "../git/repository";
import { Refusal } from "../kernel/refusal";
import { listSome } from "../kernel/text";
import { replaceFile } from "../machine/files";
import { isOnAnotherMachine, remoteAddressesIn } from "../machine/git-remotes";
import { type Environment, pathVariable } from "../machine/variables";
import { type GitSetting, gitSetting } from "../process/git-setting";
import { FIND_GIT_VERB } from "../process/git-verb";
import { quoteForSh } from "../process/quote";
import type { WatchedAction } from "../runner/host";

// Nobody can read from a command line all that it will push. So while an action runs, every git has
// hooks of LoopX's. Its `pre-push` waits for LoopX's answer, and each then runs the owner's own.

/** All those that git runs in a working tree. */
const HOOKS = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit
  prepare-commit-msg commit-msg post-commit pre-rebase post-checkout post-merge post-rewrite
  pre-auto-gc reference-transaction post-index-change sendemail-validate`.split(/\s+/);

const POLL_MS = 50;

interface Setting {
  readonly checkout: Repository;
  readonly approval: Approval;
  readonly env: Environment;
  /** The start of a temporary folder's path. */
  readonly scratchPrefix: string;
}

/** `run` gets the variables that the action needs. */
export async function watchingPushes<T>(
  setting: Setting,
  run: (variables: Record<string, string>) => Promise<T>,
): Promise<WatchedAction<T>> {
  const path = pathVariable(setting.env);
  const git = await which("git", { path: path.value });
  const folder = await mkdtemp(setting.scratchPrefix);
  const refused: RefusedPush[] = [];
  const ended = new AbortController();
  const answering = async (): Promise<void> => {
    while (await sleep(POLL_MS, true, { signal: ended.signal }).catch(() => false)) {
      for (const name of readdirSync(folder).filter((each) => each.endsWith(".asked")))
        refused.push(...(await answer(setting, join(folder, name))));
    }
  };
  for (const name of ["bin", "hooks"]) mkdirSync(join(folder, name));
  const hooks = gitSetting("core.hooksPath", join(folder, "hooks"), setting.env);
  const write = (name: string, script: string): void =>
    writeFileSync(join(folder, name), `#!/bin/sh\ngit=${quoteForSh(git)}\n${script}`, {
      mode: 0o755,
    });
  write("bin/git", standIn(hooks));
  write("hooks/pre-push", prePush(folder) + ownersHook(hooks));
  for (const name of HOOKS) write(`hooks/${name}`, ownersHook(hooks));
  const running = run({
    ...hooks.variables,
    [path.name]: join(folder, "bin") + delimiter + path.value,
  });
  try {
    const [result] = await Promise.all([running.finally(() => ended.abort()), answering()]);
    return { result, stoppedPush: refused[0]?.command };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** An empty answer lets the push go. */
async function answer(setting: Setting, asked: string): Promise<RefusedPush[]> {
  const question = readFileSync(asked, "utf8");
  rmSync(asked);
  const reply = (text: string): void => replaceFile(asked.replace(/asked$/, "answer"), text);
  try {
    const refusal = await objectionTo(setting, question);
    const cause = refusal?.secrets.length
      ? `it has a secret, in ${listSome(refusal.secrets, 20)}`
      : "its gate did not show what it sends";
    reply(refusal ? `LoopX stopped this push, because ${cause}.\n` : "");
    return refusal ? [refusal] : [];
  } catch (error) {
    reply(`LoopX stopped this push, since it could not see it. ${Refusal.from(error).message}\n`);
    return [{ secrets: [], command: "git push" }];
  }
}

/** A push between repositories that a test has made is none of LoopX's business. */
async function objectionTo(
  { checkout, approval, env }: Setting,
  question: string,
): Promise<RefusedPush | null> {
  const [gitFolder = "", place = "", remote = "", url = "", ...lines] = question.split("\n");
  const request = { remote, updates: lines.join("\n") };
  if (realpathSync.native(gitFolder) === realpathSync.native(checkout.gitFolder))
    return objectionToPush(checkout, request, approval);
  const isProjects = remoteAddressesIn(checkout.gitFolder).some((each) => each.url === url);
  if (!isProjects && !isOnAnotherMachine(url)) return null;
  return objectionToClonesPush(checkout, await Repository.open(place, env), request, approval);
}

/**
 * Tools that install hooks ask git where those are, and must get the owner's folder. For a push,
 * `--no-verify` skips only the owner's `pre-push`.
 */
function standIn(hooks: GitSetting): string {
  return `${FIND_GIT_VERB}
case $verb in config|rev-parse|lfs|clone) ${hooks.remove}; exec "$git" "$@" ;; esac
case " $verb $("$git" config "alias.$verb" 2>/dev/null) " in *" push "*|" subtree "*) ;; *) exec "$git" "$@" ;; esac
${hooks.add}
for word; do
  shift
  case $word in
    --no-verify) export LOOPX_PUSH_HOOK=skip ;;
    core.hooks[pP]ath=*) set -- "$@" "loopx.$word" ;;
    *) set -- "$@" "$word" ;;
  esac
done
exec "$git" "$@"
`;
}

/** The owner's hook comes second, since Git LFS uploads files in it. */
function prePush(folder: string): string {
  return `folder=${quoteForSh(folder)}
file=$(mktemp "$folder/push-XXXXXX") || exit
cat > "$file.updates"
# Only Git for Windows knows -W, and needs it to give a path that Node can open.
here() { pwd -W 2>/dev/null || pwd -P; }
{ (cd "$("$git" rev-parse --git-common-dir)" && here); here; printf '%s\\n' "$1" "$2"; cat "$file.updates"; } > "$file"
mv "$file" "$file.asked"
until [ -f "$file.answer" ]; do [ -d "$folder" ] || exit; sleep 0.1; done
if [ -s "$file.answer" ]; then cat "$file.answer" >&2; exit 1; fi
[ "$LOOPX_PUSH_HOOK" != skip ] || exit 0
exec < "$file.updates"
`;
}

function ownersHook(hooks: GitSetting): string {
  return `${hooks.remove}
owners=$("$git" rev-parse --git-path hooks)/\${0##*[/\\\\]}
[ ! -x "$owners" ] || exec "$owners" "$@"
`;
}
