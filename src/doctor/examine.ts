import type { Environment } from "../machine/variables";
import type { Workspace } from "../store/workspace";
import { checkCheckpoints } from "./checkpoint-checks";
import { type Finding, warning } from "./finding";
import { checkFolder } from "./folder-checks";
import { checkStore, checkTurns } from "./state-checks";
import { checkTeam } from "./team-checks";
import { checkGit, checkHarnesses } from "./tool-checks";
import { checkWorktrees } from "./worktree-checks";

/** Looks at everything that LoopX depends on, and changes nothing. */
export async function examine(workspace: Workspace, env: Environment): Promise<Finding[]> {
  const { root, journal } = workspace;
  const start = 'Start one with `loopx connect --objective "…"`, or `loopx restore-state FILE`.';
  const store = journal.exists()
    ? checkStore(journal)
    : [warning("journal", `There is no LoopX workspace in ${root}.`, start)];
  const isReadable = store.every(({ level }) => level !== "problem");
  if (isReadable) await workspace.refresh();
  const context = isReadable ? workspace.context() : null;
  const goals = [...(context?.state.goals.values() ?? [])].filter(
    ({ status }) => status !== "done",
  );
  const wanted = goals.flatMap(({ harnesses }) => harnesses);
  const tools = await Promise.all([
    checkGit(root, env),
    checkCheckpoints(root, env),
    checkHarnesses(env, wanted),
  ]);
  return [
    ...store,
    ...(context
      ? [
          ...checkTeam(context),
          ...checkTurns(context),
          ...(await checkWorktrees(root, context.state, env)),
        ]
      : []),
    ...checkFolder(journal),
    ...tools.flat(),
  ];
}
