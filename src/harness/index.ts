import { claude } from "./claude";
import { codex } from "./codex";
import type { Harness } from "./harness";
import { shell } from "./shell";

export const harnesses: Record<"codex" | "claude" | "shell", Harness> = { codex, claude, shell };
