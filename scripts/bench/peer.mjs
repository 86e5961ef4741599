import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "shell-quote";
import { todoText } from "./work.mjs";

/** Jobs that give the command in LOOPX_BENCH_PEER the same work. docs/performance.md has the terms. */
export function peerJobs(rig, todos) {
  const { LOOPX_BENCH_PEER, LOOPX_BENCH_PEER_ADD = "", LOOPX_BENCH_PEER_SEED } = process.env;
  if (!LOOPX_BENCH_PEER) return null;
  const [program, ...lead] = parse(LOOPX_BENCH_PEER);
  const cwd = rig.emptyProject();
  const env = { ...rig.env, PATH: process.env.PATH };
  const peer = (...args) =>
    rig.run(cwd, program, [...lead, "--format", "json", ...args, "--goal-id", "bench"], { env });
  const add = (text) => peer("todo", "add", "--text", text, ...parse(LOOPX_BENCH_PEER_ADD));
  const texts = Array.from({ length: todos }, (_, index) => todoText(index + 1));
  peer("connect", "--objective", "Move the API");
  if (LOOPX_BENCH_PEER_SEED) {
    writeFileSync(join(cwd, "todos.txt"), `${texts.join("\n")}\n`);
    rig.run(cwd, LOOPX_BENCH_PEER_SEED, [], { env, shell: true });
  } else {
    for (const text of texts) add(text);
  }
  let added = todos;
  return {
    ask: () => peer("quota", "should-run"),
    add() {
      added += 1;
      add(todoText(added));
    },
  };
}
