import * as z from "zod/mini";
import type { BoardView } from "../kernel/views/board";
import type { AutopilotStatus } from "../kernel/views/goal";

// What the board's page and the extension say to each other. The page imports only the types.

export interface BoardState {
  /** Every goal that the page can switch to. */
  readonly goals: readonly { readonly key: string; readonly title: string }[];
  readonly selected: string | null;
  readonly board: BoardView | null;
  readonly autopilot: AutopilotStatus;
  readonly problems: readonly string[];
  readonly trusted: boolean;
}

export type ToPage =
  | { readonly type: "state"; readonly state: BoardState }
  | { readonly type: "refusal"; readonly message: string; readonly next: string };

const BOARD_COMMANDS = [
  "newGoal",
  "addTodo",
  "editTodo",
  "runTurn",
  "stop",
  "pause",
  "resume",
  "startAutopilot",
  "stopAutopilot",
  "claim",
  "release",
  "complete",
  "handOff",
  "defer",
  "reopen",
  "cancel",
  "approve",
  "reject",
  "dismissAlert",
] as const;

const optionalText = z.optional(z.string());

export const fromPage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready"), selected: z.nullable(z.string()) }),
  z.object({ type: z.literal("select"), key: z.string() }),
  z.object({
    type: z.literal("drop"),
    todo_id: z.string(),
    column: z.enum(["needs_you", "ready", "running", "waiting", "done"]),
  }),
  z.object({
    type: z.literal("command"),
    command: z.enum(BOARD_COMMANDS),
    todo_id: optionalText,
    gate_id: optionalText,
    alert_id: optionalText,
    choice: optionalText,
    note: optionalText,
  }),
]);

export type FromPage = z.output<typeof fromPage>;
export type BoardCommand = (typeof BOARD_COMMANDS)[number];
