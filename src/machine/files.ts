import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { Refusal } from "../kernel/refusal";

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

/** For a record that LoopX itself wrote and can do without. Null if it is absent or torn. */
export function readOwnJson<T>(path: string): T | null {
  const text = ifExists(() => readFileSync(path, "utf8"));
  try {
    return JSON.parse(text ?? "null");
  } catch {
    return null;
  }
}

export function withFile<T>(path: string, flags: string | number, use: (fd: number) => T): T {
  const fd = openSync(path, flags);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

export function readRange(fd: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(0, end - start));
  return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start));
}

/** Null for a file or pipe that holds more, which is not read to its end. */
export function readAtMost(fd: number, maxBytes: number): Buffer | null {
  const bytes = Buffer.allocUnsafe(maxBytes + 1);
  for (let length = 0; length <= maxBytes; ) {
    const read = readSync(fd, bytes, length, bytes.length - length, null);
    if (read === 0) return bytes.subarray(0, length);
    length += read;
  }
  return null;
}

const RENAME_PATIENCE_MS = 10_000;
const RENAME_PAUSE_MS = 10;

/** Windows refuses while another process has either file open, as a reader or a virus scanner may. */
export function rename(from: string, to: string): void {
  for (let waitedMs = 0; ; waitedMs += RENAME_PAUSE_MS) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      const isInUse = /^E(PERM|ACCES|BUSY)$/.test((error as NodeJS.ErrnoException).code ?? "");
      if (process.platform !== "win32" || !isInUse || waitedMs >= RENAME_PATIENCE_MS) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RENAME_PAUSE_MS);
    }
  }
}

/** Readers see the old content or the new, never a part. */
export function replaceFile(path: string, content: string | Buffer, { flush = false } = {}): void {
  mkdirSync(dirname(path), { recursive: true });
  // Not the process id, which two sandboxes may share.
  const temporary = `${path}.${randomBytes(6).toString("hex")}.tmp`;
  try {
    writeFileSync(temporary, content, { flush });
    rename(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Removes the temporary files of a killed `replaceFile`. One that is still running then fails. */
export function removeAbandonedCopies(path: string): void {
  for (const name of readdirSync(dirname(path))) {
    if (name.startsWith(`${basename(path)}.`) && name.endsWith(".tmp"))
      rmSync(join(dirname(path), name), { force: true });
  }
}

/** The present moment, in a form that sorts and that every file system takes in a name. */
export function timeForName(): string {
  return new Date().toISOString().replace(/[-:.]/g, "");
}

/** One synced write. The leading newline ends any line that a crash left torn. */
export function appendLine(path: string, line: string): void {
  appendFileSync(path, framed(line), { flush: true });
}

export function framed(line: string): string {
  return `\n${line}\n`;
}

/** For a file that a person wrote. A byte order mark is dropped. */
export function decodeText(bytes: Buffer, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal("invalid_input", `${name} is not UTF-8 text.`, "Save it as UTF-8.");
  }
}

/** When a file was last written, or 0 if there is none. */
export function lastWriteOf(path: string): number {
  return ifExists(() => statSync(path).mtimeMs) ?? 0;
}
