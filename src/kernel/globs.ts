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

/** What every path that it covers starts with, once a slash is put after that path. */
function prefixOf(glob: string): string {
  const tidy = tidyGlob(glob);
  const wild = tidy.search(/[*?[{!]|[+@]?\(/);
  return wild === -1 ? `${tidy}/` : tidy.slice(0, wild);
}

/** Errs toward yes: two globs overlap unless they part ways before a wildcard. */
export function mayOverlap(some: readonly string[], others: readonly string[]): boolean {
  const starts = others.map(prefixOf);
  return some
    .map(prefixOf)
    .some((start) => starts.some((other) => other.startsWith(start) || start.startsWith(other)));
}

/** Matches just this path, to git too. Brackets, since a glob may hold no backslash. */
export function literalGlob(path: string): string {
  return path.replace(/[*?[{}()|+]/g, "[$&]").replace(/[,\\]|^[!~\s]|^\.(?=\.)/g, "?");
}

/** By its name alone, so it is a guess. */
export function isCode(path: string): boolean {
  return /\.([cm]?[jt]sx?|py|rb|php|pl|lua|r|(ba|z)?sh|go|rs|zig|[ch](pp)?|cc|cs|java|kt|scala|swift|dart|exs?)$/i.test(
    path,
  );
}
