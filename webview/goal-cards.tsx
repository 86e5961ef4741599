import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { count } from "../src/kernel/text";
import type { GateView } from "../src/kernel/views/gate";
import type { AlertView } from "../src/kernel/views/goal";
import type { MonitorView } from "../src/kernel/views/monitor";
import { Button, Text } from "./controls";
import { run } from "./editor";
import { Aside } from "./todo-card";

// Cards for what belongs to the goal as a whole. They cannot be dragged.

export function GateCard({ gate }: { gate: GateView }): JSX.Element {
  const { gate_id, options, commands, details } = gate;
  const [choice, setChoice] = useState<string | undefined>(undefined);
  const [typed, setTyped] = useState("");
  const note = typed.trim() || undefined;
  const blocks = gate.blocks_goal ? "the goal" : gate.blocks.join(", ");
  return (
    <article class="card gate" aria-label={gate_id}>
      <div class="meta">
        <span>{gate_id}</span>
        <span>{blocks ? `blocks ${blocks}` : gate.kind}</span>
      </div>
      <h3>
        <Text value={gate.question} />
      </h3>
      {details.length > 0 && (
        <ul class="details">
          {details.map((detail) => (
            <li key={detail}>
              <Text value={detail} />
            </li>
          ))}
        </ul>
      )}
      {commands.length > 0 && <p class="aside">Approving lets LoopX run:</p>}
      {commands.map((command) => (
        <pre class="command" key={command}>
          <Text value={command} />
        </pre>
      ))}
      {options.map((option) => (
        <label class="option" key={option}>
          <input
            type="radio"
            name={gate_id}
            checked={choice === option}
            onChange={() => setChoice(option)}
          />
          <Text value={option} />
        </label>
      ))}
      <input
        type="text"
        aria-label={`Note on ${gate_id}`}
        placeholder="Add a note"
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <div class="buttons">
        <Button primary label="Approve" onClick={() => run("approve", { gate_id, choice, note })} />
        <Button label="Reject" onClick={() => run("reject", { gate_id, note })} />
      </div>
    </article>
  );
}

export function AlertCard({ alert: { alert_id, text } }: { alert: AlertView }): JSX.Element {
  return (
    <article class="card gate" aria-label={alert_id}>
      <p>
        <Text value={text} />
      </p>
      <div class="buttons">
        <Button label="Dismiss" onClick={() => run("dismissAlert", { alert_id })} />
      </div>
    </article>
  );
}

export function MonitorCard({ monitor }: { monitor: MonitorView }): JSX.Element {
  const { monitor_id, problem, last_trigger, gaps } = monitor;
  return (
    <article class="card" aria-label={monitor_id}>
      <div class="meta">
        <span>{monitor_id}</span>
        <span>
          {monitor.status === "watching" ? monitor.schedule : monitor.status.replace("_", " ")}
        </span>
      </div>
      <h3>
        <Text value={monitor.name} />
      </h3>
      <Aside icon="eye" text={monitor.command ?? monitor.prompt ?? ""} />
      {problem && <Aside icon="warning" text={problem} />}
      {last_trigger && <Aside icon="zap" text={last_trigger} />}
      {gaps.length > 0 && (
        <Aside icon="debug-disconnect" text={`${count(gaps.length, "gap")} with no polls`} />
      )}
    </article>
  );
}
