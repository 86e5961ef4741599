import { isoTime, MINUTE_MS } from "../duration";
import type { Actor, Alert, Context, Goal, Metric, ProofTally, Turn } from "../model";
import { type SettingValues, settingValues } from "../model/settings";
import { asHolder, isHere, runsHere } from "../rules/placement";
import { runningProbes } from "../rules/running-probes";
import { goalsToAsk } from "../rules/should-run";
import { getGoal, listedGoals, liveMonitors, OWNER, ofGoal, unclosedTodos } from "../state";
import { count } from "../text";
import { askShouldRun, type DecisionView } from "./decision";
import { type DoubtView, doubtView } from "./doubt";
import { type GateView, gateView } from "./gate";
import { type MonitorView, monitorView } from "./monitor";
import { type HeldBackView, heldBackViews } from "./outgoing";
import { goalTally } from "./proof";
import { type QuotaView, quotaView } from "./quota";
import { type PlacementView, placementView, type TeamView, teamView } from "./team";
import type { NoteView } from "./todo";
import { type TurnView, turnView } from "./turn";

export interface CriterionView {
  readonly text: string;
  readonly command: string | null;
  readonly status: "passing" | "failing" | "unchecked" | "awaits_signoff" | "signed_off";
}

export interface AlertView {
  readonly alert_id: string;
  readonly kind: Alert["kind"];
  readonly text: string;
  readonly at: string | null;
}

export interface RunningTurnView extends TurnView {
  /** How long a self-driven agent has not called LoopX, which is all that LoopX knows of it. */
  readonly quiet_minutes: number | null;
}

export interface GoalView extends SettingValues {
  readonly goal_id: string;
  readonly objective: string;
  readonly status: Goal["status"];
  readonly archived: boolean;
  /** The file that its plan was imported from. */
  readonly source: string | null;
  readonly acceptance: readonly CriterionView[];
  /** Null while the goal works in the owner's checkout. */
  readonly branch: { readonly name: string; readonly base: string; readonly folder: string } | null;
  /** Set in a shared workspace. */
  readonly placement?: PlacementView;
  /** The files that are not on that branch. */
  readonly held_back: readonly HeldBackView[];
  readonly metric: Metric | null;
  readonly open_todos: number;
  readonly done_todos: number;
  readonly proof: ProofTally;
  readonly doubts: readonly DoubtView[];
  readonly next: DecisionView;
  readonly quota: QuotaView;
  readonly running_turns: readonly RunningTurnView[];
  /** What LoopX itself is checking, merging or running: a todo, a gate or the goal's acceptance. */
  readonly running_probes: readonly string[];
  readonly gates: readonly GateView[];
  readonly monitors: readonly MonitorView[];
  readonly alerts: readonly AlertView[];
  readonly notes: readonly NoteView[];
}

/** An agent is told what should-run would tell it, which inside its own turn is to go on. */
export function goalView(context: Context, goal: Goal, actor: Actor = OWNER): GoalView {
  const { state, machine } = context;
  const { branch } = goal;
  const proof = goalTally(state, goal.id);
  return {
    goal_id: goal.id,
    objective: goal.objective,
    status: goal.status,
    archived: goal.archived ?? false,
    source: goal.source?.path ?? null,
    ...settingValues(goal),
    acceptance: goal.criteria.map(({ text, command }) => ({
      text,
      command,
      status: criterionStatus(goal, command),
    })),
    branch: branch
      ? { name: branch.name, base: branch.base, folder: machine.folderOf(branch.name) }
      : null,
    ...(goal.placement && { placement: placementView(context, goal) }),
    held_back: heldBackViews(context, goal),
    metric: goal.metric ?? null,
    open_todos: unclosedTodos(state, goal.id).length,
    done_todos: proof.verified + proof.claimed,
    proof,
    doubts: goal.doubts.map((doubt) => doubtView(goal.id, doubt)),
    next: askShouldRun(context, actor, { goalId: goal.id }),
    quota: quotaView(context, goal),
    running_turns: ofGoal(state.turns, goal.id).map((turn) => runningTurnView(context, goal, turn)),
    running_probes: runningProbes(state, goal.id).map(({ subject }) => subject),
    gates: ofGoal(state.gates, goal.id).map((gate) => gateView(state, gate)),
    monitors: liveMonitors(state, goal.id).map((monitor) =>
      monitorView(asHolder(context, goal), monitor),
    ),
    alerts: goal.alerts.map(({ id, kind, text, at }) => ({
      alert_id: id,
      kind,
      text,
      at: isoTime(at),
    })),
    notes: goal.notes.map(({ id, text, by }) => ({ note_id: id, text, by })),
  };
}

function runningTurnView({ now }: Context, { limits }: Goal, turn: Turn): RunningTurnView {
  // Each call renews its lease for the length of a turn.
  const heardAt = Math.max(turn.startedAt, turn.expiresAt - limits.turnMs);
  const quiet = Math.max(0, Math.floor((now - heardAt) / MINUTE_MS));
  return { ...turnView(turn, null), quiet_minutes: turn.runner ? null : quiet };
}

function criterionStatus(goal: Goal, command: string | null): CriterionView["status"] {
  if (command === null) return goal.status === "done" ? "signed_off" : "awaits_signoff";
  const result = goal.acceptance?.results.find((each) => each.command === command);
  return result ? (result.passed ? "passing" : "failing") : "unchecked";
}

/** "interrupted" means that it was never stopped, but its process is gone. */
export type AutopilotStatus = "on" | "off" | "interrupted";

export function autopilotStatus(context: Context): AutopilotStatus {
  const { state, machine } = context;
  const autopilots = [...state.autopilots.values()].filter(({ runner }) =>
    runsHere(context, runner),
  );
  if (autopilots.length === 0) return "off";
  return autopilots.some(({ runner }) => machine.liveness(runner) === "alive")
    ? "on"
    : "interrupted";
}

export interface StatusView {
  readonly autopilot: AutopilotStatus;
  readonly goals: readonly GoalView[];
  /** Set in a shared workspace. */
  readonly team?: TeamView;
}

/** A goal that is named is shown even if it is archived. */
export function statusView(context: Context, actor: Actor = OWNER, goalId?: string): StatusView {
  const goals = goalId ? [getGoal(context.state, goalId)] : listedGoals(context.state);
  return {
    autopilot: autopilotStatus(context),
    goals: goals.map((goal) => goalView(context, goal, actor)),
    ...(context.state.team && { team: teamView(context) }),
  };
}

/** What starting autopilot commits the owner to: a sentence for each goal that it would serve. */
export function outlook(context: Context, goalId: string | undefined): string[] {
  if (context.state.team && context.state.goals.size === 0) return [];
  const goals = goalsToAsk(context.state, { goalId }).filter(
    (goal) => goal.status === "active" && isHere(context, goal),
  );
  return goals.map((goal) => {
    const open = unclosedTodos(context.state, goal.id).length;
    const monitors = liveMonitors(context.state, goal.id);
    const quota = quotaView(context, goal);
    const work = [
      goal.plan === "none" ? "no plan yet" : `${count(open, "todo")} open`,
      ...(monitors.length > 0 ? [count(monitors.length, "monitor")] : []),
    ];
    const turns = Math.max(0, quota.allowed_turns - quota.spent_turns);
    const slots = Math.min(turns, Math.max(0, quota.allowed_slots - quota.spent_slots));
    const pace = `${quota.allowed_turns} in any ${count(quota.window_hours, "hour")}`;
    return `${goal.id}: ${work.join(", ")}. At most ${count(turns, "more turn")} now (${slots} with progress), and ${pace}.`;
  });
}
