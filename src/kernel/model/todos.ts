import { groupByGoal } from "./by-goal";
import type { ProofTally, Todo } from "./todo";

/** Some past todos of one goal, which the store keeps packed until one of them is asked for. */
export interface Shelf {
  readonly tally: ProofTally;
  open(): ReadonlyMap<string, Todo>;
}

export interface ShelvedTodo {
  readonly id: string;
  readonly goalId: string;
  readonly shelf: Shelf;
}

export type TodoEntry = Todo | ShelvedTodo;

/**
 * Every todo, in the order of the plans. Whether one is on a shelf changes only what it costs to
 * read. They are held in arrays, because every commit copies them and a map is slow to copy.
 */
export class Todos {
  #entries: TodoEntry[];
  /** By the number in its id, where a todo is among the entries. */
  #places: number[];
  /** Made when first asked for. A goal that has changed since has null. */
  #lists: Map<string, readonly TodoEntry[] | null> | undefined;

  constructor(entries: TodoEntry[] = [], places = placesOf(entries)) {
    this.#entries = entries;
    this.#places = places;
  }

  get size(): number {
    return this.#entries.length;
  }

  get(id: string): Todo | undefined {
    const entry = this.#entries[this.#places[numberOf(id)] ?? this.size];
    return entry?.id === id ? unshelve(entry) : undefined;
  }

  set(todo: Todo): void {
    const entry = this.#entries[this.#places[numberOf(todo.id)] ?? this.size];
    // The shelf's tally would no longer be true, so all that is on it comes off.
    const beside = entry && !isOffShelf(entry) ? entry.shelf.open().values() : [];
    for (const each of [...beside, todo]) {
      const place = this.#places[numberOf(each.id)] ?? this.size;
      this.#places[numberOf(each.id)] = place;
      this.#entries[place] = each;
    }
    this.#lists?.set(todo.goalId, null);
  }

  /** Puts a todo before another, or last. */
  move(id: string, before: string | null): void {
    const moved = this.#entries.filter((entry) => entry.id === id);
    const others = this.#entries.filter((entry) => entry.id !== id);
    const at = before === null ? others.length : others.findIndex((entry) => entry.id === before);
    this.#entries = others.toSpliced(at, 0, ...moved);
    this.#places = placesOf(this.#entries);
    this.#lists = undefined;
  }

  /** Opens every shelf. */
  values(): Todo[] {
    return this.#entries.map(unshelve);
  }

  /** Opens the goal's shelf. */
  ofGoal(goalId: string): Todo[] {
    return this.entriesOf(goalId).map(unshelve);
  }

  entries(): readonly TodoEntry[] {
    return this.#entries;
  }

  /** The same array each time, until a todo changes. */
  entriesOf(goalId: string): readonly TodoEntry[] {
    if (!this.#lists || this.#lists.get(goalId) === null) this.#lists = groupByGoal(this.#entries);
    return this.#lists.get(goalId) ?? [];
  }

  copy(): Todos {
    const copy = new Todos(this.#entries.slice(), this.#places.slice());
    copy.#lists = this.#lists && new Map(this.#lists);
    return copy;
  }

  /** With this and `toJSON`, two states compare as equal whatever is on their shelves. */
  [Symbol.iterator](): Iterator<Todo> {
    return this.values().values();
  }

  toJSON(): Todo[] {
    return this.values();
  }
}

export function isOffShelf(entry: TodoEntry): entry is Todo {
  return !("shelf" in entry);
}

export function unshelve(entry: TodoEntry): Todo {
  return isOffShelf(entry) ? entry : (entry.shelf.open().get(entry.id) as Todo);
}

function numberOf(id: string): number {
  return Number(id.slice(1));
}

function placesOf(entries: readonly TodoEntry[]): number[] {
  const places: number[] = [];
  entries.forEach(({ id }, place) => {
    places[numberOf(id)] = place;
  });
  return places;
}
