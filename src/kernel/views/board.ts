import type { Context, Goal, State, Todo } from "../model";
import { asHolder } from "../rules/placement";
import { aheadInSequence } from "../rules/sequence";
import { comesBefore } from "../rules/should-run";
import { isClosed, ofGoal, proofOf, unclosedTodos } from "../state";
import { type GoalView, goalView } from "./goal";
import { type TodoView, todoView } from "./todo";

export interface BoardView {
  readonly goal: GoalView;
  /** In the order in which they would run. */
  readonly unclosed: readonly TodoView[];
  readonly closedCount: number;
  /** Done todos, latest first, and then dropped ones. They only grow, so they are made on demand. */
  closed(): readonly TodoView[];
  /** How many gates, alerts and todos wait for the owner. */
  readonly needs_you: number;
  /** Whether the owner chose not to merge its branch as it is now. */
  readonly isUnmerged?: boolean;
  /** Set on a goal that is only shown, because Python LoopX keeps it. */
  readonly readOnly?: { readonly label: string; readonly sourceId: string };
}

export function boardView(context: Context, goal: Goal): BoardView {
  const { state, now } = context;
  const held = asHolder(context, goal);
  const aheadOf = aheadInSequence(state);
  const unclosed = unclosedTodos(state, goal.id)
    .sort((a, b) => (comesBefore(a, b, now) ? -1 : Number(comesBefore(b, a, now))))
    .map((todo) => todoView(held, todo, aheadOf));
  let closedViews: TodoView[] | undefined;
  const closed = (): TodoView[] => {
    closedViews ??= closedTodos(state, goal).map((todo) => todoView(held, todo, aheadOf));
    return closedViews;
  };
  const closedCount = state.todos.entriesOf(goal.id).length - unclosed.length;
  const view = goalView(context, goal);
  const withOwner = unclosed.filter(({ column }) => column === "needs_you").length;
  const needs_you = view.gates.length + view.alerts.length + withOwner;
  const isUnmerged = goal.branch !== undefined && goal.branch.declined === goal.branch.tip;
  return { goal: view, unclosed, closedCount, closed, needs_you, isUnmerged };
}

function closedTodos({ todos }: State, goal: Goal): Todo[] {
  // Evidence is numbered in the order it was added.
  const closedAs = (todo: Todo): number => Number(proofOf(todo)?.id.slice(1) ?? 0);
  return ofGoal(todos, goal.id)
    .filter(isClosed)
    .reverse()
    .sort((a, b) => closedAs(b) - closedAs(a));
}

export function allTodos({ unclosed, closed }: Pick<BoardView, "unclosed" | "closed">): TodoView[] {
  return [...unclosed, ...closed()];
}
