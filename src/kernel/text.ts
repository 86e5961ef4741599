const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** The most that one character can take: in UTF-8, escaped for JSON, or spelled out by `visible`. */
function bytesOf(character: string): number {
  const code = character.codePointAt(0) ?? 0;
  if (code >= 0x20 && code < 0x7f) return character === '"' || character === "\\" ? 2 : 1;
  if (character === "\n" || character === "\t") return 2;
  if (character.search(INVISIBLE) === 0 || (code >= 0xd800 && code <= 0xdfff)) return 6;
  return code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

export function byteLength(text: string): number {
  let bytes = 0;
  for (const character of text) bytes += bytesOf(character);
  return bytes;
}

const ELLIPSIS_BYTES = 3;

function fitting(characters: readonly string[], maxBytes: number): string[] {
  let bytes = ELLIPSIS_BYTES;
  return characters.filter((character) => {
    bytes += bytesOf(character);
    return bytes <= maxBytes;
  });
}

/** Keeps the start, never splitting a character. */
export function clip(text: string, maxBytes: number): string {
  return byteLength(text) <= maxBytes ? text : `${fitting([...text], maxBytes).join("")}…`;
}

/** Keeps the end, where a command's output usually has its summary. */
export function clipStart(text: string, maxBytes: number): string {
  if (byteLength(text) <= maxBytes) return text;
  const kept = fitting([...text].reverse(), maxBytes);
  return `…${kept.reverse().join("")}`;
}

/** Keeps both ends, for output whose cause may come first or last. */
export function clipMiddle(text: string, maxBytes: number): string {
  if (byteLength(text) <= maxBytes) return text;
  const half = Math.floor(maxBytes / 2);
  return `${clip(text.slice(0, half), half)}\n(Cut short here.)\n${clipStart(text.slice(-half), half)}`;
}

export function oneLine(text: string, maxBytes = 200): string {
  return clip(text.replace(/\s+/g, " ").trim(), maxBytes);
}

/** Spells out the characters that would steer a terminal or reorder what a person reads. */
export function visible(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(INVISIBLE, (character) => {
    const hex = character.charCodeAt(0).toString(16);
    return hex.length <= 2 ? `\\x${hex.padStart(2, "0")}` : `\\u${hex.padStart(4, "0")}`;
  });
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** "T1, T2, T3 and 4 more". */
export function listSome(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** As in "1,200". `toLocaleString` would first load its tables, which takes as long as a command. */
export function withCommas(amount: number): string {
  return String(Number(amount.toFixed(3))).replace(/(?<!\.\d*)\B(?=(\d{3})+\b)/g, ",");
}
