import { isDuring, type Period } from "./authorship";
import type { ExactChange } from "./exact-changes";
import type { Look } from "./look";

/** What a harness's transcript says of its agent. */
export interface AgentActivity {
  /** When it had no tool running, and had left nothing running. */
  readonly idle: readonly Period[];
  /** Whether one of its edits or commands has this file's name in it. */
  hasNamed(path: string): boolean;
}

export const NO_ACTIVITY: AgentActivity = { idle: [], hasNamed: () => false };

/**
 * The changes that may be the agent's, and those that were written while it was idle. A deletion
 * has no date, so it goes with the second only as half of a move.
 */
export function splitByActivity(
  look: Look,
  { idle, hasNamed }: AgentActivity,
  isProtected: (path: string) => boolean,
): [Look, Look] {
  const mayBeOwners = look.changes.filter(({ path }) => !hasNamed(path) && !isProtected(path));
  const written = mayBeOwners.filter(({ path }) =>
    isDuring(idle, look.after.files.get(path)?.ctimeMs ?? 0),
  );
  const arrived = new Set(written.flatMap(({ before, after }) => (before ? [] : after?.id)));
  const moved = mayBeOwners.filter(({ before, after }) => !after && arrived.has(before?.id));
  const owners = new Set<ExactChange>([...written, ...moved]);
  return [
    { ...look, changes: look.changes.filter((change) => !owners.has(change)) },
    { ...look, changes: look.changes.filter((change) => owners.has(change)) },
  ];
}
