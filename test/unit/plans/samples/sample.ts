/** A small plan, and the todos that it means, in the notation of `todosOf`. */
export interface Sample {
  readonly text: string;
  readonly title: string | null;
  readonly todos: readonly string[];
  readonly constraints?: readonly string[];
}
