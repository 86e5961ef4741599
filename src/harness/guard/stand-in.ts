import type { GitSetting } from "../../process/git-setting";
import { FIND_GIT_VERB } from "../../process/git-verb";
import { quoteForSh } from "../../process/quote";
import { DISCARDING_SUBCOMMANDS } from "./discarding";
import { DROPPING_SUBCOMMANDS } from "./dropping";

/** Marks a folder of stand-ins, so that one turn inside another still finds the real programs. */
export const MARKER = ".loopx-stand-ins";

/** For `case`, on a git call's arguments with a space at each end. */
export const GUARDED_GIT_CALLS = ["push", ...DISCARDING_SUBCOMMANDS, ...DROPPING_SUBCOMMANDS]
  .map((word) => `*" ${word} "*`)
  .join("|");

/** No alias can have the name of one of git's own commands, so the commonest are not looked up. */
const NO_ALIASES = "status|diff|log|show|add|commit|config|grep|describe|rev-*|ls-*|cat-file";

export interface StandIn {
  readonly askGuard: string;
  readonly binDir: string;
  readonly workingTree: string;
  readonly ignoreFile: string;
  readonly pushBlock: GitSetting;
}

/** Plain sh up to the decision, because builds call git often and starting Node would slow each call. */
export function standInScript(standIn: StandIn): string {
  const { askGuard, binDir, workingTree, ignoreFile, pushBlock } = standIn;
  const guardedPath = `PATH=$(cd ${quoteForSh(binDir)} && pwd):$PATH; `;
  return `#!/bin/sh
name=\${0##*[/\\\\]} real= rest=$PATH:
while [ -z "$real" ] && [ -n "$rest" ]; do
  folder=\${rest%%:*} rest=\${rest#*:}
  [ -f "$folder/$name" ] && [ -x "$folder/$name" ] && [ ! -e "$folder/${MARKER}" ] && real=$folder/$name
done
[ -n "$real" ] || { echo "$name: not found" >&2; exit 127; }

ask_guard() {
  ${askGuard} "$name" "$real" "$@" </dev/null || exit
}
[ "$name" = git ] || { ask_guard "$@"; exec "$real" "$@"; }

${FIND_GIT_VERB}
case $verb in
  ''|${NO_ALIASES}) alias= ;;
  remote) alias=; ${pushBlock.remove} ;;
  *) alias=$("$real" config "alias.$verb" 2>/dev/null) ;;
esac
if [ -n "$alias" ]; then ask_guard "$@"
else case " $* " in ${GUARDED_GIT_CALLS}) ask_guard "$@" ;; esac
fi
# Git puts its own folder first on the PATH of an alias that is a shell command.
case $alias in '!'*) set -- -c "alias.$verb=!"${quoteForSh(guardedPath)}"\${alias#?}" "$@" ;; esac
if [ -f ${quoteForSh(ignoreFile)} ]; then
  case $(pwd -P)/ in ${quoteForSh(workingTree)}/*) set -- -c core.excludesFile=${quoteForSh(ignoreFile)} "$@" ;; esac
fi
exec "$real" "$@"
`;
}
