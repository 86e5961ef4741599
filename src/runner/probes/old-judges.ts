import type { Doubt, Finding, Goal, TurnWork } from "../../kernel/model";
import { wordDoubt } from "../../kernel/reasons/doubt";
import { Refusal } from "../../kernel/refusal";
import { provesNothing } from "../../kernel/rules/check-before";
import type { PassReview } from "../../kernel/rules/doubts";
import type { Standard } from "../../kernel/rules/standards";
import { getGoal, getTodo, turnOn } from "../../kernel/state";
import { listSome } from "../../kernel/text";
import {
  MAX_INHERITED_TURNS,
  turnNumber,
  workBeforeTodo,
  workOfOtherGoals,
  workOnGoal,
  workOnTodo,
} from "../../kernel/views/turn-work";
import type { ChangedJudges, Host } from "../host";
import type { Place } from "../prepare";
import { runForVerdict } from "./run-command";

// A command that has passed is run again with the judges as they were, if the work changed them.

/** A command that has just passed, and what counts as passing. */
export interface Pass {
  readonly command: string;
  readonly standard: Standard;
  readonly todoId?: string;
}

/** Looks behind the pass of a todo's check. */
export async function reviewPass(
  host: Host,
  todoId: string,
  pass: Pass,
  place: Place & { readonly tree: string },
  signal: AbortSignal,
): Promise<PassReview> {
  const { state } = host.store.context();
  const todo = getTodo(state, todoId);
  const goal = getGoal(state, todo.goalId);
  if (todo.mustFail) return { own: [], inherited: [] };
  // Work that had no claim starts where the last turn in its folder ended, whatever its goal.
  const turn = turnOn(state, todoId);
  const goalId = turn?.runner === null && !turn.changes ? undefined : goal.id;
  const turns = [...host.store.history({ parts: ["turns"], goalId }).turns.values()];
  const look = { host, goal, place, signal };
  const work = workOnTodo(state, goal, todo, turns, place.tree);
  const own = await findingsIn(look, work, [pass], true);
  if (work.every(({ before, after }) => before === after) && provesNothing(state, todo))
    own.push(announced(look, { code: "nothing_changed", command: pass.command }));
  if (own.some(isJudgeChanged)) return { own, inherited: [] };
  const earlier = [workBeforeTodo(state, goal, todo, turns), otherGoalsWork(look, [])];
  return { own, inherited: await inheritedFindings(look, earlier, work, [pass]) };
}

/** Holds the passes of the final run to the judges from the goal's start. */
export async function reviewFinalPasses(
  host: Host,
  passes: readonly Pass[],
  place: Place,
  signal: AbortSignal,
): Promise<Finding[]> {
  const goal = getGoal(host.store.context().state, place.goalId);
  const { turns } = host.store.history({ parts: ["turns"], goalId: goal.id });
  const look = { host, goal, place, signal };
  const work = workOnGoal(goal, [...turns.values()]);
  const own = await findingsIn(look, work, passes, true);
  if (own.some(isJudgeChanged)) return own;
  const shown = goal.doubts.filter(({ todoIds }) => todoIds.length > 0);
  return [...own, ...(await inheritedFindings(look, [otherGoalsWork(look, shown)], work, passes))];
}

const isJudgeChanged = ({ code }: Finding): boolean => code === "judge_changed";

function otherGoalsWork({ host, goal }: Look, shown: readonly Doubt[]): TurnWork[] {
  const { state } = host.store.context();
  if (goal.branch || state.goals.size === 1) return [];
  const { turns } = host.store.history({ parts: ["turns"], latest: MAX_INHERITED_TURNS });
  return workOfOtherGoals(state, goal, [...turns.values()], shown);
}

/** What follows from other work than that which is being judged. Each of `others` is one source. */
async function inheritedFindings(
  look: Look,
  others: readonly (readonly TurnWork[])[],
  work: readonly TurnWork[],
  passes: readonly Pass[],
): Promise<Finding[]> {
  const suspect: TurnWork[] = [];
  for (const turns of others) if (await changesJudges(look, turns, passes)) suspect.push(...turns);
  if (suspect.length === 0) return [];
  // With the work itself too, or one weakening could stand in for another.
  const all = [...suspect, ...work].sort((a, b) => turnNumber(a.turnId) - turnNumber(b.turnId));
  return findingsIn(look, all, passes, false);
}

/** Turns that can no longer be compared are left to their goal's final run, which says so. */
async function changesJudges(
  { host, goal, place }: Look,
  work: readonly TurnWork[],
  passes: readonly Pass[],
): Promise<boolean> {
  if (work.length === 0) return false;
  try {
    const compared = await host.compareJudges(goal, place, work);
    for (const { command } of passes) if (await compared.changedJudges(command)) return true;
    return false;
  } catch {
    return false;
  }
}

interface Look {
  readonly host: Host;
  readonly goal: Goal;
  readonly place: Place;
  readonly signal: AbortSignal;
}

async function findingsIn(
  look: Look,
  work: readonly TurnWork[],
  passes: readonly Pass[],
  countsTests: boolean,
): Promise<Finding[]> {
  const { host, goal, place } = look;
  if (work.length === 0) return [];
  const turnIds = work.map(({ turnId }) => turnId);
  const found: Finding[] = [];
  try {
    const compared = await host.compareJudges(goal, place, work);
    const lost = countsTests && (await compared.lostTests());
    if (lost) found.push({ code: "tests_removed", command: null, turnIds, ...lost });
    for (const pass of passes) {
      const { command } = pass;
      const changed = await compared.changedJudges(command);
      const { files = [] } = changed ?? {};
      // Several commands may rest on the same changes, and the owner need see those only once.
      const isShown = found.some(
        (it) => it.code === "judge_changed" && `${it.files}` === `${files}`,
      );
      const output = changed && !isShown ? await failureWithOld(look, changed, pass) : null;
      if (!changed || output === null) continue;
      const shown = await changed.show();
      found.push({ code: "judge_changed", command, files, ...shown, turnIds, output });
    }
  } catch (error) {
    const output = Refusal.from(error).message;
    found.push({ code: "judge_changed", command: passes[0]?.command ?? null, output });
  }
  return found.map((finding) => announced(look, finding));
}

function announced({ host, signal }: Look, finding: Finding): Finding {
  if (!signal.aborted) host.say("warning", `In doubt: ${wordDoubt(finding)}`);
  return finding;
}

/** What the command printed if it fails with the old judges, or null if it passes. */
function failureWithOld(
  { host, place, signal }: Look,
  changed: ChangedJudges,
  { command, ...pass }: Pass,
): Promise<string | null> {
  const label = `Again with the old judges (${listSome(changed.files, 3)})`;
  return changed
    .withOldJudges(async ({ folder, moved, leftOut }) => {
      const about = { ...place, ...pass, folder, hasOldJudges: true };
      const verdict = await runForVerdict(host, label, moved(command), about, signal);
      if (verdict?.passed) return null;
      const lacks = leftOut.length > 0 ? `\nToo large to copy: ${listSome(leftOut)}.` : "";
      return (verdict?.output ?? "") + lacks;
    })
    .catch((error: unknown) => `The run could not be made. ${Refusal.from(error).message}`);
}
