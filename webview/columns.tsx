import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { BoardView } from "../src/kernel/views/board";
import type { Column } from "../src/kernel/views/todo";
import { Button } from "./controls";
import { editor } from "./editor";
import { AlertCard, GateCard, MonitorCard } from "./goal-cards";
import { TODO_DRAG_TYPE, TodoCard } from "./todo-card";

const COLUMNS: readonly { column: Column; title: string; empty: string }[] = [
  { column: "needs_you", title: "Needs you", empty: "Nothing needs you." },
  { column: "ready", title: "Ready", empty: "Nothing is ready." },
  { column: "running", title: "Running", empty: "Drop a todo here to run it." },
  { column: "waiting", title: "Waiting", empty: "Nothing is waiting." },
  { column: "done", title: "Done", empty: "Nothing is done yet." },
];

const CARDS_PER_PAGE = 50;

export function Columns({ board, enabled }: { board: BoardView; enabled: boolean }): JSX.Element {
  return (
    <fieldset class="columns" disabled={!enabled}>
      {COLUMNS.map((look) => (
        <Lane {...look} cards={cardsIn(board, look.column, enabled)} key={look.column} />
      ))}
    </fieldset>
  );
}

function cardsIn({ goal, todos }: BoardView, column: Column, enabled: boolean): JSX.Element[] {
  const todoCards = todos
    .filter((todo) => todo.column === column)
    .map((todo) => <TodoCard todo={todo} draggable={enabled} key={todo.todo_id} />);
  if (column === "waiting") {
    return [
      ...todoCards,
      ...goal.monitors.map((each) => <MonitorCard monitor={each} key={each.monitor_id} />),
    ];
  }
  if (column !== "needs_you") return todoCards;
  return [
    ...goal.gates.map((gate) => <GateCard gate={gate} key={gate.gate_id} />),
    ...goal.alerts.map((alert) => <AlertCard alert={alert} key={alert.alert_id} />),
    ...todoCards,
  ];
}

function Lane({
  column,
  title,
  empty,
  cards,
}: (typeof COLUMNS)[number] & { cards: JSX.Element[] }): JSX.Element {
  const [hovered, setHovered] = useState(false);
  const [shown, setShown] = useState(CARDS_PER_PAGE);
  const onDragOver = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes(TODO_DRAG_TYPE)) return;
    event.preventDefault();
    setHovered(true);
  };
  const onDrop = (event: DragEvent): void => {
    event.preventDefault();
    setHovered(false);
    editor.postMessage({
      type: "drop",
      todo_id: event.dataTransfer?.getData(TODO_DRAG_TYPE) ?? "",
      column,
    });
  };
  return (
    <section
      class={`lane ${column}${hovered ? " hovered" : ""}${cards.length === 0 ? " vacant" : ""}`}
      aria-label={title}
      onDragOver={onDragOver}
      onDragLeave={() => setHovered(false)}
      onDrop={onDrop}
    >
      <h2>
        {title} <span class="count">{cards.length}</span>
      </h2>
      <div class="cards">
        {cards.length > 0 ? cards.slice(0, shown) : <p class="empty">{empty}</p>}
        {cards.length > shown && (
          <Button
            label={`Show more (${cards.length - shown})`}
            onClick={() => setShown(shown + CARDS_PER_PAGE)}
          />
        )}
      </div>
    </section>
  );
}
