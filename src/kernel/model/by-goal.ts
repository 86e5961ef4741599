type OfGoal = { readonly goalId: string };

/** Records by id that can also be listed by goal, without a look at every other goal's. */
export class ByGoal<Item extends OfGoal> extends Map<string, Item> {
  /** Made when first asked for, and dropped at any change. */
  #lists: Map<string, readonly Item[]> | undefined;

  ofGoal(goalId: string): Item[] {
    this.#lists ??= groupByGoal([...this.values()]);
    return [...(this.#lists.get(goalId) ?? [])];
  }

  override set(id: string, item: Item): this {
    this.#lists = undefined;
    return super.set(id, item);
  }

  override delete(id: string): boolean {
    this.#lists = undefined;
    return super.delete(id);
  }

  copy(): ByGoal<Item> {
    const copy = new ByGoal<Item>();
    this.forEach((item, id) => void copy.set(id, item));
    copy.#lists = this.#lists;
    return copy;
  }
}

export function groupByGoal<Item extends OfGoal>(items: readonly Item[]): Map<string, Item[]> {
  const lists = new Map<string, Item[]>();
  items.forEach((item) => {
    if (!lists.get(item.goalId)?.push(item)) lists.set(item.goalId, [item]);
  });
  return lists;
}
