import { closeSync, fstatSync, openSync, readSync } from "node:fs";

/** Follows a file that another process appends to. Each call returns its new complete lines. */
export function tailLines(path: string): () => string[] {
  let offset = 0;
  return () => {
    const added = readFrom(path, offset);
    const completeLength = added.lastIndexOf("\n") + 1;
    offset += completeLength;
    return added.toString("utf8", 0, completeLength).split("\n").slice(0, -1);
  };
}

/** An unreadable file has nothing new: it may not exist yet, and readers must not throw. */
function readFrom(path: string, offset: number): Buffer {
  let file: number | null = null;
  try {
    file = openSync(path, "r");
    const buffer = Buffer.alloc(fstatSync(file).size - offset);
    return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, offset));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (file !== null) closeSync(file);
  }
}
