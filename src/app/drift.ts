import { pathsChangedSince } from "../git/diff";
import { unchangedOnDisk } from "../git/hidden-files";
import type { LocalHost } from "../host/local-host";
import { CHECKOUT, type Goal } from "../kernel/model";
import type { ChangedSince } from "../kernel/views/staleness";

const LEAST_REST_MS = 2000;
/** In a large repository, git gets at most about a tenth of the time. */
const REST_FACTOR = 10;
const MAX_TREES = 200;

interface Comparison {
  /** Null for the owner's checkout. */
  readonly branch: string | null;
  readonly tree: string;
}

/** Asks git, in the background, which files have changed since the evidence that is on show. */
export class Drift {
  private wanted = new Map<string, Comparison>();
  private known = new Map<string, { readonly now: string; readonly files: string[] | null }>();
  private restsUntil = 0;

  constructor(private readonly host: LocalHost) {}

  /** Answers from what is known, and notes the question for the next `update`. */
  of({ branch }: Goal): ChangedSince {
    return (tree) => {
      const key = `${branch?.name} ${tree}`;
      if (this.wanted.size < MAX_TREES)
        this.wanted.set(key, { branch: branch?.name ?? null, tree });
      return this.known.get(key)?.files ?? null;
    };
  }

  async update(): Promise<void> {
    const startedAt = Date.now();
    if (this.wanted.size === 0 || startedAt < this.restsUntil) return;
    const { wanted } = this;
    this.wanted = new Map();
    this.restsUntil = Infinity;
    // Without git, the turns' own records of their files serve.
    await this.compare(wanted).catch(() => this.known.clear());
    this.restsUntil = Date.now() + Math.max(LEAST_REST_MS, REST_FACTOR * (Date.now() - startedAt));
  }

  private async compare(wanted: Map<string, Comparison>): Promise<void> {
    const repository = await this.host.trees.openWatched(CHECKOUT);
    const known: typeof this.known = new Map();
    for (const branch of new Set([...wanted.values()].map((each) => each.branch))) {
      const now = await (branch
        ? repository.find(`refs/heads/${branch}`)
        : this.host.trees.checkpoint(CHECKOUT));
      if (!now) continue;
      const asked = [...wanted].filter(([, each]) => each.branch === branch);
      const trees = asked.flatMap(([key, { tree }]) =>
        this.known.get(key)?.now === now ? [] : tree,
      );
      const onDisk = branch || trees.length === 0 ? undefined : await unchangedOnDisk(repository);
      const changed =
        trees.length > 0 ? await pathsChangedSince(repository, trees, now, onDisk) : null;
      for (const [key, { tree }] of asked) {
        const files = changed?.get(tree)?.map((path) => repository.fromWorkspace(path)) ?? null;
        const earlier = this.known.get(key);
        known.set(key, earlier?.now === now ? earlier : { now, files });
      }
    }
    this.known = known;
  }
}
