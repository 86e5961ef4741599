import type { Commit, Event } from "../../src/kernel/events";
import * as operations from "../../src/kernel/operations";
import type { Sitting } from "./agents";
import { entry } from "./ledger";
import type { World } from "./world";

/** By goal. Between them: each mode, and a reviewer that is sometimes the author. */
export const REVIEWERS = {
  checkout: { reviewer: "codex", review: "all" },
  docs: { reviewer: "claude", review: "doubts" },
  upgrade: { reviewer: "claude", review: "end" },
};

export function review({ world, call }: Sitting, todo_id: string): Promise<unknown> {
  if (world.random.chance(0.55)) return call(operations.passWork, { todo_id });
  const finding = { file: "src/a.ts", line: 3, text: "It rounds twice. ".repeat(30), excerpt: "x" };
  return call(operations.returnWork, { todo_id, findings: Array(8).fill(finding) });
}

interface Case {
  author?: string;
  isPassed?: boolean;
  returns: number;
  /** The agent of each turn that ran to its end, or died, with no answer. */
  silent: string[];
}

/** Holds reviews to their promises: none is skipped, none is the author's, and each ends. */
export class Reviews {
  private readonly cases = new Map<string, Case>();

  constructor(private readonly world: World) {}

  judge(event: Event, { actor }: Commit): void {
    const { ledger, coverage } = this.world;
    if (event.type === "completion_reported")
      Object.assign(this.caseOf(event.todoId), { author: event.by, isPassed: false, silent: [] });
    if (event.type === "review_given") {
      coverage.saw(`review: ${event.review.result}`);
      this.judgeAnswer(event.todoId, event.review.result, actor);
    }
    if (event.type === "turn_started" && event.turn.subject.kind === "review") {
      const { returns, silent } = this.caseOf(event.turn.subject.todoId);
      if (returns >= 2 || silent.filter((id) => id === event.turn.agentId).length >= 2)
        this.world.fail("A review ends", event.turn.id);
      coverage.saw(`review: ${entry(ledger.goals, event.turn.goalId).settings.review}`);
    }
    if (event.type === "turn_settled") {
      const { subject, agentId } = entry(ledger.turns, event.turnId);
      const { outcome } = event.result;
      if (subject.kind === "review") coverage.saw(`review: ${outcome}`);
      if (subject.kind === "review" && ["no_progress", "lost", "timed_out"].includes(outcome))
        this.caseOf(subject.todoId).silent.push(agentId);
    }
    // An owner who reopens or defers the todo sends it round again, as by answering its gate.
    if (event.type === "todo_status_set" && actor === "owner")
      this.caseOf(event.todoId).returns = 0;
    if (event.type === "todo_status_set" && event.status === "done") this.judgeDone(event.todoId);
  }

  private judgeAnswer(todoId: string, result: string, actor: string): void {
    const seen = this.caseOf(todoId);
    const hasTurn = [...this.world.ledger.turns.values()].some(
      ({ subject, agentId, runner }) =>
        runner && agentId === actor && subject.kind === "review" && subject.todoId === todoId,
    );
    if (actor !== "owner" && (!hasTurn || actor === seen.author))
      this.world.fail("No author reviews its own work", `${actor} reviewed ${todoId}`);
    seen.isPassed = result === "passed";
    seen.returns = actor === "owner" || seen.isPassed ? 0 : seen.returns + 1;
  }

  private judgeDone(todoId: string): void {
    const { goal, fields } = entry(this.world.ledger.todos, todoId);
    const { reviewer, review } = goal.settings;
    const { author, isPassed } = this.caseOf(todoId);
    const isDue = fields.reviewsGoal || review === "all" || (review === "doubts" && !fields.check);
    if (reviewer && isDue && author !== "owner" && !isPassed)
      this.world.fail("No work skips its review", todoId);
    this.cases.delete(todoId);
  }

  private caseOf(todoId: string): Case {
    if (!this.cases.has(todoId)) this.cases.set(todoId, { returns: 0, silent: [] });
    return entry(this.cases, todoId);
  }
}
