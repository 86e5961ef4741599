import type { DiffSubject } from "../../app/diffs";
import { requireConnected } from "../../store/locate";
import type { Call } from "../call";
import type { Line } from "../print";
import { patchLines } from "../render-changes";
import type { ArgumentSpec, CommandSpec } from "../spec";

/** The `diff` command of a turn, a todo, a gate, a doubt or a goal. */
export function diffCommand(
  kind: DiffSubject["kind"],
  what: string,
  example: string,
  argument: ArgumentSpec,
  idOf = (call: Call): string => call.id(argument.key) ?? "",
): CommandSpec {
  return {
    name: `${kind} diff`,
    summary: `Print ${what}`,
    examples: [
      `${kind} diff ${example}`.trim(),
      `${kind} diff ${example} --raw > change.patch`.replace("  ", " "),
    ],
    arguments: [argument],
    options: { "--raw": { help: "git's exact bytes, binary files included, for a pipe" } },
    async run(call) {
      const { diffOf } = await import("../../app/diffs");
      const { patchOf } = await import("../../git/diff");
      requireConnected(call.store);
      const id = idOf(call);
      const { repository, span, files, gaps } = await diffOf(await call.host(), { kind, id });
      const raw = call.input.raw === true;
      const patch = await patchOf(repository, span, { binary: raw });
      const listed = files.map(({ path, oldPath, before, after }) => ({
        path: repository.fromWorkspace(path),
        old_path: path === oldPath ? null : repository.fromWorkspace(oldPath),
        status: !before ? "added" : !after ? "deleted" : path === oldPath ? "modified" : "renamed",
      }));
      const lines = (): Line[] => {
        if (!raw || process.stdout.isTTY)
          return [...patchLines(patch.toString()), ...gaps.map((gap): Line => ["warning", gap])];
        process.stdout.write(patch);
        return [];
      };
      return { json: { [`${kind}_id`]: id, files: listed, patch: patch.toString(), gaps }, lines };
    },
  };
}
