import { type Outgoing, scanOf } from "./outgoing";
import type { Repository } from "./repository";

/** What git tells a `pre-push` hook. */
export interface PushRequest {
  readonly remote: string;
  /** A line for each ref: its name and commit here, and then those on the remote. */
  readonly updates: string;
}

export interface Approval {
  /** Null if the gate showed no push. */
  readonly shown: Pick<Outgoing, "heads" | "secrets"> | null;
  /** Where the refs stood before the action, which may make commits of its own. */
  readonly tips: readonly string[];
  readonly hasSecret: (text: string) => boolean;
}

export interface RefusedPush {
  readonly secrets: readonly string[];
  /** As a command that names the refs, so that the next gate can show what they hold by then. */
  readonly command: string;
}

/** Null if all that would leave was shown or is the action's own, and has no secret that was not. */
export async function objectionToPush(
  repository: Repository,
  { remote, updates }: PushRequest,
  { shown, tips, hasSecret }: Approval,
): Promise<RefusedPush | null> {
  const { heads, replaced } = commitsIn(updates);
  if (heads.length === 0) return null;
  const tracked = await tipsOf(repository, `refs/remotes/${remote}/`);
  const sent = [
    ...replaced,
    ...(tracked.length > 0 ? tracked : await tipsOf(repository, "refs/remotes/")),
  ];
  const beyond = (...known: (readonly string[])[]): Promise<string[]> =>
    commitsBeyond(repository, heads, [sent, ...known].flat());
  const leaving = await beyond();
  const own = new Set(shown ? await beyond(tips) : []);
  const unshown = (await beyond(shown?.heads ?? [])).filter((commit) => !own.has(commit));
  const secrets = (await scanOf(repository, leaving, heads, hasSecret)).secrets.filter(
    (place) => !shown?.secrets.includes(place),
  );
  if (unshown.length === 0 && secrets.length === 0) return null;
  const refs = await Promise.all(heads.map((head) => refHolding(repository, head)));
  const named = tracked.length > 0 ? [remote, ...refs] : refs;
  return { secrets, command: ["git push", ...new Set(named)].join(" ") };
}

/** For a push from another clone, which may hold commits of the project's and add its own. */
export async function objectionToClonesPush(
  project: Repository,
  clone: Repository,
  { remote, updates }: PushRequest,
  { shown, tips, hasSecret }: Approval,
): Promise<RefusedPush | null> {
  const { heads, replaced } = commitsIn(updates);
  if (heads.length === 0) return null;
  const pushed = await tipsOf(project, "refs/remotes/");
  const unpushed = new Set(await commitsBeyond(project, tips, pushed));
  // A clone of the project's own folder takes the project's branches for a remote's.
  const tracked = (await tipsOf(clone, `refs/remotes/${remote}/`)).filter(
    (id) => !unpushed.has(id),
  );
  const leaving = await commitsBeyond(clone, heads, [...replaced, ...pushed, ...tracked]);
  const unseen = new Set(await commitsBeyond(project, tips, [...pushed, ...(shown?.heads ?? [])]));
  const unshown = leaving.find((commit) => unseen.has(commit));
  const secrets = (await scanOf(clone, leaving, heads, hasSecret)).secrets.filter(
    (place) => !shown?.secrets.includes(place),
  );
  if (!unshown && secrets.length === 0) return null;
  return {
    secrets,
    command: `git push ${unshown ? await refHolding(project, unshown) : ""}`.trim(),
  };
}

function commitsIn(updates: string): Record<"heads" | "replaced", string[]> {
  const rows = [...updates.matchAll(/^.* (\w+) \S+ (\w+)$/gm)];
  return {
    heads: rows.map(([, id = ""]) => id).filter((id) => /[^0]/.test(id)),
    replaced: rows.map(([, , id = ""]) => id),
  };
}

/** Newest first. */
async function commitsBeyond(
  repository: Repository,
  heads: readonly string[],
  known: readonly string[],
): Promise<string[]> {
  const revisions = [...heads, ...known.map((id) => `^${id}`)];
  const list = ["rev-list", "--ignore-missing", "--stdin"];
  return (await repository.text(list, `${revisions.join("\n")}\n`)).match(/\w+/g) ?? [];
}

export async function tipsOf(repository: Repository, start = "refs/"): Promise<string[]> {
  const listing = await repository.text(["for-each-ref", "--format=%(objectname)", start]);
  return listing.match(/\w+/g) ?? [];
}

/** A script may push a commit by its id, and a gate follows refs. */
async function refHolding(repository: Repository, id: string): Promise<string> {
  const first = ["for-each-ref", "--count=1", "--format=%(refname)"];
  return (
    (await repository.text([...first, `--points-at=${id}`])) ||
    repository.text([...first, `--contains=${id}`]).catch(() => "")
  );
}
