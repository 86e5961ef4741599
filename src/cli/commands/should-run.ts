import { HARNESS_NAMES } from "../../kernel/names";
import { askShouldRun, type DecisionView, orUnhealthy } from "../../kernel/views/decision";
import type { Call } from "../call";
import { decisionLines } from "../render";
import { type CommandSpec, EXIT, type Reply } from "../spec";

export const shouldRunCommand: CommandSpec = {
  name: "quota should-run",
  summary: "Answer whether an agent should run now, and on what. Writes nothing",
  examples: ["quota should-run", "quota should-run --agent-id codex --exit-code --format json"],
  options: {
    "--harness <name>": { help: "answer for this harness, which may be backing off" },
    "--exit-code": { help: "exit with 3 when the answer is no" },
  },
  run: (call) => answerShouldRun(call),
};

export async function answerShouldRun(
  call: Call,
  first?: () => Promise<void>,
): Promise<Reply & { readonly json: DecisionView }> {
  const question = { goalId: call.goalId, harness: call.oneOf("harness", HARNESS_NAMES) };
  const view = await orUnhealthy(async () => {
    await first?.();
    return askShouldRun(call.current(), call.actor, question);
  });
  const exitCode = call.input.exit_code && !view.should_run ? EXIT.shouldNotRun : 0;
  return { json: view, lines: () => decisionLines(view), exitCode };
}
