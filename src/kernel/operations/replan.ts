import * as z from "zod/mini";
import type { Draft } from "../draft";
import type { Goal } from "../model";
import { Refusal } from "../refusal";
import { addEvidence, oweReplan, recordReplan } from "../rules/effects";
import { trigger } from "../rules/monitors";
import { getGoal, getMonitor } from "../state";
import { oneLine } from "../text";
import * as field from "./fields";
import { goalFor, invalid, operation, refuseIfDone, requireOwner, unclosedTodo } from "./operation";
import {
  addTodoTo,
  beginPlanning,
  knownTodos,
  type NewTodo,
  newTodo,
  replaceTodo,
  retireTodo,
} from "./planning";
import { criteriaOf } from "./settings";

export const addClaimedEvidence = operation({
  observes: true,
  input: z.strictObject({
    goal_id: field.goalId,
    todo_id: z.optional(field.id),
    text: field.text,
    invalidates: field.list(field.id),
    invalidates_plan: field.flag,
  }),
  rule(draft, { goal_id, todo_id, text, invalidates = [], invalidates_plan = false }) {
    const goal = goalFor(draft, goal_id, todo_id ?? invalidates[0]);
    const todoIds = knownTodos(draft.state, goal, invalidates);
    const [turn] = draft.ownTurns();
    const fields = { goalId: goal.id, todoId: todo_id ?? null, text, by: draft.actorName };
    const evidence = addEvidence(draft, { ...fields, kind: "claimed" }, { news: true });
    if (turn?.subject.kind === "monitor" && !turn.marks.includes("triggered")) {
      draft.mark(turn.id, "triggered");
      trigger(draft, getMonitor(draft.state, turn.subject.monitorId), evidence);
    }
    const receipt = { evidence_id: evidence.id, goal_id: goal.id };
    if (todoIds.length === 0 && !invalidates_plan) {
      return { message: `Recorded ${evidence.id} as a claim.`, ...receipt };
    }
    refuseIfDone(goal);
    const what = todoIds.length > 0 ? todoIds.join(", ") : "an assumption";
    const cause = `${evidence.id} invalidates ${what}: ${oneLine(text, 600)}`;
    oweReplan(draft, goal.id, "evidence", cause);
    return { message: `Recorded ${evidence.id}. A replan is owed.`, ...receipt };
  },
});

const replanInput = z.strictObject({
  goal_id: field.goalId,
  reason: field.text,
  add: field.list(newTodo),
  replace: field.list(z.strictObject({ todo_id: field.id, with: field.list(newTodo) })),
  retire: field.list(field.id),
  keep: field.list(field.id),
  accept: field.list(field.text),
  accept_commands: field.list(field.command),
});
type ReplanInput = z.output<typeof replanInput>;

export const replan = operation({
  input: replanInput,
  rule(draft, input) {
    const { reason, add = [], replace = [], retire = [], keep = [] } = input;
    // A live monitor is a plan too, and may be all that is left of one.
    const kept = keep.filter((id) => !draft.state.monitors.get(id)?.live);
    const goal = goalFor(draft, input.goal_id, retire[0] ?? kept[0] ?? replace[0]?.todo_id);
    for (const id of kept) unclosedTodo(draft, goal.id, id);
    refuseNoop(goal, input);
    beginPlanning(draft, goal.id);
    proposeCriteria(draft, getGoal(draft.state, goal.id), input);
    const added: string[] = [];
    for (const todo of add) {
      draft.allowIfOwner(todo.check);
      added.push(addTodoTo(draft, goal, withIds(todo, added)));
    }
    const successors = replace.flatMap((change) => {
      if (!change.with?.length) throw invalid(`Nothing replaces ${change.todo_id}; retire it.`);
      const replacements = change.with.map((todo) => withIds(todo, added));
      return replaceTodo(draft, unclosedTodo(draft, goal.id, change.todo_id), replacements, reason);
    });
    for (const id of new Set(retire)) retireTodo(draft, unclosedTodo(draft, goal.id, id), reason);
    recordReplan(draft, goal.id, reason, draft.ownTurns(goal.id)[0]?.id);
    const parts = Object.entries({ added: [...added, ...successors], retired: retire, kept: keep })
      .filter(([, ids]) => ids.length > 0)
      .map(([verb, ids]) => `${verb} ${ids.join(", ")}`);
    const proposed = getGoal(draft.state, goal.id).plan === "proposed";
    return {
      message: `Replanned: ${parts.join("; ")}.${proposed ? " The owner reviews it next." : ""}`,
      goal_id: goal.id,
      added: [...added, ...successors],
      retired: retire,
      kept: keep,
    };
  },
});

/** Keeping todos answers new evidence or the owner, but cannot cure a stall or an empty plan. */
function refuseNoop(goal: Goal, { add, replace, retire, keep }: ReplanInput): void {
  if (add?.length || replace?.length || retire?.length) return;
  if (keep?.length && goal.replanCauses.length > 0) return;
  throw new Refusal(
    "replan_noop",
    "That replan changes nothing.",
    goal.replanCauses.length > 0
      ? "Add, replace or retire a todo, name the todos or monitors to keep, or open a gate."
      : "Add, replace or retire a todo, or open a gate.",
  );
}

function proposeCriteria(draft: Draft, goal: Goal, input: ReplanInput): void {
  const known = [...goal.criteria, ...goal.proposedCriteria];
  const criteria = criteriaOf(input.accept ?? [], input.accept_commands ?? []).filter(
    (criterion) => !known.some(({ text }) => text === criterion.text),
  );
  if (criteria.length === 0) return;
  if (goal.plan === "proposed") {
    const proposedCriteria = [...goal.proposedCriteria, ...criteria];
    draft.emit({ type: "plan_set", goalId: goal.id, plan: "proposed", proposedCriteria });
    return;
  }
  requireOwner(draft.actor, "change acceptance once a plan is approved");
  for (const { command } of criteria) draft.allowIfOwner(command);
  const changes = { criteria: [...goal.criteria, ...criteria] };
  draft.emit({ type: "goal_edited", goalId: goal.id, changes });
}

/** In `after`, "#2" stands for the second todo that the same replan adds. */
function withIds(todo: NewTodo, added: readonly string[]): NewTodo {
  const after = todo.after?.map((id) => {
    const earlier = id.startsWith("#") ? added[Number(id.slice(1)) - 1] : id;
    if (earlier === undefined) throw invalid(`${id} is not an earlier item of "add".`);
    return earlier;
  });
  return { ...todo, after };
}
