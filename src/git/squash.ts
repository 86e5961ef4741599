import { Refusal } from "../kernel/refusal";
import { commitTree, isAncestor } from "./branches";
import { askMessageHook } from "./hooks";
import type { Repository } from "./repository";

// Git forgets what a squashed commit was made of, so a trailer in its message says so.

const trailerOf = (branch: string): string => `LoopX-Branch: ${branch} `;

/** With the owner's signature and `commit-msg` hook. Their `pre-commit` has had a todo of its own. */
export async function commitSquashed(
  checkout: Repository,
  { name, tip }: { readonly name: string; readonly tip: string },
  {
    tree,
    head,
    message,
  }: { readonly tree: string; readonly head: string; readonly message: string },
): Promise<string> {
  const whole = `${message}\n\n${trailerOf(name)}${tip}`;
  const { objection, message: hooked } = await askMessageHook(checkout, whole, process.env);
  if (objection !== null) {
    throw new Refusal(
      "merge_failed",
      `Your commit-msg hook refuses the message. ${objection}`.trim(),
      "`loopx goal merge --message TEXT` asks again with one of your own.",
    );
  }
  return commitTree(checkout, tree, head, hooked, { attended: true });
}

/** The commit of the branch that was last squashed into HEAD. */
export async function lastSquashed(checkout: Repository, branch: string): Promise<string | null> {
  const search = ["log", "-1", "--format=%B", "--fixed-strings", `--grep=${trailerOf(branch)}`];
  const message = await checkout.text([...search, "HEAD", "--"]);
  const tip = message
    .split(trailerOf(branch))
    .slice(1)
    .at(-1)
    ?.match(/^[0-9a-f]+/)?.[0];
  // An earlier branch may have had the same name.
  return tip && (await isAncestor(checkout, tip, `refs/heads/${branch}`)) ? tip : null;
}

/** Whether HEAD has all of a branch, merged or squashed. */
export async function hasAllOf(checkout: Repository, branch: string): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  if (await isAncestor(checkout, ref, "HEAD")) return true;
  return (await lastSquashed(checkout, branch)) === (await checkout.text(["rev-parse", ref]));
}
