import * as z from "zod/mini";
import type { Draft } from "../draft";
import { formatDuration, SECOND_MS } from "../duration";
import {
  DEFAULT_CHORE_LIFE_MS,
  DEFAULT_MONITOR_LIFE_MS,
  DEFAULT_POLL_TIMEOUT_MS,
  MIN_AGENT_PROMPT_MS,
} from "../limits";
import type { Goal, MonitorDefinition, Reaction, Trigger } from "../model";
import { parseNumber } from "../number";
import { recordReplan } from "../rules/effects";
import { nextOccurrence } from "../rules/poll-schedule";
import { getMonitor, inGoal, isOnlyWatched, liveMonitors } from "../state";
import * as field from "./fields";
import { goalFor, invalid, operation, refuseIfDone, requireOwner, unclosedTodo } from "./operation";
import { beginPlanning, requireAgentMayChange } from "./planning";

function parseTrigger(text: string): Trigger | null {
  if (text === "changed" || text === "fails" || text === "new") return { kind: text };
  const [, kind, number = ""] = /^(above|below):(.*)$/.exec(text) ?? [];
  const threshold = parseNumber(number);
  return (kind === "above" || kind === "below") && threshold !== null ? { kind, threshold } : null;
}

function parseReaction(text: string): Reaction | null {
  if (text === "notify" || text === "todo" || text === "replan") return { kind: text };
  const [kind, list = ""] = text.split(":");
  const ids = list
    .toUpperCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (kind === "gate") return { kind, blocks: ids };
  return kind === "resume" && ids[0] && !ids[1] ? { kind, todoId: ids[0] } : null;
}

const addInput = z.strictObject({
  goal_id: field.goalId,
  name: field.text,
  every: z.optional(field.durationMs),
  cron: z.optional(field.text),
  command: z.optional(field.command),
  prompt: z.optional(field.text),
  when: z.optional(field.parsed(parseTrigger, "must be changed, new, fails, above:N or below:N")),
  reactions: field.list(
    field.parsed(parseReaction, "must be notify, todo, replan, gate, gate:TODO or resume:TODO"),
  ),
  for: z.optional(field.durationMs),
  timeout: z.optional(field.durationMs),
  stall_after: z.optional(field.durationMs),
});
type AddInput = z.output<typeof addInput>;

export const addMonitor = operation({
  input: addInput,
  rule(draft, input) {
    const reactions = input.reactions?.length ? input.reactions : [{ kind: "notify" } as const];
    const named = reactions.flatMap(todosNamedBy);
    const goal = goalFor(draft, input.goal_id, named[0]);
    // Acceptance has passed, so the goal would finish again at once and take the monitor with it.
    refuseIfDone(goal);
    for (const id of named) unclosedTodo(draft, goal.id, id);
    const monitor = define(draft, goal, input, reactions);
    beginPlanning(draft, goal.id);
    draft.allowIfOwner(monitor.command);
    draft.emit({ type: "monitor_added", monitor });
    // A goal that is only watched gets no planning turn, so the new monitor answers the owed replan.
    if (
      draft.actor.kind === "owner" &&
      goal.replanCauses.length > 0 &&
      isOnlyWatched(draft.state, goal)
    )
      recordReplan(draft, goal.id, `The owner added ${monitor.id}.`);
    deferWaitingTodos(draft, monitor);
    const waits = monitor.command !== null && !draft.machine.isAllowed(monitor.command);
    const life = formatDuration(monitor.expiresAt - draft.now);
    const start = waits ? "once the owner allows its command" : "while autopilot runs";
    const endsEarly =
      (nextOccurrence(monitor.schedule, draft.now) ?? Infinity) >= monitor.expiresAt;
    const caution = endsEarly ? " That is over before its next scheduled poll; --for sets it." : "";
    const cost = monitor.prompt === null ? "" : " Each look is a paid turn.";
    const message = `Added ${monitor.id}. It watches for ${life}, ${start}.${cost}${caution}`;
    return { message, monitor_id: monitor.id, goal_id: goal.id };
  },
});

function deferWaitingTodos(draft: Draft, { id, goalId, reactions }: MonitorDefinition): void {
  for (const reaction of reactions) {
    if (reaction.kind !== "resume") continue;
    const { todoId } = reaction;
    requireAgentMayChange(draft, unclosedTodo(draft, goalId, todoId));
    const deferral = { until: "monitor", monitorId: id } as const;
    draft.emit({ type: "todo_status_set", todoId, status: "deferred", deferral });
  }
}

function todosNamedBy(reaction: Reaction): readonly string[] {
  if (reaction.kind === "gate") return reaction.blocks;
  return reaction.kind === "resume" ? [reaction.todoId] : [];
}

function define(
  draft: Draft,
  goal: Goal,
  input: AddInput,
  reactions: Reaction[],
): MonitorDefinition {
  const { now } = draft;
  const { command = null, prompt = null, when = { kind: "changed" } } = input;
  if ((command === null) === (prompt === null))
    throw invalid("Give a command or a prompt, not both.");
  if (prompt !== null && input.when)
    throw invalid("A prompt is its own trigger; leave out --when.");
  const schedule = scheduleOf(input, now);
  if (prompt !== null && isFrequent(schedule, now))
    requireOwner(
      draft.actor,
      `run a prompt more often than every ${formatDuration(MIN_AGENT_PROMPT_MS)}`,
    );
  // A change needs something to compare with, so that poll comes at once even on a cron schedule.
  const atOnce = "everyMs" in schedule || (command !== null && when.kind === "changed");
  // The owner's cron schedule is a standing chore, and may not even come round within a week.
  const isChore = "cron" in schedule && draft.actor.kind === "owner";
  return {
    id: draft.nextId("M"),
    goalId: goal.id,
    addedBy: draft.actorName,
    name: input.name,
    schedule,
    command,
    prompt,
    when,
    reactions,
    timeoutMs: input.timeout ?? DEFAULT_POLL_TIMEOUT_MS,
    expiresAt: now + (input.for ?? (isChore ? DEFAULT_CHORE_LIFE_MS : DEFAULT_MONITOR_LIFE_MS)),
    stallsAt: input.stall_after === undefined ? null : now + input.stall_after,
    dueAt: atOnce ? now : (nextOccurrence(schedule, now) ?? now),
  };
}

function scheduleOf({ every, cron }: AddInput, now: number): MonitorDefinition["schedule"] {
  if (every !== undefined && cron === undefined) {
    if (every < SECOND_MS) throw invalid("A monitor polls at most once a second.");
    return { everyMs: every };
  }
  if (cron === undefined || every !== undefined) throw invalid("Give --every or --cron, not both.");
  if (nextOccurrence({ cron }, now) !== null) return { cron };
  throw invalid(`"${cron}" is not a cron schedule that will ever occur. Try "*/5 * * * *".`);
}

/** Looks at the next 24 polls, since a cron schedule can bunch some of them together. */
function isFrequent(schedule: MonitorDefinition["schedule"], now: number): boolean {
  for (let at = nextOccurrence(schedule, now), polls = 0; at !== null && polls < 24; polls += 1) {
    const next = nextOccurrence(schedule, at);
    if (next !== null && next - at < MIN_AGENT_PROMPT_MS) return true;
    at = next;
  }
  return false;
}

export const removeMonitor = operation({
  input: z.strictObject({ goal_id: field.goalId, monitor_id: field.id }),
  rule(draft, { goal_id, monitor_id: monitorId }) {
    const monitor = inGoal(draft.state, goal_id, getMonitor(draft.state, monitorId), "monitor");
    goalFor(draft, monitor.goalId);
    if (monitor.reactions.some(({ kind }) => kind !== "resume")) {
      requireOwner(draft.actor, "remove a monitor that does more than resume a todo");
    }
    const reason = `${draft.actorName} removed it`;
    if (monitor.live) draft.emit({ type: "monitor_ended", monitorId, reason });
    return { message: `Removed ${monitorId}.`, monitor_id: monitorId };
  },
});

export const restoreMonitor = operation({
  ownerOnly: "restore a monitor",
  input: z.strictObject({ goal_id: field.goalId, monitor_id: field.id }),
  rule(draft, { goal_id, monitor_id: monitorId }) {
    const ended = inGoal(draft.state, goal_id, getMonitor(draft.state, monitorId), "monitor");
    refuseIfDone(goalFor(draft, ended.goalId));
    const { live, reading, lastTrigger: _trigger, broken: _broken, ...definition } = ended;
    if (live || ended.expiresAt <= draft.now)
      throw invalid(`${monitorId} ${live ? "has not been removed" : "has expired"}.`);
    const twin = liveMonitors(draft.state, ended.goalId).find(
      ({ name, expiresAt }) => name === ended.name && expiresAt === ended.expiresAt,
    );
    if (twin) throw invalid(`${monitorId} has already been restored, as ${twin.id}.`);
    const monitor = { ...definition, id: draft.nextId("M") };
    draft.emit({ type: "monitor_added", monitor });
    // With the last reading, it fires for a change that came while it was away.
    if (reading !== null) draft.emit({ type: "monitor_read", monitorId: monitor.id, reading });
    deferWaitingTodos(draft, monitor);
    return { message: `${monitorId} watches again, as ${monitor.id}.`, monitor_id: monitor.id };
  },
});
