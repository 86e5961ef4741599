import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { LocalHost } from "../host/local-host";
import { CHECKOUT } from "../kernel/model";
import { Refusal } from "../kernel/refusal";
import { maskSecrets } from "../kernel/secrets";
import { oneLine, visible } from "../kernel/text";
import { ifExists, replaceFile } from "../machine/files";
import { readPhone } from "../machine/phone";
import { knownSecrets } from "../machine/secrets";
import { stateFolder } from "../machine/state-folder";
import type { Message } from "./news";
import { type Channel, SEND_LIMIT_MS } from "./outbox";
import { PhoneChannel } from "./phone/channel";

/** The ways to reach the owner that they have set up. */
export function channelsOf(host: LocalHost): Channel[] {
  const [command, phone] = [notifyCommand(), readPhone()];
  return [
    phone && new PhoneChannel(host.store, phone),
    command && { name: "command", send: (news: Message) => send(host, command, news) },
  ].flatMap((channel) => channel || []);
}

/** The user's own and outside every project, so that no repository or journal can set it. */
const commandPath = (): string => join(stateFolder(), "notify-command");

export function notifyCommand(): string | null {
  return ifExists(() => readFileSync(commandPath(), "utf8")) || null;
}

/** Null removes it. */
export function saveNotifyCommand(command: string | null): void {
  if (command === null) rmSync(commandPath(), { force: true });
  else replaceFile(commandPath(), command);
}

/** The text goes in a variable and never into the command line, since an agent may have written it. */
async function send(host: LocalHost, command: string, news: Message): Promise<void> {
  const env = {
    LOOPX_NEWS_KIND: news.kind,
    LOOPX_NEWS_TEXT: visible(maskSecrets(news.text, knownSecrets(host.store.root))),
    LOOPX_NEWS_ID: news.about ?? "",
    LOOPX_GOAL_ID: news.goalId,
  };
  const { signal } = new AbortController();
  const { exitCode, output } = await host.runCommand(command, {
    workingTree: CHECKOUT,
    limitMs: SEND_LIMIT_MS,
    signal,
    env,
  });
  if (exitCode === 0) return;
  const how = exitCode === null ? "" : ` with exit code ${exitCode}`;
  const message = `The notify command failed${how}. ${oneLine(output, 600)}`.trim();
  throw new Refusal("notify_failed", message, "Correct it, and test it again.");
}
