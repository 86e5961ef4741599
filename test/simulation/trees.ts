import type { Trees } from "../../src/runner/host";
import type { World } from "./world";

const noWorktrees = () => Promise.reject(new Error("Simulated goals work in the checkout."));

/** Git for a project whose whole content is a count of edits. */
export function fakeTrees(world: World): Trees {
  return {
    prepare: noWorktrees,
    merge: noWorktrees,
    commit: noWorktrees,
    discard: noWorktrees,
    refreshSetUp: noWorktrees,
    refuseIfNotSetUp: noWorktrees,
    draftCommit: noWorktrees,
    withCleanCheckout: noWorktrees,
    deliver: noWorktrees,
    watchPushes: async (_shown, run) => ({ result: await run({}) }),
    inspect: async () => ({ contents: null }),
    diffForReview: async () => ({
      files: ["src/file.ts"],
      patch: "+ a line\n".repeat(2000),
      gaps: [],
    }),
    async tidy() {},
    checkpoint: async () => `tree-${world.project.edits}`,
    async endTurn() {},
    async beginTurn({ id }) {
      world.checkpoints.set(id, world.project.edits);
      return [];
    },
    async changesIn({ id }) {
      const before = world.checkpoints.get(id);
      if (before === undefined) return null;
      const after = world.project.edits;
      const files = Array.from({ length: after - before }, (_, n) => `src/file-${before + n}.ts`);
      return { before: `tree-${before}`, after: `tree-${after}`, files, unstored: [] };
    },
  };
}
