import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Refusal } from "../../kernel/refusal";
import { bundled } from "../../machine/bundle";
import type { Plan } from "./plan";

export function loadPlan(markdown: string): Plan {
  const parser: typeof import("./parse") = createRequire(__filename)(bundled("plan-parser.js"));
  return parser.parsePlan(markdown);
}

export function loadPlanFile(path: string): Plan {
  const text = new TextDecoder().decode(readFileSync(path));
  const line = text.split("\n").findIndex((each) => each.includes("\ufffd") || each.includes("\0"));
  if (line === -1) return loadPlan(text);
  const message = `Line ${line + 1} of ${path} is not UTF-8 text.`;
  throw new Refusal("invalid_input", message, "Save the file as UTF-8.");
}
