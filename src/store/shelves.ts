// How the snapshot stores todos. Past ones are most of an old workspace's state, so each goal's are
// compressed together, and are parsed only by a command that needs one.

import { deflateRawSync, inflateRawSync } from "node:zlib";
import { RECENT_TODOS } from "../kernel/limits";
import type { ProofTally, Todo } from "../kernel/model";
import { groupByGoal } from "../kernel/model/by-goal";
import {
  isOffShelf,
  type Shelf,
  type ShelvedTodo,
  type TodoEntry,
  Todos,
  unshelve,
} from "../kernel/model/todos";
import { isPast } from "../kernel/state";
import { proofTally } from "../kernel/views/proof";

export interface StoredTodos {
  /** A todo, or the number in the id of one that is on a shelf. */
  readonly entries: readonly (Todo | number)[];
  /** For each of those numbers, in order, the index of its shelf. */
  readonly shelfIndexes: readonly number[];
  readonly shelves: readonly StoredShelf[];
}

interface StoredShelf {
  readonly goalId: string;
  readonly tally: ProofTally;
  readonly packed: string;
}

class PackedShelf implements Shelf {
  readonly tally: ProofTally;
  #todos: Map<string, Todo> | undefined;

  constructor(readonly stored: StoredShelf) {
    this.tally = stored.tally;
  }

  open(): Map<string, Todo> {
    if (this.#todos) return this.#todos;
    const json = inflateRawSync(Buffer.from(this.stored.packed, "base64")).toString();
    this.#todos = new Map((JSON.parse(json) as Todo[]).map((todo) => [todo.id, todo]));
    return this.#todos;
  }
}

export function storeTodos(todos: Todos, recentCount = RECENT_TODOS): StoredTodos {
  const all = todos.entries();
  const past = all.filter((entry) => !isOffShelf(entry) || isPast(entry));
  const firstRecent = past.length - recentCount;
  const shelved = new Set(past.filter((entry, index) => index < firstRecent || !isOffShelf(entry)));
  const lists = groupByGoal([...shelved]);
  const indexes = new Map([...lists.keys()].map((goalId, index) => [goalId, index]));
  return {
    entries: all.map((entry) => (shelved.has(entry) ? Number(entry.id.slice(1)) : unshelve(entry))),
    shelfIndexes: [...shelved].map(({ goalId }) => indexes.get(goalId) as number),
    shelves: [...lists].map(([goalId, entries]) => pack(goalId, entries)),
  };
}

/** A shelf to which nothing was added is not opened. */
function pack(goalId: string, entries: readonly TodoEntry[]): StoredShelf {
  if (!entries.some(isOffShelf)) return ((entries[0] as ShelvedTodo).shelf as PackedShelf).stored;
  const todos = entries.map(unshelve);
  const packed = deflateRawSync(JSON.stringify(todos), { level: 1 }).toString("base64");
  return { goalId, tally: proofTally(todos), packed };
}

export function restoreTodos({ entries, shelfIndexes, shelves }: StoredTodos): Todos {
  const packed = shelves.map((shelf) => new PackedShelf(shelf));
  let next = 0;
  const restore = (entry: Todo | number): TodoEntry => {
    if (typeof entry !== "number") return entry;
    const shelf = packed[shelfIndexes[next++] as number] as PackedShelf;
    return { id: `T${entry}`, goalId: shelf.stored.goalId, shelf };
  };
  return new Todos(entries.map(restore));
}
