import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { interleave } from "./work.mjs";

const ROUNDS = 11;
const FILES_A_FOLDER = 40;
const AGENT = "echo $$ >> src/0/0.ts && echo new > src/1/$$.ts";

/** What LoopX adds to a turn in a dirty repository: the whole of `loopx run`, less its agent. */
export async function turnOverheadMs(rig, files) {
  const cwd = await dirtyRepository(rig, files);
  const loopx = (...args) => rig.node(cwd, rig.cli, ...args);
  loopx("goal", "add", "Measure", "--max-without-progress", "99", "--max-without-completion", "99");
  loopx("todo", "add", "Edit two files");
  const ms = interleave(
    { run: () => loopx("run", "--command", AGENT), agent: () => rig.run(cwd, "sh", ["-c", AGENT]) },
    ROUNDS,
  );
  const { turn } = JSON.parse(loopx("turn", "show", "--format", "json"));
  if (turn.changed_file_count !== 2) throw new Error("The turn's changes were not seen.");
  return ms.run - ms.agent;
}

async function dirtyRepository(rig, files) {
  const cwd = rig.emptyProject();
  for (let n = 0; n < files; n += 1) {
    const folder = join(cwd, "src", String(Math.floor(n / FILES_A_FOLDER)));
    mkdirSync(folder, { recursive: true });
    const source = `export const value = ${n};\n`.repeat(20);
    writeFileSync(join(folder, `${n % FILES_A_FOLDER}.ts`), source);
  }
  // git rereads every file that is no older than its index, which a real checkout's are not.
  await sleep(1100);
  const settings = ["user.name=Bench", "user.email=bench@example.invalid", "gc.auto=0"];
  const git = (...args) => rig.run(cwd, "git", [...settings.flatMap((s) => ["-c", s]), ...args]);
  git("add", ".");
  git("commit", "--quiet", "-m", "Start");
  for (let n = 0; n < 20; n += 1) writeFileSync(join(cwd, "src", String(n), "1.ts"), "edited\n");
  return cwd;
}
