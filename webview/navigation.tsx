import type { JSX } from "preact";
import type { GoalKey, GoalSummary, Place } from "../src/extension/protocol";
import { oneLine, visible } from "../src/kernel/text";
import { IconButton } from "./controls";
import { type Session, useSession } from "./session";

export const PAGES = ["overview", "board", "trajectory", "settings"] as const;
const TITLES = {
  overview: "Overview",
  board: "Board",
  trajectory: "Trajectory",
  settings: "Settings",
};

export function goalName({ folder, objective }: GoalSummary): string {
  return folder === null ? objective : `${folder}: ${objective}`;
}

/** The goal whose pages the tabs lead to: the last one looked at, or else the first unfinished. */
function chosenGoal({ screen: { goal, goals } }: Session): string | null {
  return (
    (goal ?? goals.find(({ headline }) => headline.status !== "done") ?? goals[0])?.key ?? null
  );
}

export function turnTo(session: Session, page: Place["page"]): void {
  session.go({ page, goal: chosenGoal(session), detail: null });
}

export function Navigation(): JSX.Element {
  const session = useSession();
  const { screen, go, show } = session;
  const needs = screen.goals.reduce((total, { needs_you }) => total + needs_you, 0);
  return (
    <nav aria-label="Pages">
      {PAGES.map((page) => (
        <button
          type="button"
          class="tab"
          aria-current={page === screen.page ? "page" : undefined}
          onClick={() => turnTo(session, page)}
          key={page}
        >
          {TITLES[page]}
          {page === "overview" && needs > 0 && <span class="badge">{needs}</span>}
        </button>
      ))}
      <span class="spacer" />
      {screen.page !== "overview" && screen.goals.length > 1 && (
        <select
          aria-label="Goal"
          value={screen.goal?.key}
          onChange={({ currentTarget }) => go({ goal: currentTarget.value })}
        >
          {screen.goals.map((goal) => (
            <option value={goal.key} key={goal.key}>
              {visible(oneLine(goalName(goal), 80))}
            </option>
          ))}
        </select>
      )}
      <IconButton
        harmless
        icon="record-keys"
        label="Keyboard Shortcuts"
        onClick={() => show("keys")}
      />
    </nav>
  );
}

export function useGoalNames(): (key: GoalKey | null) => string {
  const { goals } = useSession().screen;
  return (key) =>
    goals
      .filter((goal) => goal.key === key)
      .map(goalName)
      .join("");
}
