import { memoized } from "../kernel/memoized";
import type { IsUnchanged } from "./diff";
import { presentState } from "./present";
import type { Repository } from "./repository";

/**
 * Looks on the disk for the files that a tree made from `git status` gets wrong: those that git is
 * told to pass over, and those that seem deleted because they lie in a nested repository.
 */
export async function unchangedOnDisk(checkout: Repository): Promise<IsUnchanged> {
  const entries = await checkout.list(["ls-files", "-v", "-z"]);
  const passedOver = new Set(entries.flatMap((entry) => (entry[0] === "H" ? [] : entry.slice(2))));
  const blobOf = memoized((path) => presentState(checkout, path)?.id);
  return (path, blob, status) => (status === "D" || passedOver.has(path)) && blobOf(path) === blob;
}
