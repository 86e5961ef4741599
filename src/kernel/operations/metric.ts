import * as z from "zod/mini";
import { Refusal } from "../refusal";
import { outdateAcceptance } from "../rules/effects";
import { addExperiment, isExperiment } from "../rules/metric";
import { unclosedTodos } from "../state";
import { describeMetric } from "../views/metric";
import * as field from "./fields";
import { given, goalFor, operation, refuseIfDone, validate } from "./operation";
import { beginPlanning } from "./planning";

const definition = z.strictObject({
  command: field.command,
  better: field.oneOf(["lower", "higher"]),
  target: z.number({
    error: ({ input }) => (input === undefined ? "is missing" : "must be a number"),
  }),
});

/** What is not given stays as it is. Another command starts from a new baseline. */
export const setMetric = operation({
  ownerOnly: "set a goal's metric",
  input: z.extend(z.partial(definition), { goal_id: field.goalId }),
  rule(draft, { goal_id, ...changes }) {
    const goal = goalFor(draft, goal_id);
    refuseIfDone(goal);
    if (!goal.branch) {
      const message =
        "An experiment that gains nothing is reverted, which must not touch your checkout.";
      throw new Refusal("no_branch", message, "Run `loopx goal branch` first.");
    }
    const { baseline = null, best = null, spread, previous: _, ...earlier } = goal.metric ?? {};
    const defined = validate(definition, { ...earlier, ...given(changes) });
    const { command } = defined;
    const isSame = command === goal.metric?.command;
    const metric = {
      ...defined,
      baseline: isSame ? baseline : null,
      best: isSame ? best : null,
      spread: isSame ? spread : undefined,
    };
    const others = goal.criteria.filter(
      (criterion) => criterion.command !== command && criterion.command !== goal.metric?.command,
    );
    const criteria = [{ text: command, command }, ...others];
    draft.allowIfOwner(changes.command);
    draft.emit({ type: "goal_edited", goalId: goal.id, changes: { metric, criteria } });
    for (const todo of isSame ? [] : unclosedTodos(draft.state, goal.id)) {
      if (!isExperiment(goal, todo)) continue;
      draft.emit({ type: "todo_edited", todoId: todo.id, changes: { check: command } });
    }
    if (!unclosedTodos(draft.state, goal.id).some(({ check }) => check === command)) {
      beginPlanning(draft, goal.id);
      addExperiment(draft, goal.id, metric);
    }
    outdateAcceptance(draft, goal.id);
    const message = `Goal ${goal.id} is done when ${describeMetric(metric)}. A todo with that check is an experiment.`;
    return { message, goal_id: goal.id };
  },
});
