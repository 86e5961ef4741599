import { createContext } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import type { UseCaseName } from "../src/app/perform";
import { patched } from "../src/extension/patch";
import { FRESH } from "../src/extension/place";
import type { GoalKey, Outcome, Place, Screen, ToPage } from "../src/extension/protocol";
import { deliver, editor, keep, kept } from "./editor";

/** A form in the side panel, or the list of keys. */
type Sheet = UseCaseName | "keys";

interface SessionState {
  readonly screen: Screen | null;
  readonly place: Place | null;
  readonly sheet: Sheet | null;
  readonly refusal: Outcome | null;
  /** For screen readers. */
  readonly announcement: string;
}

/** What every part of the page can see and do. */
export interface Session extends SessionState {
  readonly screen: Screen;
  readonly place: Place;
  go(change: Partial<Place>): void;
  /** Shows a todo, gate, turn, monitor or piece of evidence in the side panel. */
  open(goal: GoalKey, id: string): void;
  show(sheet: Sheet | null): void;
  announce(text: string): void;
  /** Says why something was not done. */
  refuse(outcome: Outcome): void;
  clearRefusal(): void;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("The page has no session.");
  return session;
}

let current: SessionState = {
  screen: null,
  place: null,
  sheet: kept<Sheet>("sheet") ?? null,
  refusal: null,
  announcement: "",
};
let redraw: (state: SessionState) => void = () => {};

function update(change: Partial<SessionState>): void {
  current = { ...current, ...change };
  if (change.place) keep("place", change.place);
  if (change.sheet !== undefined) keep("sheet", change.sheet);
  redraw(current);
}

function receive(message: ToPage): void {
  if (message.type === "screen") {
    update({ screen: patched(current.screen, message.patch) as Screen });
  } else if (message.type === "go") {
    const { place, form } = message;
    const before = kept<Place>("place");
    const stays = place.goal === before?.goal && place.detail === before.detail;
    update({ place, sheet: form ?? (stays ? current.sheet : null) });
  } else {
    const isTaken = deliver(message);
    if (message.ok) update({ announcement: message.text, refusal: null });
    else if (!isTaken) update({ refusal: message });
    if (message.todo_id) go({ followed: message.todo_id });
  }
}

function go(change: Partial<Place>): void {
  if (!current.place) return;
  const sameGoal = (change.goal ?? current.place.goal) === current.place.goal;
  const place = { ...current.place, ...(sameGoal ? {} : FRESH), ...change };
  update({ place, sheet: sameGoal && change.detail === undefined ? current.sheet : null });
  editor.postMessage({ type: "look", place });
}

/** Starts talking to the extension. It answers with a place and a screen. */
export function connect(): void {
  window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => receive(data));
  editor.postMessage({ type: "ready", place: kept<Place>("place") ?? null });
}

/** Null until the first screen has come. */
export function useConnection(): Session | null {
  const [{ screen, place, ...rest }, setState] = useState(current);
  useLayoutEffect(() => {
    redraw = setState;
    setState(current);
  }, []);
  if (!screen || !place) return null;
  return {
    ...{ ...rest, screen, place, go },
    open: (goal, detail) => go({ goal, detail }),
    show: (sheet) => update({ sheet }),
    announce: (announcement) => update({ announcement }),
    refuse: (refusal) => update({ refusal }),
    clearRefusal: () => update({ refusal: null }),
  };
}
