/** The fields of a `<!-- loopx:todo key=value … -->` comment, in Python LoopX's encoding. */
export type Metadata = Readonly<Record<string, string>>;

const COMMENT = /^<!--\s*loopx:(?:todo|goal|item)?\s*((?:\w+=\S*?\s*)(?:\s\w+=\S*?)*)\s*-->$/;

/** Null for anything else, LoopX's other comments included. */
export function readMetadata(comment: string): Metadata | null {
  const [, pairs] = COMMENT.exec(comment.trim().replace(/\s+/g, " ")) ?? [];
  // In their encoding a plus is a plus.
  const query = pairs?.trim().replace(/[+&]/g, encodeURIComponent).replaceAll(" ", "&");
  return query === undefined ? null : Object.fromEntries(new URLSearchParams(query));
}

/** Null if no field has a value. */
export function writeMetadata(
  kind: "todo" | "goal" | "item",
  fields: Readonly<Record<string, string | null | undefined>>,
): string | null {
  const pairs = Object.entries(fields).flatMap(([key, value]) =>
    value ? `${key}=${encodeURIComponent(Buffer.from(value).toString())}` : [],
  );
  return pairs.length > 0 ? `<!-- loopx:${kind} ${pairs.join(" ")} -->` : null;
}

/** Splits at the commas that are not inside a glob's braces. */
export function listIn(value: string | undefined): string[] {
  return (value ?? "")
    .split(/,(?![^{]*})/)
    .map((item) => item.trim())
    .filter(Boolean);
}
