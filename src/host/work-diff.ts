import { changesIn, combine, patchOf, type Span } from "../git/diff";
import type { Repository } from "../git/repository";
import { CHECKOUT } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import { isHere } from "../kernel/rules/placement";
import { maskSecrets } from "../kernel/secrets";
import { getGoal, getTodo, ofGoal } from "../kernel/state";
import { count } from "../kernel/text";
import type { WorkDiff } from "../kernel/views/review";
import type { TurnView } from "../kernel/views/turn";
import type { Trees } from "../runner/host";
import type { Workspace } from "../store/workspace";
import { sentFiles, spansHere } from "./shared-spans";

interface Source {
  readonly store: Workspace;
  readonly trees: Pick<Trees, "checkpoint"> & {
    openWatched(workingTree: string): Promise<Repository>;
  };
}

interface Spanned {
  readonly span: Span;
  readonly gaps: string[];
}

/** Where git cannot tell, the reviewer is told so, and reads the files themselves. */
export async function diffForReview(source: Source, todoId: string): Promise<WorkDiff> {
  try {
    const repository = await source.trees.openWatched(CHECKOUT);
    const { span, gaps } = await spanOfTodo(source, repository, todoId);
    const changes = await changesIn(repository, span, { renames: true });
    const patch = (await patchOf(repository, span)).toString();
    return {
      files: changes.map(({ path }) => repository.fromWorkspace(path)),
      patch: maskSecrets(patch, source.store.context().machine.secrets()),
      gaps,
    };
  } catch (error) {
    return { files: [], patch: "", gaps: [`There is no diff. ${Refusal.from(error).message}`] };
  }
}

export function spanOfTodo(source: Source, repository: Repository, id: string): Promise<Spanned> {
  const { reviewsGoal, goalId } = getTodo(source.store.context().state, id);
  if (reviewsGoal) return spanOfGoal(source, repository, goalId);
  const turns = [...source.store.history({ parts: ["turns"], about: [id] }).turns.values()];
  return spanOfTurns(source.store, repository, turns);
}

export async function spanOfGoal(
  { store, trees }: Source,
  repository: Repository,
  id: string,
): Promise<Spanned> {
  const goal = getGoal(store.context().state, id);
  const { branch } = goal;
  const turns = [...store.history({ parts: ["turns"], goalId: id }).turns.values()];
  if (!branch) return spanOfTurns(store, repository, turns);
  const after =
    (await (isHere(store.context(), goal)
      ? trees.checkpoint(branch.name)
      : sentFiles(store, repository, goal))) ?? branch.tip;
  const unmerged = ofGoal(store.context().state.todos, id).filter(
    ({ worktree }) => worktree && worktree !== branch.name,
  );
  const gaps = unmerged.map(
    (todo) => `${todo.id} is not merged yet; see \`loopx todo diff ${todo.id}\`.`,
  );
  return { span: { before: branch.start, after }, gaps };
}

async function spanOfTurns(
  store: Workspace,
  repository: Repository,
  turns: readonly TurnView[],
): Promise<Spanned> {
  const settled = turns.filter(({ outcome, reverted }) => outcome !== null && !reverted);
  const changing = settled.filter(({ changed_file_count }) => changed_file_count !== 0);
  const taken = changing.flatMap(({ checkpoints }) => checkpoints ?? []);
  const spans = await spansHere(store, repository, turns[0]?.goal_id ?? "", taken);
  const ids = spans.map(({ before, after }) => `${before}\n${after}\n`).join("");
  const answers = await repository.withCheckpoints().text(["cat-file", "--batch-check"], ids);
  const kept = spans.filter(
    ({ before, after }) => ![before, after].some((id) => answers.includes(`${id} missing`)),
  );
  const unseen = changing.length - kept.length;
  const gaps =
    unseen > 0 ? [`Left out: ${count(unseen, "turn")} with no checkpoints, or pruned ones.`] : [];
  return { span: await combine(repository, kept), gaps };
}
