const DESCRIPTION =
  "Start or resume a LoopX goal, and do one turn of its work. Use when the user says loopx.";

const STEPS = `LoopX holds this project's goals, todos, gates and quota. Use the tools of the \`loopx\` MCP server.

If the user gave a task or an id, pass it word for word to \`goal_start\`, never adding "new" yourself,
and use that \`goal_id\` from then on. If \`is_new\`, read the project, send its plan with \`replan\`,
and stop. If not, do no task but LoopX's todo, and pass on what \`goal_start\` said.

1. Call \`status\`. If \`should_run\` is false, tell the user the reason and stop. Never poll or wait.
2. If \`decision\` is \`replan\`, read \`packet\`, send the plan with \`replan\`, and stop.
3. Otherwise take \`selected_todo\` with \`todo_claim\`, read \`packet\`, and do that todo alone.
4. End with \`todo_complete\`, saying what you did and saw, or with \`handoff\` or \`todo_release\`.

Ask what only the user can decide with \`gate_open\`, then stop. You cannot approve a gate or raise
the quota: the user does that in the editor or in their own terminal.
`;

/** `allowed-tools` spares an unattended Claude Code a question before each call. */
export const SKILL = `---
name: loopx
description: ${DESCRIPTION}
allowed-tools: mcp__loopx__*
---

${STEPS}`;

/** For the harnesses in which a skill is no slash command. */
export const COMMAND = `---
description: ${DESCRIPTION}
---

${STEPS}
The task, if any: $ARGUMENTS
`;
