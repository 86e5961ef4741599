import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { visible } from "../../src/kernel/text";
import type { Measurement } from "../../src/kernel/views/chronicle";
import type { MetricView } from "../../src/kernel/views/metric";
import { Clipped } from "../controls";
import { dateAndTime, figure } from "../format";

/** The line keeps clear of the edges, where the reverted tries that are off its scale sit. */
const MARGIN = 12;

/** One step a measurement and not by time, since experiments come in bursts. */
export function MetricPlot({ metric }: { metric: MetricView }): JSX.Element {
  const { command, target, baseline, best, measurements } = metric;
  const [pointed, setPointed] = useState<Measurement | undefined>(undefined);
  const scale = [target, ...measurements.flatMap(({ value, kept }) => (kept ? value : []))];
  const [low, high] = [Math.min(...scale), Math.max(...scale)];
  const x = (index: number): number => (100 * (index + 0.5)) / measurements.length;
  const y = (value: number): number =>
    Math.max(
      0,
      Math.min(100, 100 - MARGIN - ((100 - 2 * MARGIN) * (value - low)) / (high - low || 1)),
    );
  const steps = measurements.flatMap(({ value, kept }, index) =>
    kept ? [[x(index), y(value)]] : [],
  );
  const line = steps.map(([left, top], index) =>
    index === 0 ? `M${left} ${top}` : `H${left}V${top}`,
  );
  const reverted = measurements.length - steps.length;
  const shown = pointed?.value ?? best;
  const onPointerMove = ({
    clientX,
    currentTarget,
  }: PointerEvent & { currentTarget: Element }): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(measurements[Math.floor((measurements.length * (clientX - left)) / width)]);
  };
  return (
    <figure class="plot metric" aria-label={visible(`Best of ${command}`)}>
      <figcaption>
        <Clipped value={`Best of ${command}`} />
      </figcaption>
      <p class="reading">
        <strong>{shown === null ? "unknown" : figure(shown)}</strong>
        <span class="quiet">
          {pointed
            ? `${pointed.kept ? "kept" : "reverted"}, ${dateAndTime(pointed.at)}`
            : `from ${figure(baseline ?? 0)}, with ${reverted} reverted`}
        </span>
        <span class="when">target {figure(target)}</span>
      </p>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`From ${figure(low)} to ${figure(high)}`}
        onPointerMove={onPointerMove}
        onPointerLeave={() => setPointed(undefined)}
      >
        <path class="limit" d={`M0 ${y(target)}H100`} />
        {line.length > 0 && <path class="line" d={`${line.join("")}H100`} />}
        {measurements.map(({ at, value, kept }, index) => (
          <path
            class={kept ? "line dot" : "line dot reverted"}
            d={`M${x(index)} ${y(value)}h0`}
            key={at}
          />
        ))}
      </svg>
    </figure>
  );
}
