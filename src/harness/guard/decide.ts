import { copyFileSync, lstatSync, mkdirSync, mkdtempSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { listSome } from "../../kernel/text";
import { isOnAnotherMachine } from "../../machine/git-remotes";
import { pathWithin } from "../../machine/paths";
import type { HarnessEvent } from "../events";
import { DISCARDING_SUBCOMMANDS, discardedBy, historyLostBy, overlap } from "./discarding";
import { DROPPING_SUBCOMMANDS, droppedBy } from "./dropping";
import { type Git, type GitState, gitWith, placeOf, stateOf, type Uncommitted } from "./git-state";
import { publishes } from "./publishing";
import { PUSH_HELPER } from "./push-block";

/** What the guard is told about its turn. */
export interface GuardedTurn {
  /** With links followed, as git gives paths. */
  readonly workingTree: string;
  readonly startedAt: number;
  /** Null if the working tree is in no repository. */
  readonly start: GitState | null;
  readonly discardedDir: string | null;
}

export interface Objection {
  /** For the owner. */
  readonly event: HarnessEvent;
  /** For the agent. Without it, the call goes ahead. */
  readonly denial?: string;
}

const GIT_OPTION_WITH_VALUE = /^(-C|-c|--(git-dir|work-tree|namespace|config-env|attr-source))$/;
const MAX_ALIAS_DEPTH = 10;
const MAX_KEPT_BYTES = 5 * 2 ** 20;

/** `path` is the real program, and `name` what it was called by. */
export async function objectionTo(
  turn: GuardedTurn,
  name: string,
  path: string,
  args: readonly string[],
): Promise<Objection | null> {
  const call = [name, ...args].join(" ");
  if (name === PUSH_HELPER) return asPublishing("git push");
  if (name !== "git") return publishes(name, args) ? asPublishing(call) : null;
  const at = subcommandAt(args);
  if (at === -1) return null;
  const git = gitWith(path, args.slice(0, at), process.env);
  const [place, [subcommand = "", ...rest]] = await Promise.all([
    placeOf(git),
    withoutAlias(git, args.slice(at)),
  ]);
  const isProjects = place !== null && belongsToProject(turn, place);
  const pushes =
    subcommand === "push" || (/^(lfs|subtree)$/.test(subcommand) && rest[0] === "push");
  if (pushes && (isProjects || (await leavesMachine(git, rest)))) return asPublishing(call);
  if (!isProjects) return null;
  const [start, discarded] = await Promise.all([
    startOf(turn, git, place.top),
    DISCARDING_SUBCOMMANDS.includes(subcommand) ? discardedBy(git, subcommand, rest) : [],
  ]);
  if (!start || !discarded) return asDiscarding(call, "changes, as far as LoopX can tell,");
  // A change is either in the index or in the file, and a call may discard one without the other.
  const others = discarded.filter(({ path, kind }) =>
    start.uncommitted.some(
      (each) => (each.kind === "staged") === (kind === "staged") && overlap(each.path, path),
    ),
  );
  const lost =
    others.length > 0
      ? `changes to ${listSome([...new Set(others.map(({ path }) => path))])}`
      : ((await historyLostBy(git, subcommand, rest, start)) ??
        (await droppedBy(git, subcommand, rest, start)));
  if (lost) return asDiscarding(call, lost);
  return subcommand === "stash" ? null : keepCopies(turn, place.top, discarded, call);
}

/** An alias that is a shell command stays as it is, since its own calls come to the stand-in. */
async function withoutAlias(
  git: Git,
  words: readonly string[],
  depth = 0,
): Promise<readonly string[]> {
  const [name = "", ...rest] = words;
  const isKnown = ["push", ...DISCARDING_SUBCOMMANDS, ...DROPPING_SUBCOMMANDS].includes(name);
  const alias = isKnown || depth > MAX_ALIAS_DEPTH ? null : await git("config", `alias.${name}`);
  if (!alias || alias.startsWith("!")) return words;
  const meant = (alias.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(/["']/g, ""),
  );
  return withoutAlias(git, [...meant.slice(subcommandAt(meant)), ...rest], depth + 1);
}

const subcommandAt = (args: readonly string[]): number =>
  args.findIndex(
    (arg, index) => !arg.startsWith("-") && !GIT_OPTION_WITH_VALUE.test(args[index - 1] ?? ""),
  );

async function leavesMachine(git: Git, args: readonly string[]): Promise<boolean> {
  const remote = args.filter((arg) => !arg.startsWith("-")).slice(0, 1);
  return isOnAnotherMachine((await git("ls-remote", "--get-url", ...remote)) ?? "");
}

/** A repository that a test has made for itself is not the project's, wherever it lies. */
function belongsToProject(
  { workingTree, start, startedAt }: GuardedTurn,
  { top, commonDir }: Pick<GitState, "top" | "commonDir">,
): boolean {
  // Worktrees and submodules keep their data under the project's own git folder.
  if (start && pathWithin(start.commonDir, commonDir) !== null) return true;
  const isAround = pathWithin(top, workingTree) !== null;
  return (
    isAround ||
    (pathWithin(workingTree, top) !== null && statSync(commonDir).birthtimeMs < startedAt)
  );
}

/** Only the turn's own repository was looked at before the turn, so in another all may be the owner's. */
async function startOf({ start }: GuardedTurn, git: Git, top: string): Promise<GitState | null> {
  if (top === start?.top) return start;
  const [now, inner] = [await stateOf(git), start && pathWithin(start.top, top)];
  const wasClean =
    inner &&
    !start?.uncommitted.some(({ path }) => overlap(`${inner}/`, path.replace(/\/?$/, "/")));
  if (now && start && now.commonDir === start.commonDir)
    return { ...now, branches: start.branches, tags: start.tags, worktrees: start.worktrees };
  return now && wasClean ? { ...now, uncommitted: [] } : now;
}

/** What the owner has edited since the turn began looks like the turn's own, so copies are kept. */
function keepCopies(
  { discardedDir }: GuardedTurn,
  top: string,
  discarded: readonly Uncommitted[],
  call: string,
): Objection | null {
  const files = discarded.filter(({ path, kind }) => {
    const stats = lstatSync(join(top, path), { throwIfNoEntry: false });
    return kind !== "ignored" && stats?.isFile() && stats.size <= MAX_KEPT_BYTES;
  });
  if (discardedDir === null || files.length === 0) return null;
  const folder = mkdtempSync(join(discardedDir, "copy-"));
  for (const { path } of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    copyFileSync(join(top, path), join(folder, path));
  }
  return {
    event: { type: "warning", text: `The files as they were before \`${call}\` are in ${folder}` },
  };
}

function asPublishing(call: string): Objection {
  return {
    event: { type: "denied", call, obstacle: "publishing" },
    denial: `LoopX denies ${call}: publishing is the owner's to approve. Open a gate with this command as its action (gate_open, or \`loopx gate open "why" --action CMD\`). LoopX runs it if they approve.`,
  };
}

function asDiscarding(call: string, lost: string): Objection {
  return {
    event: { type: "denied", call, obstacle: "others_work" },
    denial: `LoopX denies ${call}: it would discard ${lost} from before this turn. Name only files that you alone have changed, or undo your changes by editing.`,
  };
}
