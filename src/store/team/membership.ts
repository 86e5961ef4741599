import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Member } from "../../kernel/model";
import { readOwnJson } from "../../machine/files";
import { inStateOf } from "../../machine/state-folder";

/** How this clone reaches its team. It is kept outside the project, so a copy of that is no member. */
export interface Membership extends Member {
  /** As the owner gave it, with its password if it had one. */
  readonly url: string;
  readonly workspace: string;
  /** The name of the git remote by which code travels. */
  readonly remote: string;
}

const membershipPath = (root: string): string => inStateOf(root, "team.json");

/** What the processes of one machine leave for each other. It holds no address and no credential. */
export const teamFolder = (root: string): string => join(root, ".loopx", "team");

export function readMembership(root: string): Membership | null {
  return readOwnJson(membershipPath(root));
}

export function writeMembership(root: string, membership: Membership): void {
  const path = membershipPath(root);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, JSON.stringify(membership), { mode: 0o600, flush: true });
}

export function removeMembership(root: string): void {
  rmSync(membershipPath(root), { force: true });
  rmSync(teamFolder(root), { recursive: true, force: true });
}
