import { execFile, spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, posix, resolve } from "node:path";
import { Refusal } from "../kernel/refusal";
import { oneLine } from "../kernel/text";
import type { Environment } from "../machine/variables";
import { isDenied } from "./file-errors";

/** Nobody is there to answer a hook or a signing prompt, and the index that git reads may be a copy. */
const UNATTENDED = [
  "core.hooksPath=/dev/null",
  "commit.gpgSign=false",
  "core.splitIndex=false",
  "core.fsmonitor=",
  "core.longpaths=true",
  "core.quotePath=false",
  "core.safecrlf=false",
  "rerere.enabled=false",
].flatMap((setting) => ["-c", setting]);

/** Set when LoopX is called from a git hook, where they would aim every call at the user's index. */
const UNSET = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
  GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined,
};

const NETWORK_LIMIT_MS = 180_000;
const MAX_OUTPUT_BYTES = 2 ** 28;

interface Layout {
  readonly top: string;
  readonly prefix: string;
  readonly index: string;
  readonly gitFolder: string;
  readonly hashName: "sha1" | "sha256";
}

const LAYOUT_QUERY = [
  ...["rev-parse", "--show-toplevel", "--show-prefix", "--git-path", "index"],
  ...["--git-common-dir", "--show-object-format"],
];

/** One working tree of a git repository. Git runs at its top, and its paths start there. */
export class Repository implements Layout {
  readonly top: string;
  /** The workspace's folder under the top: empty, or ending in a slash. */
  readonly prefix: string;
  readonly index: string;
  /** The `.git` folder that all the repository's working trees share. */
  readonly gitFolder: string;
  readonly hashName: Layout["hashName"];

  private constructor(
    layout: Layout,
    private readonly env: Environment,
  ) {
    this.top = layout.top;
    this.prefix = layout.prefix;
    this.index = layout.index;
    this.gitFolder = layout.gitFolder;
    this.hashName = layout.hashName;
  }

  /**
   * Refuses, with the cause, where git is missing or the folder is in no repository. With `shadow`,
   * the folder is taken for the working tree of the repository that lies there.
   */
  static async open(
    folder: string,
    environment: Environment,
    shadow?: string,
  ): Promise<Repository> {
    const place = shadow ? { GIT_DIR: resolve(shadow), GIT_WORK_TREE: folder } : {};
    const env = {
      ...environment,
      ...UNSET,
      ...place,
      GIT_LITERAL_PATHSPECS: "1",
      GIT_TERMINAL_PROMPT: "0",
    };
    try {
      const answer = `${await git(folder, env, LAYOUT_QUERY)}`;
      const [top = "", prefix = "", index = "", shared = "", format] = answer.split("\n");
      const hashName = format === "sha256" ? format : "sha1";
      const gitFolder = resolve(top, prefix, shared);
      return new Repository(
        // Git for Windows gives forward slashes.
        { top: resolve(top), prefix, index: resolve(top, prefix, index), gitFolder, hashName },
        env,
      );
    } catch (error) {
      const message = `This needs a git repository. ${Refusal.from(error).message}`;
      throw new Refusal("git_unavailable", message, "Install git, and run `git init` here.");
    }
  }

  /** Makes an empty repository with no working tree. Refuses as `open` does where git is missing. */
  static async initBare(folder: string, environment: Environment): Promise<void> {
    const env = { ...environment, ...UNSET };
    await git(folder, env, ["--version"]).catch(() => {
      throw new Refusal("git_unavailable", "This needs git, which was not found.", "Install git.");
    });
    await git(folder, env, ["init", "--quiet", "--bare", "--template="]);
  }

  /** Whether this is LoopX's own repository for a folder that has none. */
  get isShadow(): boolean {
    return this.env.GIT_DIR !== undefined;
  }

  /** Whether the workspace is an ignored folder with no tracked file in it. */
  async ignoresWorkspace(): Promise<boolean> {
    if (this.prefix === "") return false;
    const ask = ["--no-literal-pathspecs", "check-ignore", `./${this.prefix.slice(0, -1)}`];
    // For a path that is not ignored, git exits with 1.
    return (await this.text(ask).catch(() => "")) !== "";
  }

  /** Opens a submodule or a nested repository, by its path from the top. */
  openNested(path: string): Promise<Repository> {
    return Repository.open(join(this.top, path), this.env);
  }

  /** What LoopX keeps here. No push, `git clean` or `git gc` reaches it, and it moves with `.git`. */
  get privateFolder(): string {
    return join(this.gitFolder, "loopx");
  }

  /**
   * This repository, able to read checkpoints too, and writing its objects among them. Never write
   * a ref or the user's index through it: plain git could not find what they would name.
   */
  withCheckpoints(): Repository {
    const objects = join(this.privateFolder, "objects");
    try {
      mkdirSync(objects, { recursive: true, mode: 0o700 });
    } catch (error) {
      // In a sandbox where `.git` is read-only, there are then no checkpoints and nothing is written.
      if (isDenied(error)) return this;
      throw error;
    }
    return new Repository(this, {
      ...this.env,
      GIT_OBJECT_DIRECTORY: objects,
      // Quoted, since a colon in the path would otherwise split it.
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(this.gitFolder, "objects")),
    });
  }

  bytes(args: readonly string[], input: string | Buffer = ""): Promise<Buffer> {
    return git(this.top, this.env, args, input);
  }

  async text(args: readonly string[], input: string | Buffer = ""): Promise<string> {
    return (await this.bytes(args, input)).toString().trimEnd();
  }

  /** For output of any size. */
  async *stream(args: readonly string[]): AsyncGenerator<Buffer> {
    const options = { cwd: this.top, env: this.env, windowsHide: true };
    const child = spawn("git", [...UNATTENDED, ...args], options);
    let said = "";
    child.stderr.on("data", (chunk) => {
      said += chunk;
    });
    const ended = new Promise((done) => child.on("close", done).on("error", done));
    yield* child.stdout;
    if ((await ended) !== 0) throw gitFailure(said || `git ${args[0]} gave no answer.`);
  }

  /** For a command that talks to a remote, and might otherwise wait for ever. */
  overNetwork(args: readonly string[]): Promise<Buffer> {
    return git(this.top, this.env, args, "", NETWORK_LIMIT_MS);
  }

  /** For a command that was given -z. */
  async list(args: readonly string[], input = ""): Promise<string[]> {
    return (await this.bytes(args, input)).toString().split("\0").slice(0, -1);
  }

  /** The files that are tracked or could be, by their paths from the workspace. */
  async unignoredFiles(): Promise<Set<string>> {
    const paths = await this.list(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
    return new Set(paths.map((path) => this.fromWorkspace(path)));
  }

  /** The id that a revision names, or null if there is none. */
  find(revision: string): Promise<string | null> {
    return this.text(["rev-parse", "--verify", "--end-of-options", revision]).catch(() => null);
  }

  /** What the owner has set for a key that `UNATTENDED` overrides, which git lists last. */
  async ownersSetting(key: string, type: "bool" | "path"): Promise<string | null> {
    return (await this.list(["config", "-z", `--type=${type}`, "--get-all", key])).at(-2) ?? null;
  }

  withIndex(index: string): Repository {
    return new Repository({ ...this, index }, { ...this.env, GIT_INDEX_FILE: index });
  }

  /** Gives `use` this repository with an index that does not exist yet, and is deleted afterwards. */
  async withScratchIndex<T>(use: (scratch: Repository) => Promise<T>): Promise<T> {
    const folder = await mkdtemp(join(tmpdir(), "loopx-index-"));
    try {
      return await use(this.withIndex(join(folder, "index")));
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** A path as the user and the journal name it: from the workspace's folder. */
  fromWorkspace(path: string): string {
    return posix.relative(`/${this.prefix}`, `/${path}`);
  }

  fromTop(path: string): string {
    return posix.join(this.prefix, path);
  }
}

export function git(
  cwd: string,
  env: Environment,
  args: readonly string[],
  input: string | Buffer = "",
  timeout = 0,
): Promise<Buffer> {
  return new Promise((done, fail) => {
    const options = { cwd, env, timeout, maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true };
    const all = [...UNATTENDED, ...args];
    const child = execFile("git", all, { ...options, encoding: "buffer" }, (error, out, err) => {
      if (!error) return done(out);
      fail(gitFailure(`${err}` || `${out}` || error.message));
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

function gitFailure(said: string): Refusal {
  return new Refusal(
    "git_failed",
    `git failed: ${oneLine(said, 400)}`,
    "Mend that, then try again.",
  );
}

export function nulSeparated(items: readonly string[]): string {
  return items.map((item) => `${item}\0`).join("");
}
