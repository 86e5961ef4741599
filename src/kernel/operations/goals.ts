import * as z from "zod/mini";
import type { Draft } from "../draft";
import { MAX_WINDOW_HOURS } from "../limits";
import type { Goal, GoalSettings, State } from "../model";
import { DEFAULT_SETTINGS, SETTINGS, settingValues } from "../model/settings";
import { Refusal } from "../refusal";
import { outdateAcceptance, oweReplan } from "../rules/effects";
import { followCheckout } from "../rules/open-turn";
import { isClosed, ofGoal } from "../state";
import * as field from "./fields";
import { base, mergeEdit } from "./merge-edit";
import { given, goalFor, invalid, operation, refuseIfDone, requireOwner } from "./operation";
import { allowCommands, changesTo, settingFields } from "./settings";

const editInput = z.strictObject({
  goal_id: field.goalId,
  objective: z.optional(field.text),
  base,
  ...settingFields,
});

export const addGoal = operation({
  input: z.strictObject({
    objective: field.text,
    goal_id: z.optional(field.newGoalId),
    ...settingFields,
  }),
  rule(draft, input) {
    if (SETTINGS.some(([key, { group }]) => group !== "aims" && input[key] !== undefined)) {
      requireOwner(draft.actor, "choose how a goal is run");
    }
    const goalId = input.goal_id ?? freshGoalId(draft.state, input.objective);
    if (draft.state.goals.has(goalId)) {
      const next = "Choose another --goal-id, or change it with `loopx goal edit`.";
      throw new Refusal("goal_exists", `There is already a goal ${goalId}.`, next);
    }
    const defaults = { ...DEFAULT_SETTINGS, objective: input.objective };
    const settings = { ...defaults, ...changesTo(defaults, input) };
    allowCommands(draft, input);
    const unreviewed = draft.actor.kind !== "owner";
    draft.emit({ type: "goal_added", goalId, settings, unreviewed });
    if (!unreviewed) return { message: `Added goal ${goalId}.`, goal_id: goalId };
    // A new goal brings a new quota, so an agent's waits for the owner's review.
    draft.emit({ type: "plan_set", goalId, plan: "proposed", proposedCriteria: [] });
    return {
      message: `Proposed goal ${goalId}. It runs once the owner approves.`,
      goal_id: goalId,
    };
  },
});

export const editGoal = operation({
  ownerOnly: "change a goal",
  input: editInput,
  rule(draft, edit) {
    const goal = goalFor(draft, edit.goal_id);
    const input = mergeEdit(edit, { ...settingValues(goal), objective: goal.objective });
    if (Object.keys(given(input)).every((key) => key === "goal_id")) {
      throw invalid("No change was given.");
    }
    const changes = changesTo(goal, input);
    allowCommands(draft, input);
    if (Object.keys(changes).length > 0)
      draft.emit({ type: "goal_edited", goalId: goal.id, changes });
    const changed = (["objective", "constraints", "criteria"] as const).filter(
      (key) => key in changes,
    );
    if (changed.length > 0) outdateAcceptance(draft, goal.id);
    if (goal.status === "done" && changed.length > 0)
      return { message: amendDone(draft, goal, changes), goal_id: goal.id };
    const todos = ofGoal(draft.state.todos, goal.id);
    const underWay = goal.plan === "approved";
    const affected =
      todos.some((todo) => !isClosed(todo)) || changed.some((key) => key !== "criteria");
    if (changed.length === 0 || !underWay || !affected) {
      return { message: `Updated goal ${goal.id}.`, goal_id: goal.id };
    }
    oweReplan(draft, goal.id, "owner", `The owner changed the goal's ${changed.join(" and ")}.`);
    const message = `Updated goal ${goal.id}. The next turn will rethink the plan.`;
    return { message, goal_id: goal.id };
  },
});

/** A new criterion has to be met. New wording alone must not set agents to work. */
function amendDone(draft: Draft, goal: Goal, { criteria = [] }: Partial<GoalSettings>): string {
  if (criteria.every(({ text }) => goal.criteria.some((met) => met.text === text)))
    return `Updated goal ${goal.id}. It stays done; adding a todo reopens it.`;
  draft.emit({ type: "goal_status_set", goalId: goal.id, status: "active" });
  return `Reopened goal ${goal.id}, since it has a new criterion.`;
}

const FILLER_WORDS = new Set(["a", "an", "the", "to", "of", "in", "for", "and", "s"]);

export function freshGoalId(state: State, objective: string): string {
  const unaccented = objective.normalize("NFKD").replace(/\p{M}/gu, "");
  const words = unaccented.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const telling = words.filter((word) => !FILLER_WORDS.has(word)).slice(0, 3);
  const base = telling.join("-").slice(0, 32) || "goal";
  let id = base;
  for (let suffix = 2; state.goals.has(id); suffix += 1) id = `${base}-${suffix}`;
  return id;
}

function setStatus(draft: Draft, goalId: string | undefined, status: "active" | "paused"): Goal {
  const goal = goalFor(draft, goalId);
  refuseIfDone(goal);
  if (goal.status !== status) draft.emit({ type: "goal_status_set", goalId: goal.id, status });
  return goal;
}

export const pauseGoal = operation({
  ownerOnly: "pause a goal",
  input: z.strictObject({ goal_id: field.goalId }),
  rule(draft, input) {
    const { id } = setStatus(draft, input.goal_id, "paused");
    const running = ofGoal(draft.state.turns, id).some(({ runner }) => runner !== null);
    const rest = running ? " The running turn will finish; Stop ends it now." : "";
    return { message: `Paused goal ${id}.${rest}`, goal_id: id };
  },
});

export const resumeGoal = operation({
  ownerOnly: "resume a goal",
  input: z.strictObject({ goal_id: field.goalId }),
  rule(draft, input) {
    const { id, checkoutBranch, alerts } = setStatus(draft, input.goal_id, "active");
    for (const { id: alertId, stop } of alerts) {
      if (stop?.kind === "paused") draft.emit({ type: "alert_dismissed", goalId: id, alertId });
    }
    const branch = draft.machine.branch();
    if (checkoutBranch !== undefined && branch !== null && branch !== checkoutBranch) {
      followCheckout(draft, id);
      return {
        message: `Goal ${id} goes on with ${branch}, and no longer ${checkoutBranch}.`,
        goal_id: id,
      };
    }
    return { message: `Resumed goal ${id}.`, goal_id: id };
  },
});

const WINDOW_PROBLEM = `must be more than 0 and at most ${MAX_WINDOW_HOURS}`;
const AMOUNT_PROBLEM = "must be a number, 0 or more";
const amount = z.number(AMOUNT_PROBLEM).check(z.gte(0, AMOUNT_PROBLEM));

export const setQuota = operation({
  ownerOnly: "change the quota",
  input: z.strictObject({
    goal_id: field.goalId,
    slots: z.optional(field.wholeNumber(0)),
    turns: z.optional(field.wholeNumber(0)),
    window_hours: z.optional(
      z
        .number(WINDOW_PROBLEM)
        .check(z.gt(0, WINDOW_PROBLEM), z.lte(MAX_WINDOW_HOURS, WINDOW_PROBLEM)),
    ),
    minutes: z.nullish(amount),
    tokens: z.nullish(field.wholeNumber(0)),
    usd: z.nullish(amount),
    base,
  }),
  rule(draft, { goal_id, ...edit }) {
    const goal = goalFor(draft, goal_id);
    const current = { ...goal.quota, window_hours: goal.quota.windowHours };
    const { window_hours, ...ceilings } = mergeEdit(edit, current);
    const changes = given({ ...ceilings, windowHours: window_hours });
    if (Object.keys(changes).length === 0) throw invalid("No ceiling was given.");
    const quota = { ...goal.quota, ...changes };
    draft.emit({ type: "goal_edited", goalId: goal.id, changes: { quota } });
    return { message: `Updated the quota of ${goal.id}.`, goal_id: goal.id };
  },
});
