import type { JSX } from "preact";
import type { BoardState } from "../src/extension/protocol";
import { count, visible } from "../src/kernel/text";
import type { CriterionView, GoalView } from "../src/kernel/views/goal";
import { Button, Icon, Text } from "./controls";
import { editor, run } from "./editor";

const CRITERIA: Record<CriterionView["status"], { icon: string; says: string }> = {
  passing: { icon: "pass", says: "Passed when last run" },
  failing: { icon: "circle-large-outline", says: "Failed when last run" },
  unchecked: { icon: "circle-large-outline", says: "Not run yet" },
  awaits_signoff: { icon: "account", says: "You sign this off" },
  signed_off: { icon: "pass", says: "Signed off" },
};

export function Header({ state, goal }: { state: BoardState; goal: GoalView }): JSX.Element {
  const { next, quota } = goal;
  const running = goal.running_turns.find(({ harness }) => harness !== null);
  const doing =
    running &&
    `${running.agent_id} is working on ${running.todo_id ?? running.monitor_id ?? "the plan"}.`;
  return (
    <header>
      <div class="summary">
        {state.goals.length > 1 && <GoalSwitch state={state} />}
        <h1>
          <Text value={goal.objective} />
        </h1>
        <p class="decision" role="status">
          <span class={`pill ${running ? "running" : next.decision}`}>
            {running ? "Running" : WORDS[next.decision]}
          </span>
          <Text value={doing ?? next.reason} />
        </p>
        <ul class="facts">
          <li>
            {quota.spent_slots} of {quota.allowed_slots} slots, {quota.spent_turns} of{" "}
            {quota.allowed_turns} turns in {count(quota.window_hours, "hour")}
          </li>
          {goal.acceptance.map(({ text, status }) => (
            <li class={status} title={`Acceptance: ${CRITERIA[status].says}`} key={text}>
              <Icon name={CRITERIA[status].icon} />
              <Text value={text} />
            </li>
          ))}
        </ul>
      </div>
      <fieldset class="toolbar" disabled={!state.trusted}>
        {running || state.autopilot === "on" ? (
          <Button
            primary
            icon="debug-stop"
            label={state.autopilot === "on" ? "Stop Autopilot" : "Stop"}
            onClick={() => run("stop")}
          />
        ) : (
          <>
            <Button primary icon="play" label="Run" onClick={() => run("runTurn")} />
            <Button icon="rocket" label="Autopilot" onClick={() => run("startAutopilot")} />
          </>
        )}
        <Button icon="add" label="Add Todo" onClick={() => run("addTodo")} />
        {goal.status === "active" && (
          <Button icon="debug-pause" label="Pause" onClick={() => run("pause")} />
        )}
        {goal.status === "paused" && (
          <Button icon="debug-continue" label="Resume" onClick={() => run("resume")} />
        )}
      </fieldset>
    </header>
  );
}

const WORDS: Record<GoalView["next"]["decision"], string> = {
  run: "Ready",
  replan: "Ready to plan",
  ask: "Needs you",
  wait: "Waiting",
  throttled: "Throttled",
  paused: "Paused",
  done: "Done",
  unhealthy: "Damaged",
};

function GoalSwitch({ state }: { state: BoardState }): JSX.Element {
  return (
    <select
      aria-label="Goal"
      value={state.selected ?? ""}
      onChange={({ currentTarget }) =>
        editor.postMessage({ type: "select", key: currentTarget.value })
      }
    >
      {state.goals.map(({ key, title }) => (
        <option value={key} key={key}>
          {visible(title)}
        </option>
      ))}
    </select>
  );
}
