import type { Outcome, State } from "../model";
import { labelOfDoubt } from "../reasons/doubt";
import { openDoubts } from "../rules/doubts";
import { isProgress } from "../rules/settle";
import { getGoal, ofGoal, proofOf } from "../state";
import { oneLine } from "../text";
import { type AssumptionView, assumptionViews } from "./assumption";
import { subjectOf } from "./headline";
import type { Happening, History } from "./history";
import type { TurnView } from "./turn";

/** What a set of turns cost. A figure that no turn reported is null, never zero. */
export interface CostView {
  readonly turns: number;
  readonly turns_with_progress: number;
  readonly minutes: number;
  readonly tokens: number | null;
  readonly usd: number | null;
  /** Whether any of `usd` comes from a price table. */
  readonly usd_estimated: boolean;
  readonly turns_with_unknown_usd: number;
}

export interface Highlight extends Pick<Happening, "id" | "text" | "from"> {
  /** A completion's kind is that of its evidence. */
  readonly kind: Happening["kind"] | "verified" | "claimed" | "failure" | "doubt";
}

export interface DigestView {
  readonly cost: CostView;
  readonly verified: number;
  readonly claimed: number;
  readonly triggers: number;
  readonly replans: number;
  readonly failures: number;
  /** Open doubts about the todos that were done, and about the goal's final run. */
  readonly doubts: number;
  /** How many of the todos that were done stand among the doubts. */
  readonly done_in_doubt: number;
  readonly assumptions: readonly AssumptionView[];
  /** The latest doubts, then the latest failed turns, then completions, triggers and finishes. */
  readonly highlights: readonly Highlight[];
}

export const HIGHLIGHTS = 3;

export function isEventful({ cost, highlights, replans, assumptions }: DigestView): boolean {
  return cost.turns + highlights.length + replans + assumptions.length > 0;
}

type Milestones = Pick<History, "milestones" | "turns">;

/** Whoever makes many digests narrows a long history once, rather than for each goal. */
export function milestonesAfter({ milestones, turns }: Milestones, since: number): Milestones {
  return { turns, milestones: milestones.filter(({ to }) => (to ?? 0) > since) };
}

/** What happened to a goal after a time. */
export function digestOf(
  state: State,
  history: Milestones,
  goalId: string,
  since: number,
  most = HIGHLIGHTS,
): DigestView {
  const recent = milestonesAfter(history, since).milestones.filter(
    (each) => each.goalId === goalId,
  );
  const ofKind = (wanted: Happening["kind"]): Happening[] =>
    recent.filter(({ kind }) => kind === wanted);
  // A todo that was reopened is not done, and one that was done twice counts once.
  const completions = new Map(ofKind("completion").map((each) => [each.id, each]));
  const done = [...completions.values()].filter(({ id }) => proofOf(state.todos.get(id)));
  const verified = done.filter(({ id }) => proofOf(state.todos.get(id))?.kind === "verified");
  const finish = state.goals.get(goalId)?.status === "done" ? ofKind("finish").slice(-1) : [];
  const turns = ofKind("turn").flatMap(({ id }) => history.turns.get(id) ?? []);
  const failures = turns.filter(isFailure).map(failureOf);
  const doubts = doubtsAbout(state, goalId, done, since);
  const undoubted = done.filter(({ id }) => !doubts.some((doubt) => doubt.id === id));
  const others = [...undoubted, ...ofKind("trigger"), ...finish].map((each) => ({
    ...highlightOf(each),
    kind: proofOf(state.todos.get(each.id))?.kind ?? each.kind,
  }));
  return {
    cost: costOf(turns),
    verified: verified.length,
    claimed: done.length - verified.length,
    triggers: ofKind("trigger").length,
    replans: ofKind("replan").length,
    assumptions: assumptionViews(getGoal(state, goalId), since),
    failures: failures.length,
    doubts: doubts.length,
    done_in_doubt: done.length - undoubted.length,
    highlights: [doubts, failures, others].flatMap((each) => latest(each, most)),
  };
}

/** A doubt that names no todo comes from the goal's final run, and stands under its sign-off. */
function doubtsAbout(
  state: State,
  goalId: string,
  done: readonly Happening[],
  since: number,
): Highlight[] {
  const signOff = ofGoal(state.gates, goalId).find(
    ({ kind, openedAt }) => kind === "signoff" && openedAt > since,
  );
  const finalRun = signOff && { id: signOff.id, text: "the final run", from: signOff.openedAt };
  return openDoubts(getGoal(state, goalId)).flatMap((doubt): Highlight[] => {
    const { todoIds } = doubt;
    const about = todoIds.length === 0 ? finalRun : done.find(({ id }) => todoIds.includes(id));
    if (!about) return [];
    const text = `${labelOfDoubt(doubt)}: ${oneLine(about.text)}`;
    return [{ kind: "doubt", id: about.id, text, from: about.from }];
  });
}

function latest(highlights: readonly Highlight[], most: number): Highlight[] {
  return highlights
    .toSorted((a, b) => a.from - b.from)
    .slice(-most)
    .reverse();
}

function highlightOf({ kind, id, text, from }: Happening): Highlight {
  return { kind, id, text: oneLine(text), from };
}

const FAILURES: Partial<Record<Outcome, string>> = {
  check_failed: "failed its check",
  failed: "failed",
  timed_out: "timed out",
  lost: "was lost",
};

export function isFailure({ outcome }: TurnView): boolean {
  return outcome !== null && outcome in FAILURES;
}

function failureOf(turn: TurnView): Highlight {
  const { turn_id: id, outcome, started_at } = turn;
  const text = `Turn ${id} on ${subjectOf(turn)} ${outcome && FAILURES[outcome]}`;
  return { kind: "failure", id, text, from: Date.parse(started_at ?? "") };
}

export function costOf(turns: readonly TurnView[]): CostView {
  return sumOfCosts(turns.map(costOfTurn));
}

function costOfTurn(turn: TurnView): CostView {
  const { minutes, tokens, usd, usd_estimated } = turn;
  const counts = { turns: 1, turns_with_progress: Number(isProgress(turn.outcome)) };
  return {
    ...counts,
    minutes: minutes ?? 0,
    tokens,
    usd,
    usd_estimated,
    turns_with_unknown_usd: Number(usd === null),
  };
}

export function sumOfCosts(all: readonly CostView[]): CostView {
  const costs = all.filter(({ turns }) => turns > 0);
  const total = (figure: Exclude<keyof CostView, "usd_estimated">): number =>
    costs.reduce((sum, cost) => sum + (cost[figure] ?? 0), 0);
  const known = (figure: "tokens" | "usd"): number | null =>
    costs.length > 0 && costs.every((cost) => cost[figure] === null) ? null : total(figure);
  return {
    turns: total("turns"),
    turns_with_progress: total("turns_with_progress"),
    minutes: total("minutes"),
    tokens: known("tokens"),
    usd: known("usd"),
    usd_estimated: costs.some((cost) => cost.usd_estimated),
    turns_with_unknown_usd: total("turns_with_unknown_usd"),
  };
}
