import type { State } from "../kernel/model";
import { emptyState } from "../kernel/state";
import type { Cursor } from "./chain";
import { readChecked, writeChecked } from "./checked-file";
import type { Digest } from "./file-digest";
import { restoreTodos, type StoredTodos, storeTodos } from "./shelves";

/** Raise this whenever `State` changes shape: older snapshots are then ignored and rebuilt. */
const LAYOUT = "loopx-snapshot-32";

/** A cursor, with the digest of the journal's bytes that its state was made from. */
export interface Snapshot extends Cursor {
  readonly digest: Digest;
}

interface Stored extends Snapshot {
  /** Keys apart from values, since thousands of pairs are slower to parse. */
  readonly maps: [name: keyof State, keys: string[], values: unknown[]][];
  readonly todos: StoredTodos;
}

export function writeSnapshot(path: string, snapshot: Snapshot): void {
  const { todos, ...rest } = snapshot.state;
  const entries = Object.entries(rest);
  const maps = entries.flatMap(([name, value]) =>
    value instanceof Map ? [[name, [...value.keys()], [...value.values()]]] : [],
  );
  const plain = Object.fromEntries(entries.filter(([, value]) => !(value instanceof Map)));
  writeChecked(path, LAYOUT, { ...snapshot, state: plain, maps, todos: storeTodos(todos) });
}

export function readSnapshot(path: string): Snapshot | null {
  const stored = readChecked<Stored>(path, LAYOUT);
  if (!stored) return null;
  const { maps, todos, ...snapshot } = stored;
  const state = { ...emptyState(), ...snapshot.state, todos: restoreTodos(todos) };
  for (const [name, keys, values] of maps) {
    const map = state[name] as Map<string, unknown>;
    keys.forEach((key, index) => void map.set(key, values[index]));
  }
  return { ...snapshot, state };
}
