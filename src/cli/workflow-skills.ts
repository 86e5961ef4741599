import * as z from "zod/mini";
import * as field from "../kernel/operations/fields";
import { requireOwner, validate } from "../kernel/operations/operation";
import { SETUP_NAMES, SETUPS } from "../own-agent/catalog";
import {
  describeChanges,
  install,
  planInstall,
  planRemoval,
  uninstall as remove,
} from "../own-agent/install";
import type { Call } from "./call";
import { type Reply, usage } from "./spec";

const setupInput = z.object({
  harnesses: field.list(field.oneOf(SETUP_NAMES)),
  hooks: field.flag,
  install: field.flag,
  uninstall: field.flag,
  dry_run: field.flag,
});

export function workflowSkills(call: Call): Reply {
  const input = validate(setupInput, call.input, usage);
  const { uninstall = false, hooks = false } = input;
  if (uninstall && (input.install || hooks))
    throw usage("--uninstall takes no --install or --hooks.");
  if (!uninstall && !input.harnesses)
    throw usage(`--harness is missing: ${SETUP_NAMES.join(", ")}.`);
  const names = [...new Set(input.harnesses ?? SETUP_NAMES)];
  const { root } = call.workspace({ orCreate: true });
  const changes = names.flatMap((name) =>
    uninstall ? planRemoval(root, name) : planInstall(root, name, hooks),
  );
  const applied = (uninstall || input.install === true) && !input.dry_run;
  if (applied) {
    requireOwner(call.actor, "change a harness's configuration");
    (uninstall ? remove : install)(root, changes);
  }
  const isCurrent = changes.every(({ action }) => action === "unchanged");
  const done = uninstall ? "Removed." : names.map((name) => SETUPS[name].firstUse).join("\n");
  const undone = `This is a preview. ${input.dry_run ? "Leave out --dry-run" : "Add --install"} to do it.`;
  const message = isCurrent ? "Nothing needs changing." : applied ? done : undone;
  return {
    json: { message, applied, files: changes.map(({ path, action }) => ({ path, action })) },
    lines: () => [...describeChanges(changes, { withText: !applied && !uninstall }), message],
  };
}
