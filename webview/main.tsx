import { type JSX, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { BoardState, ToPage } from "../src/extension/protocol";
import { Columns } from "./columns";
import { Button, Icon, IconButton, Text } from "./controls";
import { editor, run } from "./editor";
import { Header } from "./header";

type Refusal = Extract<ToPage, { type: "refusal" }>;

function Page(): JSX.Element | null {
  const [state, setState] = useState<BoardState | null>(null);
  const [refusal, setRefusal] = useState<Refusal | null>(null);

  useEffect(() => {
    window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
      if (data.type === "refusal") return setRefusal(data);
      setState(data.state);
      editor.setState({ selected: data.state.selected });
    });
    // A refusal answers the last thing tried, so the next try clears it.
    window.addEventListener("dragstart", () => setRefusal(null));
    window.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("button")) setRefusal(null);
    });
    editor.postMessage({ type: "ready", selected: editor.getState()?.selected ?? null });
  }, []);

  if (!state) return null;
  const { board, problems, trusted } = state;
  return (
    <main>
      {problems.map((problem) => (
        <p class="banner error" role="alert" key={problem}>
          <Icon name="error" /> <Text value={problem} />
        </p>
      ))}
      {!trusted && (
        <p class="banner">
          <Icon name="shield" /> This workspace is not trusted, so LoopX only shows its state.
        </p>
      )}
      {board && <Header state={state} goal={board.goal} />}
      {board && <Columns board={board} enabled={trusted} key={state.selected} />}
      {!board && problems.length === 0 && <NoGoal enabled={trusted} />}
      {refusal && (
        <div class="banner refusal" role="alert">
          <Icon name="warning" />
          <Text value={`${refusal.message} ${refusal.next}`} />
          <IconButton icon="close" title="Close" onClick={() => setRefusal(null)} />
        </div>
      )}
    </main>
  );
}

function NoGoal({ enabled }: { enabled: boolean }): JSX.Element {
  return (
    <fieldset class="no-goal" disabled={!enabled}>
      <h1>No goal yet</h1>
      <p>One line is enough to start. An agent proposes the plan, and you approve it.</p>
      <Button primary icon="add" label="New Goal" onClick={() => run("newGoal")} />
    </fieldset>
  );
}

render(<Page />, document.getElementById("board") ?? document.body);
