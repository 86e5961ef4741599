import envPaths from "env-paths";

/** Where what belongs to this machine lives. On Linux, env-paths calls the XDG state folder "log". */
export function stateFolder(): string {
  const paths = envPaths("loopx", { suffix: "" });
  return process.env.LOOPX_STATE_DIR || (process.platform === "linux" ? paths.log : paths.data);
}
