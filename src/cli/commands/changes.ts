import { unknownId } from "../../kernel/state";
import type { Call } from "../call";
import { confirm } from "../confirm";
import { revertLines } from "../render";
import type { ArgumentSpec, CommandSpec } from "../spec";
import { diffCommand } from "./diff";

const TURN_ARGUMENT: ArgumentSpec = {
  key: "turn_id",
  help: "a turn's id; the latest that changed a file by default",
  optional: true,
};

function namedTurn(call: Call): string {
  const turns = (): { turn_id: string }[] =>
    [...call.history({ parts: ["turns"] }).turns.values()].filter(
      (turn) => turn.changed_file_count !== 0 && !turn.reverted,
    );
  const id = call.id("turn_id") ?? turns().at(-1)?.turn_id;
  if (id === undefined) throw unknownId("turn", "with changes yet");
  return id;
}

export const changeCommands: CommandSpec[] = [
  diffCommand("turn", "what a turn changed", "R4", TURN_ARGUMENT, namedTurn),
  {
    name: "turn revert",
    summary: "Undo a turn's changes and open its todo again, after a preview",
    examples: ["turn revert R4", 'turn revert R4 --yes --note "Keep the old API"'],
    arguments: [TURN_ARGUMENT],
    options: {
      "--yes": { help: "you have seen the preview; do it" },
      "--dry-run": { help: "only show the preview" },
      "--note <text>": { help: "why, for the next packet" },
    },
    async run(call) {
      const { yes, ...given } = call.input;
      const input = { ...given, turn_id: namedTurn(call) };
      if (!yes && !given.dry_run) {
        const preview = await call.perform("revertTurn", { ...input, dry_run: true });
        await confirm(call, preview, revertLines(preview), {
          question: "Revert?",
          ifNot: "Nothing was reverted.",
        });
      }
      const receipt = await call.perform("revertTurn", input);
      return {
        json: receipt,
        lines: () => (call.input.dry_run ? revertLines(receipt) : [receipt.message]),
      };
    },
  },
];
