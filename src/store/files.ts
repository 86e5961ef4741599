import { randomBytes } from "node:crypto";
import { appendFileSync, mkdirSync, readSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Null if the file or folder that `read` needs is not there. Any other failure is thrown. */
export function ifExists<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return null;
    throw error;
  }
}

export function readRange(fd: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(0, end - start));
  return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start));
}

/** Readers see the old content or the new, never a part. */
export function replaceFile(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  // Not the process id, which two sandboxes may share.
  const temporary = `${path}.${randomBytes(6).toString("hex")}.tmp`;
  try {
    writeFileSync(temporary, content);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** One synced write. The leading newline ends any line that a crash left torn. */
export function appendLine(path: string, line: string): void {
  appendFileSync(path, `\n${line}\n`, { flush: true });
}
