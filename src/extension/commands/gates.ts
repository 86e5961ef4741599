import * as operations from "../../kernel/operations";
import * as field from "../../kernel/operations/fields";
import type { GateView } from "../../kernel/views/gate";
import type { Command, Target } from "../commands";
import { pickGate } from "../pickers";
import { ask, askOptional, confirm, pick } from "../prompts";
import { runDueChecks } from "../terminal";

type Answer = Pick<Target, "choice" | "note">;

export const gateCommands: Record<string, Command> = {
  async approve(projects, target) {
    const { project, gate } = await pickGate(projects, target, "Approve");
    const { choice, note } = target.reviewed ? target : await askAnswer(gate);
    const receipt = await project.perform(operations.approveGate, {
      gate_id: gate.gate_id,
      choice,
      note,
    });
    await runDueChecks(project, gate.goal_id);
    return receipt;
  },

  async reject(projects, target) {
    const { project, gate } = await pickGate(projects, target, "Reject");
    const { gate_id } = gate;
    const buttons = target.note
      ? (["Reject"] as const)
      : (["Reject", "Reject with a Note…"] as const);
    const button = await confirm(
      `Reject ${gate_id}?`,
      `${gate.question}\n\n${gate.on_reject}`,
      ...buttons,
    );
    const question = {
      title: `Reject ${gate_id}`,
      prompt: "Why not? It goes into the next packet.",
      field: field.text,
    };
    const note = button === "Reject" ? target.note : await ask(question);
    const receipt = await project.perform(operations.rejectGate, { gate_id, note });
    await runDueChecks(project, gate.goal_id);
    return receipt;
  },
};

/** Shows whatever the approval covers. A tree row or a notification has room only for the question. */
async function askAnswer(gate: GateView): Promise<Answer> {
  if (gate.kind !== "question" || gate.details.length > 0) {
    const commands =
      gate.commands.length > 0 ? [`This lets LoopX run:\n${gate.commands.join("\n")}`] : [];
    await confirm(gate.question, [...gate.details, ...commands].join("\n\n"), "Approve");
    return {};
  }
  const title = `Approve ${gate.gate_id}`;
  const question = {
    title,
    prompt: gate.question,
    example: "Your answer, for the next packet",
    field: field.text,
  };
  if (gate.options.length === 0) return { note: await askOptional(question) };
  const options = gate.options.map((value) => ({ value, label: value }));
  const choice = await pick(
    title,
    [...options, { value: null, label: "Answer in my own words…" }],
    gate.question,
  );
  return choice === null ? { note: await ask(question) } : { choice };
}
