import type { Proposal } from "../../github/pull-request";
import { Refusal } from "../../kernel/refusal";
import { isActionRunning } from "../../kernel/rules/action-todos";
import { resolveGoal } from "../../kernel/state";
import { type Call, replyOf } from "../call";
import { type ArgumentSpec, type CommandSpec, EXIT } from "../spec";

// What the fix-issue playbook runs as its actions, monitors and acceptance.

const ISSUE: ArgumentSpec = { key: "issue", help: "the number or URL of the issue that it fixes" };

export const pullRequestCommands: CommandSpec[] = [
  {
    name: "pr open",
    summary: "Open the pull request of a goal's pushed branch, unless one is open",
    examples: ["pr open 42"],
    arguments: [ISSUE],
    async run(call) {
      refuseAgent(call, "open");
      const { openPull } = await import("../../github/pull-request");
      const { pull, isNew } = await openPull(await proposalOf(call));
      const receipt = {
        message: `${isNew ? "Opened" : "Updated"} ${pull.html_url}`,
        url: pull.html_url,
      };
      return replyOf(receipt);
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
      const { findPull } = await import("../../github/pull-request");
      const { problemsOf } = await import("../../github/problems");
      const proposal = await proposalOf(call);
      const problems = await problemsOf(proposal, await findPull(proposal));
      return { json: { problems }, lines: () => problems };
    },
  },
  {
    name: "pr update",
    summary:
      "Merge others' commits, or else its base, into the goal's worktree for a todo to finish",
    examples: ["pr update 42"],
    arguments: [ISSUE],
    async run(call) {
      refuseAgent(call, "update");
      const { findPull, beginUpdate } = await import("../../github/pull-request");
      const proposal = await proposalOf(call);
      const pull = await findPull(proposal);
      if (!pull)
        throw new Refusal("github_failed", "There is no pull request yet.", "Open it first.");
      const repository = await (await call.host()).trees.open(proposal.branch.name);
      return replyOf({ message: await beginUpdate({ ...proposal, repository }, pull) });
    },
  },
];

async function proposalOf(call: Call): Promise<Proposal> {
  const { placeOfIssue } = await import("../../github/issue");
  const { id, branch } = resolveGoal(call.context().state, call.actor, call.goalId);
  if (!branch) {
    const message = `Goal ${id} works in your checkout, so it has no pull request.`;
    throw new Refusal("no_branch", message, "`loopx goal branch` gives it a branch of its own.");
  }
  const { Repository } = await import("../../git/repository");
  const { root } = call.workspace();
  const reference = call.text("issue") ?? "";
  const place = placeOfIssue({ cwd: root, env: process.env }, reference);
  return { ...place, reference, branch, repository: await Repository.open(root, process.env) };
}

/** Of all that runs as an agent, only an approved action may. */
function refuseAgent(call: Call, command: string): void {
  const { state } = call.context();
  const { id } = resolveGoal(state, call.actor, call.goalId);
  if (call.actor.kind !== "agent" || isActionRunning(state, id, process.env.LOOPX_GATE_ID ?? ""))
    return;
  const next = `Ask with \`loopx gate open "why" --action "loopx pr ${command} ISSUE"\`.`;
  throw new Refusal("owner_only", `Only the owner may ${command} a pull request.`, next);
}
