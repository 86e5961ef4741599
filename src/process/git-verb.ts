/** Lines of sh for a stand-in for git. They set `verb` to the subcommand among its arguments. */
export const FIND_GIT_VERB = `verb= skip=
for word; do
  case $skip$word in
    -C|-c|--git-dir|--work-tree|--namespace) skip=value ;;
    -*) ;;
    *) [ -n "$skip" ] || { verb=$word; break; }; skip= ;;
  esac
done`;
