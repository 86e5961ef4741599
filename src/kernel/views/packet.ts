import { MAX_PACKET_BYTES } from "../limits";
import type { Actor, Attempt, Context, Goal, Shell, Subject, Todo } from "../model";
import { CHECKOUT } from "../model";
import { isExperiment } from "../rules/metric";
import { shouldRun } from "../rules/should-run";
import { maskKnown } from "../secrets";
import { failedAcceptance, getMonitor, getTodo, resolveGoal, turnsOf } from "../state";
import { byteLength, clip, clipStart, listSome, oneLine } from "../text";
import { instructionsFor, type Voice } from "./instructions";
import { describeMetric } from "./metric";
import { describeHeldBack } from "./outgoing";
import { memorySections } from "./packet-memory";
import { fit, quoted, render, type Section } from "./packet-sections";
import { returnedSection, reviewSections, type WorkDiff } from "./review";

interface PacketOptions {
  /** Whether to ignore the limit on its size. */
  readonly full?: boolean;
  /** The files with uncommitted work of the owner's. */
  readonly ownersFiles?: readonly string[];
  /** The work that a review is of. */
  readonly diff?: WorkDiff;
}

/** All that an agent needs for one turn, within a fixed size whatever the history. */
export function packetFor(
  context: Context,
  goal: Goal,
  subject: Subject | null,
  voice: Voice,
  { full = false, ownersFiles = [], diff }: PacketOptions = {},
): string {
  const todo = subject && "todoId" in subject ? getTodo(context.state, subject.todoId) : null;
  const head = `# LoopX packet for goal ${goal.id}\n`;
  const hasRepository = context.machine.branch() !== null;
  const tail = subject
    ? `\n## How to write back\n${instructionsFor(goal, subject, voice, hasRepository)}\n`
    : "";
  // What was stored before a value became a secret still holds it.
  const secrets = context.machine.secrets().filter(({ isCertain }) => isCertain);
  const shown = (text: string): string => withoutHeadings(maskKnown(text, secrets));
  const sections = [
    ...aimSections(goal, context.machine.shell()),
    ...(todo && subject?.kind === "review"
      ? reviewSections(context.state, todo, diff)
      : [ownersSection(ownersFiles), ...subjectSections(context, goal, subject)]),
    ...sourceSections(context, goal, todo),
    ...memorySections(context, goal, todo),
  ]
    .filter(({ items }) => items.length > 0)
    .map((section) => ({ ...section, items: section.items.map(shown) }));
  if (full) return head + sections.map(render).join("") + tail;
  const fetch =
    voice === "cli" || voice === "chat"
      ? "`loopx review-packet --full`"
      : "the `packet` tool with full=true";
  return head + fit(sections, MAX_PACKET_BYTES - byteLength(head + tail), fetch) + tail;
}

/** An agent's note must not pass for a section of its own, such as the owner's decisions. */
function withoutHeadings(text: string): string {
  return text.replace(/^(?= {0,3}#{1,6}\s)/gm, "\\");
}

/** On Windows the agent's own shell may be PowerShell, so it is told which one reads its commands. */
const SHELL_RULES: Record<Shell, string[]> = {
  sh: [],
  "git-sh": [
    "LoopX runs checks, monitors and actions in Git Bash. Write them for sh, not for PowerShell or cmd.exe.",
  ],
  cmd: [
    "LoopX runs checks, monitors and actions in cmd.exe. Write them with double quotes, && and %NAME%, not for sh or PowerShell.",
  ],
};

function aimSections(goal: Goal, shell: Shell): Section[] {
  const acceptance = goal.criteria.map(({ text, command }) => {
    if (command === null) return `- The owner signs off: ${text}`;
    if (command === goal.metric?.command) return `- ${describeMetric(goal.metric)}`;
    const result = goal.acceptance?.results.find((each) => each.command === command);
    return `- \`${command}\` passes${result ? ` (last run: ${result.passed ? "passed" : "failed"})` : ""}`;
  });
  const heldBack = describeHeldBack(goal);
  const constraints = [
    ...goal.constraints,
    ...SHELL_RULES[shell],
    ...(goal.scope.length > 0 ? [`Change only: ${goal.scope.join(", ")}`] : []),
    `Change only with need, as the owner must then review the turn: ${[...goal.protect, "CI config, .env files, harness config"].join(", ")}`,
    ...(goal.branch ? ["LoopX commits your work. Do not commit, or switch branch."] : []),
    ...(heldBack
      ? [
          `${clip(heldBack, 600)} If the work needs one, do without it or ask the owner to include it.`,
        ]
      : []),
  ];
  return [
    { title: "Objective", items: [goal.objective] },
    { title: "Constraints", items: constraints.map((text) => `- ${text}`) },
    { title: "Acceptance", items: acceptance },
  ];
}

function ownersSection(files: readonly string[]): Section {
  const rule = `Never discard, stash or overwrite the changes in these. You may add to them: ${listSome(
    files.map((path) => oneLine(path)),
    20,
  )}`;
  return { title: "The owner's uncommitted work", items: files.length > 0 ? [rule] : [] };
}

function subjectSections(context: Context, goal: Goal, subject: Subject | null): Section[] {
  if (subject?.kind === "todo") return todoSections(goal, getTodo(context.state, subject.todoId));
  if (subject?.kind === "monitor") {
    const { id, name, prompt, lastTrigger } = getMonitor(context.state, subject.monitorId);
    return [
      { title: `Your task: monitor ${id}`, items: [name, prompt ?? ""] },
      { title: "Last reported", items: lastTrigger === null ? [] : [lastTrigger] },
    ];
  }
  const failures = failedAcceptance(goal);
  return [
    { title: "Why the plan must change", items: goal.replanCauses.map(({ text }) => `- ${text}`) },
    {
      title: "Failing acceptance",
      items: failures.map(
        ({ command, output }) => `$ ${command}\n${quoted(clipStart(output, 1800))}`,
      ),
    },
    { title: "Last planning turn", items: goal.lastAttempt ? attemptLines(goal.lastAttempt) : [] },
  ];
}

function sourceSections(
  { machine }: Context,
  { source, branch, plan }: Goal,
  todo: Todo | null,
): Section[] {
  if (!source) return [];
  // A plan is often not committed, and then no worktree has it.
  const isElsewhere = branch && !source.path.startsWith("~/");
  const file = isElsewhere ? `${machine.folderOf(CHECKOUT)}/${source.path}` : source.path;
  const place =
    todo?.source && todo.source.line > 1 ? ` This todo was at line ${todo.source.line}.` : "";
  const use =
    plan === "none"
      ? "Read it, and make todos of the work that it still asks for. Leave out what it marks as done or out of scope."
      : `Read it for the background.${place} LoopX records progress, so there is no need to change it.`;
  return [{ title: "The plan's file", items: [file, use] }];
}

const KEEP_THE_JUDGES =
  "Add tests freely, but do not weaken, skip or remove any, or their config or scripts: LoopX also runs the old ones. If a test is wrong, correct it and say why in your evidence, for the owner to review.";

function checkLines(goal: Goal, todo: Todo): string[] {
  if (todo.check === null) return [];
  if (todo.mustFail) return [todo.check, "It has to fail: this todo only shows the problem."];
  if (!isExperiment(goal, todo)) return [todo.check, KEEP_THE_JUDGES];
  const rule =
    "This is an experiment: LoopX keeps your changes only if the number beats the best so far. Your evidence becomes a note for later turns, so name the hypothesis in it.";
  return [todo.check, rule];
}

function todoSections(goal: Goal, todo: Todo): Section[] {
  const { id, text, scope, handoff, lastAttempt } = todo;
  const handoffLines = handoff && [
    `From ${handoff.from} to ${handoff.to}: ${handoff.note}`,
    ...(handoff.next ? [`Next: ${handoff.next}`] : []),
  ];
  return [
    { title: `Your todo: ${id}`, items: [text] },
    returnedSection(todo, "A review returned this work: answer each point"),
    { title: "Its details", items: todo.details ? [todo.details] : [] },
    { title: "Its check, which LoopX runs itself", items: checkLines(goal, todo) },
    { title: "Its scope: change only these", items: scope.length > 0 ? [scope.join(", ")] : [] },
    { title: "Handoff", items: handoffLines ?? [] },
    { title: "Last attempt", items: lastAttempt ? attemptLines(lastAttempt) : [] },
  ];
}

function attemptLines({ by, outcome, detail }: Attempt): string[] {
  const [summary = "", ...output] = detail.trim().split("\n");
  const first = `${by}'s turn ended as ${outcome}. ${summary}`.trim();
  return output.length > 0 ? [first, quoted(clipStart(output.join("\n"), 1800))] : [first];
}

export interface PacketRequest {
  readonly goalId?: string;
  readonly todoId?: string;
  readonly full?: boolean;
  readonly diff?: WorkDiff;
}

/** The packet of the named todo, of the caller's own turn, or of the turn that would come next. */
export function reviewPacket(
  context: Context,
  actor: Actor,
  request: PacketRequest,
  voice: Voice,
): string {
  const goal = resolveGoal(context.state, actor, request.goalId, request.todoId);
  return packetFor(context, goal, subjectAsked(context, actor, request), voice, request);
}

export function subjectAsked(
  context: Context,
  actor: Actor,
  { goalId, todoId }: PacketRequest,
): Subject | null {
  const { state } = context;
  const goal = resolveGoal(state, actor, goalId, todoId);
  const own = turnsOf(state, actor).find((turn) => turn.goalId === goal.id);
  const agentId = actor.kind === "agent" ? actor.id : undefined;
  if (todoId)
    return { kind: getTodo(state, todoId).stage.kind === "in_review" ? "review" : "todo", todoId };
  return own?.subject ?? shouldRun(context, { goalId: goal.id, agentId }).subject ?? null;
}
