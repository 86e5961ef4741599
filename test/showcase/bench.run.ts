import { statSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shareWorkbench } from "../support/editor-project";
import { largeHistory } from "../support/large-history";
import { dist } from "../support/project";
import { storeCommits } from "../support/stored-commits";

const TODOS = 5000;
const TURNS = 10_000;
const OPENINGS = 7;
const WRITES = 15;
const LIMITS = { usableMs: 500, writeMs: 300, scriptKb: 200 };

const editor = shareWorkbench(async (project) => {
  await storeCommits(project, largeHistory({ todos: TODOS, turns: TURNS, now: Date.now() }));
  await project.ok("note", "This write makes a snapshot, as any real workspace has.");
  return undefined;
});

const inPage = <T>(run: () => T) => editor.bench.webview().locator("body").evaluate(run);
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
const spread = (values: number[], unit: string) =>
  `median ${Math.round(median(values))} ${unit}, most ${Math.round(Math.max(...values))} ${unit}`;

/** From the script's last byte arriving to the first paint of the cards. */
async function openBoard(): Promise<number> {
  const { bench } = editor;
  await bench.runCommand("View: Close All Editors");
  await bench.runCommand("LoopX: Open Board");
  await bench.column("Ready").getByRole("article").first().waitFor();
  const time = () =>
    inPage(() => {
      const script = performance
        .getEntriesByType("resource")
        .find(({ name }) => name.endsWith("main.js"));
      const [drawn] = performance.getEntriesByName("drawn");
      return script && drawn ? drawn.startTime - script.startTime - script.duration : 0;
    });
  await expect.poll(time).toBeGreaterThan(0);
  return time();
}

/** From the time in the commit to its card being in the page, and the bytes that the page was sent. */
async function write(text: string): Promise<{ ms: number; bytes: number }> {
  const { bench, project } = editor;
  await inPage(() => {
    const seen = Object.assign(window, { bytes: 0, changedAt: 0 });
    seen.onmessage = ({ data }) => {
      seen.bytes += JSON.stringify(data).length;
    };
    const observer = new MutationObserver(() => {
      seen.changedAt = Date.now();
      observer.disconnect();
    });
    observer.observe(document.querySelector(".ready .cards") ?? document, { childList: true });
  });
  const { todo_id } = await project.ok("todo", "add", text, "--priority", "P0");
  await bench.card(todo_id).waitFor();
  const { at } = JSON.parse(project.read(".loopx/journal.jsonl")?.trim().split("\n").at(-1) ?? "");
  const { bytes, changedAt } = await inPage(() => ({
    bytes: Reflect.get(window, "bytes"),
    changedAt: Reflect.get(window, "changedAt"),
  }));
  return { ms: changedAt - at, bytes };
}

async function timed(deed: () => Promise<unknown>): Promise<string> {
  const start = performance.now();
  await deed();
  return `${Math.round(performance.now() - start)} ms`;
}

test(`the board at ${TODOS} todos and ${TURNS} turns`, async () => {
  const { bench } = editor;
  const toTimeline = async () => {
    await bench.turnTo("Trajectory");
    await bench.webview().getByRole("region", { name: "Timeline" }).waitFor();
  };
  const openings = [await openBoard()];
  const firstTimeline = await timed(toTimeline);
  while (openings.length < OPENINGS) openings.push(await openBoard());
  const writes = [];
  while (writes.length < WRITES) writes.push(await write(`Urgent work ${writes.length}`));
  const timeline = await timed(toTimeline);
  await bench.screenshot("bench-trajectory");
  const delays = writes.map(({ ms }) => ms);
  const scriptKb = statSync(join(dist, "board", "main.js")).size / 1000;
  console.log(`${cpus().length} x ${cpus()[0]?.model}, load average ${loadavg()[0]}
Script loaded to cards painted: ${spread(openings, "ms")}, first ${Math.round(openings[0] ?? 0)} ms
CLI commit to card shown: ${spread(delays, "ms")}
Sent to the page for one write: ${spread(
    writes.map(({ bytes }) => bytes),
    "bytes",
  )}
Click to trajectory: ${timeline}; ${firstTimeline} while the history is first read
Script: ${scriptKb.toFixed(0)} KB`);
  expect(median(openings)).toBeLessThan(LIMITS.usableMs);
  expect(median(delays)).toBeLessThan(LIMITS.writeMs);
  expect(scriptKb).toBeLessThan(LIMITS.scriptKb);
});
