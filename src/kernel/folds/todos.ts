import type * as events from "../events";
import { KEPT_AUTHORS_WORDS_BYTES, KEPT_CHANGED_FILES, KEPT_REVIEWS } from "../limits";
import type { Changes, State } from "../model";
import { getGoal, getTodo, isClosed, isHandedIn } from "../state";
import { clip } from "../text";

import { type Folds, patchTodo, takeId } from "./fold";

const OPEN = { kind: "open" } as const;

export const TODO_FOLDS: Folds<events.TodoEvent> = {
  todo_added: (state, { todoId, goalId, addedBy, fields }) => {
    takeId(state, "T", todoId);
    const { id } = getGoal(state, goalId);
    const todo = { ...fields, id: todoId, goalId: id, addedBy };
    state.todos.set({ ...todo, status: "open", stage: OPEN });
  },
  todo_edited: (state, { todoId, changes }) => patchTodo(state, todoId, changes),
  todo_status_set: (state, event) => {
    const { todoId, status, reason, retiredBy, deferral, successors, evidence: proof } = event;
    const stage = proof ? ({ kind: "done", proof } as const) : OPEN;
    const changes = { status, stage, reason, retiredBy, deferral, successors };
    patchTodo(state, todoId, { ...changes, turnsWithoutProgress: undefined });
    if (status === "done") resolveReviews(state, todoId);
    if (successors) handOnReviews(state, todoId, successors.at(-1));
    if (!isClosed(getTodo(state, todoId))) return;
    patchTodo(state, todoId, { claimedBy: undefined, handoff: undefined, lastAttempt: undefined });
  },
  todo_claimed: (state, { todoId, by: claimedBy }) => {
    const { handoff } = getTodo(state, todoId);
    patchTodo(state, todoId, { claimedBy, handoff: handoff && { ...handoff, reservedUntil: 0 } });
  },
  todo_released: (state, { todoId }) => patchTodo(state, todoId, { claimedBy: undefined }),
  todo_handed_off: (state, { todoId, handoff }) => patchTodo(state, todoId, { handoff }),
  todo_attempted: (state, { todoId, attempt }) =>
    patchTodo(state, todoId, { lastAttempt: attempt }),
  todo_stall_counted: (state, { todoId, turnsWithoutProgress }) =>
    patchTodo(state, todoId, { turnsWithoutProgress }),
  completion_reported: (state, { todoId, by, text }) => {
    const authorsWords = clip(text, KEPT_AUTHORS_WORDS_BYTES);
    patchTodo(state, todoId, {
      stage: { kind: "reported", by, text, seq: state.seq },
      authorsWords,
    });
    addAuthor(state, todoId, by);
  },
  completion_refuted: (state, { todoId }) =>
    isHandedIn(getTodo(state, todoId)) && patchTodo(state, todoId, { stage: OPEN }),
  check_ran_before: (state, { todoId, result }) =>
    patchTodo(state, todoId, { checkBefore: result }),
  trial_ended: (state, { todoId, trial }) => {
    const { stage } = getTodo(state, todoId);
    if (stage.kind === "reported") patchTodo(state, todoId, { stage: { ...stage, trial } });
  },
  review_owed: (state, { todoId, submission }) =>
    patchTodo(state, todoId, { stage: { kind: "in_review", ...submission } }),
  review_given: (state, { todoId, review }) => {
    const { reviews = [] } = getTodo(state, todoId);
    patchTodo(state, todoId, { reviews: [...reviews, review].slice(-KEPT_REVIEWS) });
  },
  merge_owed: (state, { todoId, proof, gain }) =>
    patchTodo(state, todoId, { stage: { kind: "checked", proof, gain } }),
  todo_worktree_set: (state, { todoId, worktree, conflicts }) =>
    patchTodo(state, todoId, { worktree: worktree ?? undefined, conflicts }),
  todo_moved: (state, { todoId, before }) => state.todos.move(getTodo(state, todoId).id, before),
};

export function addChanges(state: State, todoId: string, { count, files }: Changes): void {
  const { mustFail, coversScope, changeCount = 0, changedFiles = [] } = getTodo(state, todoId);
  const all = [...new Set([...changedFiles, ...files])];
  patchTodo(state, todoId, {
    changeCount: changeCount + count,
    changedFiles: mustFail || coversScope ? all : all.slice(0, KEPT_CHANGED_FILES),
  });
}

export function addAuthor(state: State, todoId: string, author: string): void {
  const { authors = [] } = getTodo(state, todoId);
  patchTodo(state, todoId, { authors: [...authors.filter((each) => each !== author), author] });
}

/** Replacing a todo is no way around what its reviews ask for. */
function handOnReviews(state: State, todoId: string, successorId: string | undefined): void {
  const { reviews, authors } = getTodo(state, todoId);
  if (!reviews || !successorId) return;
  patchTodo(state, successorId, { reviews, authors });
  patchTodo(state, todoId, { reviews: undefined });
}

function resolveReviews(state: State, todoId: string): void {
  const reviews = getTodo(state, todoId).reviews?.map((each) => ({ ...each, isResolved: true }));
  if (reviews) patchTodo(state, todoId, { reviews });
}
