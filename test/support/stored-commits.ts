import type { Commit } from "../../src/kernel/events";
import { encodeLine, newNonce } from "../../src/store/line";
import type { Project } from "./project";

/** Gives a project a journal that was made elsewhere, and allows here what was allowed there. */
export async function storeCommits(project: Project, commits: readonly Commit[]): Promise<void> {
  let prev = "";
  const lines = commits.map((commit) => {
    const { line, hash } = encodeLine(commit, prev, newNonce());
    prev = hash;
    return line;
  });
  project.write(".loopx/journal.jsonl", `${lines.join("\n")}\n`);
  project.write(".loopx/.gitignore", "*\n");
  for (const event of commits.flatMap(({ events }) => events)) {
    if (event.type !== "command_allowed") continue;
    const { command, kind } = event.allowance;
    await project.ok("allow", command, ...(kind === "prefix" ? ["--prefix"] : []));
  }
}
