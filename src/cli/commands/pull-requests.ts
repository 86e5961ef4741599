import type { Proposal } from "../../github/pull-request";
import { resolveGoal } from "../../kernel/state";
import { type Call, performing } from "../call";
import { EXIT } from "../exit-codes";
import type { ArgumentSpec, CommandSpec } from "../spec";

// What a goal with a pull request runs as its actions, monitors and acceptance.

const ISSUE: ArgumentSpec = {
  key: "issue",
  help: "the number or URL of the issue that it fixes",
  optional: true,
};

export const pullRequestCommands: CommandSpec[] = [
  {
    name: "pr open",
    summary: "Open the pull request of a goal's pushed branch, unless one is open",
    examples: ["pr open", "pr open 42"],
    arguments: [ISSUE],
    run: performing("openPull"),
  },
  {
    name: "pr describe",
    summary: "Print the description that the pull request gets",
    examples: ["pr describe"],
    async run(call) {
      const { textOfPull } = await import("../../kernel/views/pull-description");
      const context = call.context();
      const { id } = resolveGoal(context.state, call.actor, call.goalId);
      const description = textOfPull(context, id).body;
      return { json: { description }, lines: () => description.split("\n") };
    },
  },
  {
    name: "pr status",
    summary: "Say whether it is open, merged or closed",
    examples: ["pr status 42", "pr status 42 --merged"],
    arguments: [ISSUE],
    options: { "--merged": { help: "exit with 1 unless it is merged" } },
    async run(call) {
      const { findPull, stateOf } = await import("../../github/pull-request");
      const pull = await findPull(await proposalOf(call));
      const state = stateOf(pull);
      return {
        json: { state, url: pull?.html_url ?? null },
        lines: () => [pull ? `${pull.html_url} is ${state}` : "There is no pull request yet"],
        exitCode: call.input.merged && state !== "merged" ? EXIT.failure : 0,
      };
    },
  },
  {
    name: "pr problems",
    summary: "Print its failed checks, reviews and conflicts, a line each",
    examples: ["pr problems 42"],
    arguments: [ISSUE],
    async run(call) {
      const { problemsOfPull } = await import("../../app/pull-requests");
      const problems = await problemsOfPull(call, call.goalId, call.text("issue"));
      return { json: { problems }, lines: () => problems };
    },
  },
  {
    name: "pr update",
    summary:
      "Merge others' commits, or else its base, into the goal's worktree for a todo to finish",
    examples: ["pr update 42"],
    arguments: [ISSUE],
    run: performing("updatePull"),
  },
];

async function proposalOf(call: Call): Promise<Proposal> {
  const app = await import("../../app/pull-requests");
  return app.proposalOf(call, call.goalId, call.text("issue"));
}
