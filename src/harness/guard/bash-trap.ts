import { quoteForSh } from "../../process/quote";
import { PUBLISHING_PROGRAMS } from "./publishing";
import { GUARDED_GIT_CALLS, MARKER } from "./stand-in";

/** Words that only start the program which follows them. */
const STARTERS = "*=*|env|exec|command|time|timeout|nice|nohup|sh|bash|-*|[0-9]*";

/**
 * A start-up file for bash. No stand-in sees a program that is called by its path, as `./gradlew` is,
 * or found ahead of it, as in a virtual environment. Bash shows this trap each command as it is written.
 */
export function bashTrap(askGuard: string, usersFile: string | undefined): string {
  return `${usersFile ? `[ ! -f ${quoteForSh(usersFile)} ] || . ${quoteForSh(usersFile)}` : ""}
__loopx_guard() {
  local rest="$BASH_COMMAND " word=-
  while [ -n "$rest" ]; do
    word=\${rest%% *} rest=\${rest#* }
    case $word in ${STARTERS}) ;; *) break ;; esac
  done
  word=\${word//[\\"\\']}
  case \${word##*/} in
    python*) case " $rest" in *" -m "*|*setup.py*) ;; *) return 0 ;; esac ;;
    ${PUBLISHING_PROGRAMS.join("|")}) local path=$(type -P "$word"); [ ! -e "\${path%/*}/${MARKER}" ] || return 0 ;;
    git) [ "$word" != git ] && [ ! -e "\${word%/*}/${MARKER}" ] || return 0
      rest=\${rest%% [0-9]>*} rest=\${rest%%[<>]*}
      case " $rest " in ${GUARDED_GIT_CALLS}) ;; *) return 0 ;; esac ;;
    *) return 0 ;;
  esac
  local IFS=' ' words
  read -ra words <<<"\${rest//[\\"\\']}"
  ${askGuard} "\${word##*/}" "$word" \${words[@]+"\${words[@]}"} </dev/null 2>&9 || exit
}
set -o functrace
# Out of \`set -x\`'s trace, and with \`$_\` left as it was.
trap '{ __loopx_guard "$_"; } 9>&2 2>/dev/null' DEBUG
`;
}
