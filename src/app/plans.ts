import * as z from "zod/mini";
import { exportPlan } from "../interop/plan/export";
import { upToDate } from "../kernel/decide";
import * as field from "../kernel/operations/fields";
import { withoutSecrets } from "../kernel/secrets";
import { resolveGoal } from "../kernel/state";
import { writeOutput } from "./output-file";
import { useCase } from "./use-case";

export const exportGoal = useCase({
  input: z.strictObject({
    goal_id: field.goalId,
    file: z.optional(field.asTyped),
    force: field.flag,
  }),
  run({ store, actor }, { goal_id, file, force }) {
    const context = upToDate(store.context(), actor);
    const state = withoutSecrets(context.state, context.machine);
    const goal = resolveGoal(state, actor, goal_id);
    const markdown = exportPlan(state, goal);
    if (file === undefined) return { goal_id: goal.id, markdown };
    writeOutput(file, markdown, force);
    return { message: `Wrote goal ${goal.id} to ${file}.`, goal_id: goal.id, file };
  },
});
