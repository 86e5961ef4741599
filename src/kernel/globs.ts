/** As people type them: "./src/", "/src" and "src" are the same. */
export function tidyGlob(glob: string): string {
  return glob
    .replace(/^\.?\/+/, "")
    .replace(/\/+$/, "")
    .replace(/^\.?$/, "**");
}

/** The folders, or the file, that a glob names before its first wildcard. */
export function fixedStartOf(glob: string): string {
  const segments = tidyGlob(glob).split("/");
  const wild = segments.findIndex((segment) => /[*?[{(!]/.test(segment));
  return segments.slice(0, wild === -1 ? undefined : wild).join("/");
}

/** Errs toward yes: two globs overlap unless their fixed starts part ways. */
export function mayOverlap(some: readonly string[], others: readonly string[]): boolean {
  const contains = (outer: string, inner: string): boolean =>
    outer === "" || `${inner}/`.startsWith(`${outer}/`);
  const starts = others.map(fixedStartOf);
  return some
    .map(fixedStartOf)
    .some((start) => starts.some((other) => contains(start, other) || contains(other, start)));
}
