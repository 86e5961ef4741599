import { changesIn, combine, type FileChange, type Span } from "../git/diff";
import type { Repository } from "../git/repository";
import type { LocalHost } from "../host/local-host";
import { spanHere, spansHere } from "../host/shared-spans";
import { spanOfGoal, spanOfTodo } from "../host/work-diff";
import { CHECKOUT } from "../kernel/model";
import { findDoubt } from "../kernel/operations/doubts";
import { Refusal } from "../kernel/refusal";
import { isHere } from "../kernel/rules/placement";
import { hasLostTurn } from "../kernel/rules/recovery";
import { getGoal, unknownId } from "../kernel/state";
import { listSome } from "../kernel/text";
import type { TurnView } from "../kernel/views/turn";
import { catchUp } from "../runner/probes";
import { runInspection } from "../runner/probes/inspect";

export interface DiffSubject {
  readonly kind: "turn" | "todo" | "gate" | "doubt" | "goal";
  readonly id: string;
}

export interface Diff {
  readonly repository: Repository;
  readonly span: Span;
  readonly files: readonly FileChange[];
  /** What it cannot show, in sentences. */
  readonly gaps: readonly string[];
}

/** What a turn, a todo or a whole goal changed, or what a gate asks about. */
export async function diffOf(host: LocalHost, subject: DiffSubject): Promise<Diff> {
  // A dead runner's turn gets its second checkpoint only when it is recorded as lost.
  if (hasLostTurn(host.store.context())) await catchUp(host);
  const repository = await host.trees.openWatched(CHECKOUT);
  const { span, gaps = [] } = await SPANS[subject.kind](host, repository, subject.id);
  return { repository, span, gaps, files: await changesIn(repository, span, { renames: true }) };
}

type SpanFinder = (
  host: LocalHost,
  repository: Repository,
  id: string,
) => Promise<{ span: Span; gaps?: string[] }>;

const SPANS: Record<DiffSubject["kind"], SpanFinder> = {
  turn: (host, repository, id) => ofTurn(host, repository, turnOf(host, id)),

  async gate(host, repository, id) {
    const { store } = host;
    const context = store.context();
    const open = context.state.gates.get(id);
    if (open && !open.outgoing && isHere(context, getGoal(context.state, open.goalId)))
      await runInspection(host, id);
    const gate = store.history({ parts: ["gates"], about: [id] }).gates.get(id);
    if (!gate) throw unknownId("gate", id);
    const turn = store
      .history({ parts: ["turns"], about: [gate.turn_id ?? ""] })
      .turns.get(gate.turn_id ?? "");
    if (gate.diff)
      return {
        span: await spanHere(store, repository, gate.goal_id, gate.diff),
        gaps: turn && (await ofTurn(host, repository, turn)).gaps,
      };
    const [reviewed] = gate.kind === "review" ? gate.blocks : [];
    if (reviewed) return spanOfTodo(host, repository, reviewed);
    const doubted = gate.doubts.flatMap(({ diff }) => diff ?? []);
    if (doubted.length > 0)
      return {
        span: await combine(repository, await spansHere(store, repository, gate.goal_id, doubted)),
      };
    const next = `\`loopx goal diff ${gate.goal_id}\` shows the goal's changes.`;
    throw new Refusal("no_changes", `${id} is a ${gate.kind} gate, which has no diff.`, next);
  },

  async doubt({ store }, repository, id) {
    const { goal, doubt } = findDoubt(store.context().state, { doubt_id: id });
    if (doubt.diff) return { span: await spanHere(store, repository, goal.id, doubt.diff) };
    throw new Refusal(
      "no_changes",
      `${id} is about no changed file.`,
      "`loopx doubt list` shows it.",
    );
  },

  todo: spanOfTodo,
  goal: spanOfGoal,
};

async function ofTurn(
  { store }: LocalHost,
  repository: Repository,
  turn: TurnView,
): Promise<{ span: Span; gaps: string[] }> {
  const own = checkpointsOf(turn);
  const span = await spanHere(store, repository, turn.goal_id, own);
  const shown = new Set(
    (await changesIn(repository, span)).map(({ path }) => repository.fromWorkspace(path)),
  );
  const others = [...(turn.changed_files ?? []), ...turn.ignored_files].filter(
    (path) => !shown.has(path),
  );
  const why =
    span.after === own.after
      ? "ignored, too large, or changed only in their permissions"
      : "secret, ignored or too large to leave the machine that ran the turn";
  return {
    span,
    gaps: others.length > 0 ? [`Not shown, as they are ${why}: ${listSome(others, 20)}.`] : [],
  };
}

export function turnOf({ store }: LocalHost, id: string): TurnView {
  const turn = store.history({ parts: ["turns"], about: [id] }).turns.get(id);
  if (!turn) throw unknownId("turn", id);
  return turn;
}

export function checkpointsOf({ turn_id: id, checkpoints, outcome, harness }: TurnView): Span {
  if (checkpoints) return checkpoints;
  if (outcome === null)
    throw new Refusal("no_changes", `Turn ${id} is still running.`, "Wait until it has ended.");
  const cause =
    harness === null
      ? "its agent never wrote back where git could take them"
      : "git could not take them when it ran";
  throw new Refusal(
    "no_changes",
    `Turn ${id} has no checkpoints, because ${cause}.`,
    "Use `git diff` instead.",
  );
}
