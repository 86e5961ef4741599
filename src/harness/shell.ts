import type { Harness } from "./harness";

/** Runs the owner's own command line as the agent, so no permission level applies. */
export const shell: Harness = {
  title: "Shell command",
  binary: null,
  installAdvice: "Name the command to run with --command.",
  loginAdvice: "A shell command needs no login.",
  voice: "cli",
  isLoggedIn: async () => true,
  prepare: async ({ program, env }) => ({
    command: program,
    args: [],
    env,
    shell: true,
    read: (line) => [{ type: "message", text: line }],
    finish: () => [],
  }),
};
