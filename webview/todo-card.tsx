import type { JSX } from "preact";
import type { TodoAction, TodoView } from "../src/kernel/views/todo";
import { Icon, IconButton, Text } from "./controls";
import { run } from "./editor";

export const TODO_DRAG_TYPE = "application/x-loopx-todo";

/** Every drop has one of these as its keyboard route. */
const ACTIONS: Record<TodoAction, { icon: string; title: string }> = {
  runTurn: { icon: "play", title: "Run" },
  stop: { icon: "debug-stop", title: "Stop" },
  complete: { icon: "check", title: "Complete" },
  claim: { icon: "account", title: "Claim" },
  release: { icon: "unlock", title: "Release" },
  handOff: { icon: "arrow-swap", title: "Hand off" },
  editTodo: { icon: "edit", title: "Edit" },
  defer: { icon: "watch", title: "Defer" },
  reopen: { icon: "issue-reopened", title: "Reopen" },
  cancel: { icon: "trash", title: "Cancel" },
};

export function TodoCard({ todo, draggable }: { todo: TodoView; draggable: boolean }): JSX.Element {
  const { todo_id, evidence, why, last_attempt: attempt, handoff } = todo;
  const dropped = todo.status === "cancelled" || todo.status === "superseded";
  return (
    <article
      class={dropped ? "card dropped" : "card"}
      aria-label={todo_id}
      draggable={draggable}
      onDragStart={(event) => event.dataTransfer?.setData(TODO_DRAG_TYPE, todo_id)}
    >
      <div class="meta">
        <span>{todo_id}</span>
        {todo.column !== "done" && <span class={`priority ${todo.priority}`}>{todo.priority}</span>}
        {evidence && (
          <span class={`evidence ${evidence.kind}`}>
            <Icon name={evidence.kind === "verified" ? "verified-filled" : "unverified"} />{" "}
            {evidence.kind}
          </span>
        )}
      </div>
      <h3>
        <Text value={todo.text} />
      </h3>
      {why && <Aside icon={todo.column === "running" ? "sync" : "info"} text={`It ${why}`} />}
      {evidence ? (
        <Aside icon="output" text={evidence.text} />
      ) : (
        todo.check && <Aside icon="beaker" text={todo.check} />
      )}
      {handoff && <Aside icon="arrow-swap" text={`To ${handoff.to}: ${handoff.note}`} />}
      {attempt && attempt.outcome !== "asked" && (
        <details>
          <summary>Last try: {attempt.outcome.replace("_", " ")}</summary>
          <pre>
            <Text value={attempt.detail || `${attempt.by} left no word.`} />
          </pre>
        </details>
      )}
      <div class="actions">
        {todo.actions.map((action) => (
          <IconButton
            icon={ACTIONS[action].icon}
            title={`${ACTIONS[action].title} ${todo_id}`}
            onClick={() => run(action, { todo_id })}
            key={action}
          />
        ))}
      </div>
    </article>
  );
}

export function Aside({ icon, text }: { icon: string; text: string }): JSX.Element {
  return (
    <p class="aside">
      <Icon name={icon} spin={icon === "sync"} />
      <Text value={text} />
    </p>
  );
}
