/** Reads a plain number such as 2.5, 1e-7 or 40%. Null for anything else. */
export function parseNumber(text: string): number | null {
  const value = Number(/^([-+]?\d*\.?\d+(?:e[-+]?\d+)?)\s*%?$/i.exec(text.trim())?.[1]);
  return Number.isFinite(value) ? value : null;
}

/** The number that is the whole last line of a command's output. */
export function numberIn(output: string): number | null {
  return parseNumber(output.trim().split("\n").at(-1) ?? "");
}
