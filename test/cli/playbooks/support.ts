import type { TurnView } from "../../../src/kernel/views/turn";
import { type Project, useProject } from "../../support/project";
import { commitAll } from "../git/support";

export type Job = ReturnType<typeof jobIn>;

/** A project with these files committed. */
export function useJob(files: Readonly<Record<string, string>>): Job {
  const project = useProject();
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  commitAll(project);
  return jobIn(project);
}

export function answerFlags(answers: Readonly<Record<string, string>>): string[] {
  return Object.entries(answers).flatMap(([name, value]) => ["--answer", `${name}=${value}`]);
}

export function jobIn(project: Project) {
  return {
    ...project,
    add: (playbook: string, answers: Readonly<Record<string, string>>, ...flags: string[]) =>
      project.json("goal", "add", "--playbook", playbook, ...answerFlags(answers), ...flags),
    /**
     * Runs autopilot until it is idle. The agent is this shell, which has its packet in `$packet`,
     * and reports its todo complete with `finish EVIDENCE`.
     */
    async fly(agent: string, ...flags: string[]): Promise<string> {
      const preamble = `set -e; packet=$(cat); says() { case $packet in *"$1"*) ;; *) return 1;; esac; }
        finish() { loopx todo complete "$LOOPX_TODO_ID" --evidence "$1"; }`;
      project.write("../agent.sh", `${preamble}\n${agent}`);
      const command = `sh ${project.path("../agent.sh")}`;
      const run = await project.loopx(
        "run",
        "--loop",
        "--until-idle",
        "--command",
        command,
        ...flags,
      );
      if (run.code !== 0) throw new Error(run.stdout + run.stderr);
      return run.stdout;
    },
    goal: async () => (await project.ok("goal", "show")).goal,
    gates: async () => (await project.ok("gate", "list")).gates,
    turns: async (): Promise<TurnView[]> => (await project.ok("turn", "list")).turns,
    packetOf: (turnId: string) => project.read(`.loopx/turns/${turnId}.packet.md`),
  };
}
