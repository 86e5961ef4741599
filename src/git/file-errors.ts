const hasCode = (error: unknown, ...codes: string[]): boolean =>
  codes.includes((error as NodeJS.ErrnoException).code ?? "");

export const isDenied = (error: unknown): boolean =>
  hasCode(error, "EACCES", "EPERM", "EBUSY", "EROFS");
export const isGone = (error: unknown): boolean => hasCode(error, "ENOENT", "ENOTDIR");

/** Null for a file that is gone or may not be read. */
export function unlessHidden<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (isGone(error) || isDenied(error)) return null;
    throw error;
  }
}
