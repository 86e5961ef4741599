const STEERING = /[\u007f-\u009f\u2028\u2029\p{Bidi_Control}]/gu;

/**
 * One line of JSON for a caller, with null for what is absent. JSON itself leaves the C1 controls
 * and direction overrides unescaped, and the line may well end up in a terminal.
 */
export function jsonLine(value: object): string {
  return JSON.stringify(value, (_key, item: unknown) => item ?? null).replace(
    STEERING,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
