import { createHash } from "node:crypto";
import { existsSync, mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { replaceFile } from "../machine/files";
import type { Repository } from "./repository";

// The checkpoints' own object folder. It holds loose objects only, so each can be dropped by itself.

/** How much one `git cat-file` is asked for, which keeps its output within bounds. */
const BATCH_BYTES = 64 * 1024 * 1024;

export const objectsFolderOf = ({ privateFolder }: Repository): string =>
  join(privateFolder, "objects");

const objectPath = (repository: Repository, id: string): string =>
  join(objectsFolderOf(repository), id.slice(0, 2), id.slice(2));

/** Written as each sweep of old records and objects begins. */
export const sweptMarkOf = ({ privateFolder }: Repository): string => join(privateFolder, "swept");

export function blobId({ hashName }: Repository, content: Buffer): string {
  return createHash(hashName).update(`blob ${content.length}\0`).update(content).digest("hex");
}

/**
 * Writes an object as git does. Git itself would skip one that the project has too, and its next
 * garbage collection might then take the only copy.
 */
export function storeObject(
  repository: Repository,
  id: string,
  type: string,
  content: Buffer,
): void {
  const path = objectPath(repository, id);
  if (existsSync(path)) {
    const now = new Date();
    utimesSync(path, now, now);
    return;
  }
  // Ignored files are among them, which other users of the machine may not be allowed to read.
  mkdirSync(objectsFolderOf(repository), { recursive: true, mode: 0o700 });
  const header = Buffer.from(`${type} ${content.length}\0`);
  replaceFile(path, deflateSync(Buffer.concat([header, content]), { level: 1 }));
}

export function storeBlob(repository: Repository, content: Buffer): string {
  const id = blobId(repository, content);
  storeObject(repository, id, "blob", content);
  return id;
}

interface GitObject {
  readonly id: string;
  readonly type: string;
  readonly content: Buffer;
}

/** From the checkpoints or the project. An id that neither has is passed over. */
export async function* readObjects(
  repository: Repository,
  ids: Iterable<string>,
): AsyncGenerator<GitObject> {
  const checkpoints = repository.withCheckpoints();
  for (const batch of await inBatches(checkpoints, [...new Set(ids)])) {
    const output = await checkpoints.bytes(["cat-file", "--batch"], `${batch.join("\n")}\n`);
    for (let at = 0; at < output.length; ) {
      const start = output.indexOf("\n", at) + 1;
      const [id = "", type = "", size] = output.toString("latin1", at, start - 1).split(" ");
      if (size !== undefined) yield { id, type, content: output.subarray(start, start + +size) };
      at = size === undefined ? start : start + +size + 1;
    }
  }
}

async function inBatches(checkpoints: Repository, ids: readonly string[]): Promise<string[][]> {
  if (ids.length === 0) return [];
  const sizes = await checkpoints.text(["cat-file", "--batch-check"], `${ids.join("\n")}\n`);
  const batches: string[][] = [];
  let room = 0;
  for (const [, id = "", size = ""] of sizes.matchAll(/^(\w+) \w+ (\d+)$/gm)) {
    if (+size >= room) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push(id);
    room -= +size;
  }
  return batches;
}

/** Makes the checkpoints independent of the project for these objects. */
export async function copyToCheckpoints(
  repository: Repository,
  ids: readonly string[],
): Promise<void> {
  const borrowed = ids.filter((id) => !existsSync(objectPath(repository, id)));
  for await (const { id, type, content } of readObjects(repository, borrowed))
    storeObject(repository, id, type, content);
}

/** Lets the project's own index or commits name these objects. */
export async function copyToProject(repository: Repository, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const answers = await repository.text(["cat-file", "--batch-check"], `${ids.join("\n")}\n`);
  const missing = [...answers.matchAll(/^(\w+) missing$/gm)].map(([, id = ""]) => id);
  for await (const { type, content } of readObjects(repository, missing))
    await repository.text(["hash-object", "-w", "-t", type, "--stdin"], content);
}

/** What these trees hold and the last commit does not. */
export async function objectsBeyondHead(
  repository: Repository,
  trees: readonly string[],
): Promise<string[]> {
  const head = await repository.find("HEAD^{tree}");
  return objectsIn(repository, head ? [...trees, `^${head}`] : trees);
}

export async function objectsIn(
  repository: Repository,
  trees: readonly string[],
): Promise<string[]> {
  if (trees.length === 0) return [];
  const list = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any"];
  const ids = await repository
    .withCheckpoints()
    .text([...list, "--ignore-missing", "--stdin"], `${trees.join("\n")}\n`);
  return ids.split("\n").filter(Boolean);
}
