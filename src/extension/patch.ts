// The difference between two JSON values, so that one change does not resend a whole screen.
// The board's page imports this too.

export type Patch =
  | { readonly value: unknown }
  | { readonly keys: Readonly<Record<string, Patch>> }
  | { readonly items: readonly Piece[] };

/** A run of the old list's items, or a change to the old item at an index. */
type Piece = [start: number, count: number] | { readonly at: number; readonly patch: Patch };

type Fields = Readonly<Record<string, unknown>>;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Null if the two are equal. */
export function diff(before: unknown, after: unknown): Patch | null {
  if (before === after) return null;
  if (Array.isArray(before) && Array.isArray(after)) return diffLists(before, after);
  if (!isFields(before) || !isFields(after)) return { value: after };
  const keys = Object.keys({ ...before, ...after }).flatMap((key) => {
    const patch = diff(before[key], after[key]);
    return patch ? [[key, patch] as const] : [];
  });
  if (keys.length === 0) return null;
  const lostKey = keys.some(([key]) => after[key] === undefined);
  return lostKey ? { value: after } : { keys: Object.fromEntries(keys) };
}

function diffLists(before: readonly unknown[], after: readonly unknown[]): Patch | null {
  const texts = before.map((item) => JSON.stringify(item));
  const places = new Map(texts.map((text, index) => [text, index]));
  const items: Piece[] = [];
  let isSame = before.length === after.length;
  for (const [index, item] of after.entries()) {
    const text = JSON.stringify(item);
    const place = texts[index] === text ? index : places.get(text);
    const run = items.at(-1);
    isSame &&= place === index;
    if (place === undefined)
      items.push({ at: index, patch: diff(before[index], item) ?? { value: item } });
    else if (Array.isArray(run) && run[0] + run[1] === place) run[1] += 1;
    else items.push([place, 1]);
  }
  return isSame ? null : { items };
}

/** Whatever the patch leaves alone stays the same object. */
export function patched(before: unknown, patch: Patch): unknown {
  if ("items" in patch) {
    const old: readonly unknown[] = Array.isArray(before) ? before : [];
    return patch.items.flatMap((piece) =>
      Array.isArray(piece)
        ? old.slice(piece[0], piece[0] + piece[1])
        : [patched(old[piece.at], piece.patch)],
    );
  }
  if (!("keys" in patch)) return patch.value;
  const old = isFields(before) ? before : {};
  const changed = Object.entries(patch.keys).map(([key, inner]) => [key, patched(old[key], inner)]);
  return { ...old, ...Object.fromEntries(changed) };
}
