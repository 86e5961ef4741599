import { oneLine, visible } from "../kernel/text";

/**
 * Text for the editor's own widgets, which draw `$(name)` as an icon and `[a](command:b)` as a
 * link. A zero-width space keeps both as they were typed.
 */
export function inert(text: string): string {
  return visible(text).replace(/([$\]])\(/g, "$1\u200b(");
}

export function label(text: string, maxBytes = 200): string {
  return inert(oneLine(text, maxBytes));
}
