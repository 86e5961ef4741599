import type { Environment } from "../machine/variables";
import { quoteForSh } from "./quote";

/**
 * A setting that every git below a process inherits, in any repository and whatever it is called by.
 * It travels in the variable with which git passes `-c` on to its own children.
 */
export interface GitSetting {
  readonly variables: Readonly<Record<string, string>>;
  /** A line of sh that adds it, if something has replaced the variable. */
  readonly add: string;
  /** A line of sh that takes it out again. */
  readonly remove: string;
}

export function gitSetting(key: string, value: string, env: Environment): GitSetting {
  const entry = quoteForSh(`${key}=${value}`);
  const [name, word] = ["GIT_CONFIG_PARAMETERS", quoteForSh(entry)];
  // Git refuses the variable if it starts with a space.
  const join = (parts: string): string => `${name}=${parts}; export ${name}="\${${name}# }"`;
  return {
    variables: { [name]: `${env[name] ?? ""} ${entry}`.trim() },
    add: `case \${${name}-} in *${word}*) ;; *) ${join(`\${${name}-}' '${word}`)} ;; esac`,
    remove: `case \${${name}-} in *${word}*) ${join(`\${${name}%%${word}*}\${${name}#*${word}}`)} ;; esac`,
  };
}
