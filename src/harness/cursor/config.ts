import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { parseJson } from "../../machine/json";
import type { Environment } from "../../machine/variables";
import { writeScratch } from "../program";
import type { LaunchRequest } from "../request";
import { homeIn } from "../writable-folders";

const FILE = "cli-config.json";
const REQUIRED = { version: 1, editor: { vimMode: false } };
const rules = z.optional(z.array(z.string()));
const config = z.looseObject({ permissions: z.optional(z.object({ allow: rules, deny: rules })) });

/** Gives Cursor a copy of the user's configuration, with rules for what this turn may not do. */
export async function configVariable(request: LaunchRequest): Promise<Environment> {
  const text = await readFile(join(folderIn(request.env), FILE), "utf8").catch(() => "");
  const users = parseJson(config, text);
  const { allow = [], deny = [] } = users?.permissions ?? {};
  const onlyReads = request.permission === "read-only";
  // Its own read-only modes run no command, which would leave a plan with no way to be written back.
  const permissions = {
    allow: onlyReads ? ["Shell(loopx)", "Read(**)"] : allow,
    deny: onlyReads ? [...deny, "Write(**)"] : deny,
  };
  permissions[request.webTools ? "allow" : "deny"].push("WebFetch(*)");
  permissions[request.userMcp ? "allow" : "deny"].push("Mcp(*:*)");
  const mode = onlyReads && { approvalMode: "allowlist" };
  const search = { autoAcceptWebSearch: request.webTools };
  const copy = { ...REQUIRED, ...users, ...mode, ...search, permissions };
  await writeScratch(request, FILE, JSON.stringify(copy));
  return { CURSOR_CONFIG_DIR: request.scratchDir };
}

function folderIn(env: Environment): string {
  const { CURSOR_CONFIG_DIR: chosen, XDG_CONFIG_HOME: configs } = env;
  return chosen || (configs ? join(configs, "cursor") : join(homeIn(env), ".cursor"));
}
