const MONITOR = "use `loopx monitor add`";
const CLAIM = "a claim is the only lease; use `loopx todo claim`";

/** What stands in for the commands and flags of Python LoopX that are not accepted. */
const INSTEAD: Readonly<Record<string, string>> = {
  bootstrap: "use `loopx connect`",
  "configure-goal": "use `loopx quota set`",
  "goal-lifecycle": "use `loopx goal pause` or `loopx goal resume`",
  "task-lease": CLAIM,
  "archive-completed": "closed todos need no archive",
  "monitor-poll": "`loopx tick` polls the monitors",
  "--task-lease-idempotency-key": CLAIM,
  "--task-lease-expected-version": CLAIM,
  "--decision-outcome": "the owner decides a gate with `loopx gate approve` or `loopx gate reject`",
  "--decision-scope": "name the gated todo with --unblocks-todo-id",
  "--validation-command": "use --check",
  "--cadence": MONITOR,
  "--target-key": MONITOR,
  "--next-due-at": MONITOR,
  "--expires-at": MONITOR,
  "--handoff-only": "the packet holds the last handoff",
};

/** Adds to the parser's complaint, which has the name in quotes. */
export function adviceOnPythonName(complaint: string): string | undefined {
  const name = /^unknown (?:command|option) '([a-z-]+)/.exec(complaint)?.[1] ?? "";
  return Object.hasOwn(INSTEAD, name)
    ? `That is Python LoopX's. Here, ${INSTEAD[name]}.`
    : undefined;
}
