import parse from "shell-quote/parse.js";
import type { Allowance } from "./model";

/** Anything that lets a shell run more than the words say, in sh or in cmd.exe. */
const SHELL_SYNTAX = /[;&|<>()$`\n\r%^#]/;

/** The arguments of a plain command, or null if it uses shell syntax. */
export function argumentsOf(command: string): string[] | null {
  if (SHELL_SYNTAX.test(command)) return null;
  return parse(command).map((word) =>
    typeof word === "string" ? word : "pattern" in word ? word.pattern : "",
  );
}

/** Replays the log of grants and revocations. */
export function currentAllowances(log: readonly Allowance[]): Allowance[] {
  const current = new Map<string, Allowance>();
  for (const allowance of log) {
    if (allowance.kind === "revoked") current.delete(allowance.command);
    else current.set(allowance.command, allowance);
  }
  return [...current.values()];
}

export function allowedBy(log: readonly Allowance[]): (command: string) => boolean {
  const current = currentAllowances(log).filter(({ kind }) => kind !== "once");
  const exact = new Set(current.map(({ command }) => command));
  const prefixes = current.filter(({ kind }) => kind === "prefix");
  const hasPrefix = (command: string, prefix: Allowance): boolean => {
    const words = argumentsOf(command);
    return argumentsOf(prefix.command)?.every((word, index) => word === words?.[index]) ?? false;
  };
  return (command) => exact.has(command) || prefixes.some((prefix) => hasPrefix(command, prefix));
}
