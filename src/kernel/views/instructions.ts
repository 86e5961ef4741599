import type { Goal, ReplanTrigger, Subject } from "../model";

/** The id for an agent that was given a copied packet. Without it, that agent would count as the owner. */
const CHAT_AGENT = "chat";

/** How each kind of agent is told to write back, given the MCP tool and the command that do it. */
const VOICES = {
  cli: (_tool, command) => `\`loopx ${command}\``,
  // Codex hides MCP tools until they are named in full.
  mcp: (tool) => `\`mcp__loopx__${tool}\``,
  /** The same tools, with the owner at the keyboard. */
  interactive: (tool) => `\`mcp__loopx__${tool}\``,
  short_mcp: (tool) => `\`loopx_${tool}\``,
  /** Each of these agents gives MCP tools a prefix of its own. */
  acp: (tool) => `the loopx tool \`${tool}\``,
  chat: (tool, command) => `the tool \`${tool}\` or \`loopx --agent-id ${CHAT_AGENT} ${command}\``,
} satisfies Record<string, (tool: string, command: string) => string>;
export type Voice = keyof typeof VOICES;

/** The packet's last section: what this turn is for, and how it ends. */
export function instructionsFor(
  goal: Goal,
  subject: Subject,
  voice: Voice,
  hasRepository: boolean,
): string {
  const how: (tool: string, command: string) => string = VOICES[voice];
  const isAttended = voice === "interactive" || voice === "chat";
  const alone = `${isAttended ? "" : "Nobody reads your replies or can answer them. "}Only what you write back is kept.`;
  if (subject.kind === "monitor") {
    const report = how("evidence_add", 'evidence add "what you saw"');
    return `${alone} Look, and change nothing. If there is something new to report, use ${report}. If not, just end your turn.`;
  }
  if (subject.kind === "review") return reviewInstructions(subject.todoId, alone, how);
  const note = `- Learned something that later turns need: ${how("note", 'note "…"')}`;
  if (subject.kind === "replan") {
    const change = how(
      "replan",
      'replan --reason "…" [--add "…"] [--retire ID] [--keep ID] [--file CHANGES.json]',
    );
    return [
      `${alone} This turn only plans: read the project, but do not do the work.`,
      `- ${PLANNING[goal.plan === "none" ? "no_plan" : subject.trigger]} Use ${change}, then end your turn.`,
      ...(voice === "cli" || voice === "chat" ? [CHANGES_FORM] : []),
      `- Work that recurs, or waits on an outside system, is no todo: ${how("monitor_add", "monitor add NAME --every 1h --command CMD --then todo")} adds one when the output changes`,
      "- Size each todo for one turn, and give it a check command where one can prove it.",
      `- Only the owner can answer: ${how("gate_open", 'gate open "one concrete question"')}`,
      note,
    ].join("\n");
  }
  const id = subject.todoId;
  const claim = `- First: ${how("todo_claim", `todo claim ${id}`)}. If that is refused, say why and stop`;
  const complete = `todo complete ${id} --evidence "what you did and saw"`;
  return [
    `${alone} Do ${id} alone, write back, then end your turn.`,
    ...(voice === "chat" ? [claim] : []),
    hasRepository
      ? `- Done: ${how("todo_complete", `${complete} --message "…"`)}, with a commit message in the style of \`git log\``
      : `- Done: ${how("todo_complete", complete)}`,
    `- A choice that is easy to undo: do not ask. Decide, record it as an assumption with ${how("note", 'note "…" --assumption')}, and go on`,
    `- Only the owner can answer: ${how("gate_open", `gate open "one concrete question" --blocks ${id}`)}, blocking ${id}`,
    `- Unfinished: ${how("handoff", `handoff ${id} --to AGENT --note "done so far, and next"`)} to another agent, or ${how("todo_release", `todo release ${id} --note "…"`)} with a note`,
    `- Waiting on an outside system: never poll. ${how("monitor_add", `monitor add NAME --every 5m --command CMD --then resume:${id}`)} resumes ${id} for free`,
    `- You lack a tool: ${how("todo_add", `todo add "Build …" --check CMD --blocks ${id}`)} with a check, blocking ${id}, then end your turn. ${id} resumes once that is verified`,
    `- A push, a release or a deploy is needed: ${how("gate_open", 'gate open "why" --action CMD')} with the command as its action. LoopX runs it if the owner approves`,
    `- More work is needed: ${how("todo_add", 'todo add "…"')}. The plan is wrong: ${how("evidence_add", 'evidence add "…" --invalidates ID')}`,
    note,
  ].join("\n");
}

function reviewInstructions(
  id: string,
  alone: string,
  how: (tool: string, command: string) => string,
): string {
  const giveBack = `review return ${id} --note "…" [--finding "FILE:LINE: what is wrong"]`;
  return [
    `${alone} This turn only reviews another agent's work: read the diff and the code around it, and change nothing.`,
    "Look for what a check cannot see: work that misses the todo's point, code that special-cases its tests, weakened tests, bugs, and changes that nobody asked for. Do not return work over taste.",
    `- It is right: ${how("review_pass", `review pass ${id}`)}`,
    `- It is not: ${how("review_return", giveBack)}, with every finding at once, each with its file and line`,
    "Give one of the two answers, then end your turn. Silence is no pass.",
  ].join("\n");
}

/** An MCP tool's schema says this by itself. */
const CHANGES_FORM = `- The file's form, with every key optional: {"add": [{"text": "…", "check": "CMD", "scope": ["src/**"], "priority": "P1", "after": ["#1", "T2"]}], "replace": [{"todo_id": "T3", "with": [{"text": "…"}]}], "retire": ["T4"], "keep": ["T5"], "accept_commands": ["CMD"]}. "#1" is the first todo in "add".`;

const PLANNING: Record<ReplanTrigger, string> = {
  no_plan:
    "Add the todos, and propose acceptance commands that prove the objective. The owner reviews it all at once.",
  plan_invalidated:
    "Add, replace or retire todos to fit what changed, or name the todos or monitors that still hold.",
  work_stalled:
    "Replace the stalled todo with a different approach or smaller steps, or retire it.",
  acceptance_failed: "Add todos that will make acceptance pass.",
};
