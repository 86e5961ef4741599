import type { JSX } from "preact";
import type { GoalScreen } from "../../src/extension/protocol";
import { count } from "../../src/kernel/text";
import { Clipped, Loading, Section, When } from "../controls";
import { compact, dateAndTime, minutes, spentText } from "../format";
import { useSession } from "../session";
import { MetricPlot } from "./metric";
import { Plot } from "./plot";
import { Timeline } from "./timeline";

const RANGES = [
  [6, "6 hours"],
  [24, "24 hours"],
  [7 * 24, "7 days"],
  [null, "All"],
] as const;

export function TrajectoryPage({ goal }: { goal: GoalScreen }): JSX.Element {
  const { screen, place, go } = useSession();
  const view = screen.trajectory;
  if (!view) return <Loading what="Reading the history…" />;
  const { cost, plots, activity } = view;
  const tokens = cost.tokens === null ? "tokens unknown" : `${compact(cost.tokens)} tokens`;
  return (
    <>
      <div class="toolbar">
        <fieldset class="segments" aria-label="Time span">
          {RANGES.map(([range, name]) => (
            <button
              type="button"
              aria-pressed={place.range === range}
              onClick={() => go({ range })}
              key={name}
            >
              {name}
            </button>
          ))}
        </fieldset>
        {place.range instanceof Object && (
          <span>
            {dateAndTime(view.from)} to {dateAndTime(view.to)}
          </span>
        )}
        {cost.turns > 0 && (
          <p class="quiet">
            {[count(cost.turns, "turn"), minutes(cost.minutes), tokens, spentText(cost)].join(
              " · ",
            )}
          </p>
        )}
      </div>
      {view.lanes.length > 0 ? (
        <Timeline goal={goal.key} view={view} />
      ) : (
        <p class="empty">No turn, gate or trigger falls in this span.</p>
      )}
      <div class="plots">
        {view.metric && <MetricPlot metric={view.metric} />}
        {plots.map((plot) => (
          <Plot goal={goal.key} plot={plot} span={view} key={plot.title} />
        ))}
      </div>
      <Section title="Latest activity">
        <ul class="activity">
          {activity.map(({ seq, at, actor, text }) => (
            <li key={`${seq} ${text}`}>
              <Clipped value={actor === "owner" ? "you" : actor} />
              <Clipped value={text} />
              <When at={at} />
            </li>
          ))}
        </ul>
      </Section>
    </>
  );
}
