// The `loopx` bin. Hooks and schedulers ask should-run all day, and most of a start is spent
// parsing code, so that one command has a small bundle of its own.

import { loadWithCodeCache } from "../machine/code-cache";

const GLOBAL_OPTION = /^--(format|goal-id|agent-id)(=|$)/;
/** Only the full bundle knows these. */
const PYTHON_WORD =
  /^--(runtime-profile|available-capability|turn-instance-id|scan-root)|\bmarkdown$/;

const words = process.argv.slice(2);
while (GLOBAL_OPTION.test(words[0] ?? "")) words.splice(0, words[0]?.includes("=") ? 1 : 2);

const command = words.slice(0, 2).join(" ");
// A cache holds only the code that its first command ran, and is saved only if that succeeded.
const purpose = /^todo add$|^[a-z][a-z-]*/.exec(command)?.[0].replace(" ", "-") ?? "others";
const { save } =
  command === "quota should-run" && !process.argv.some((word) => PYTHON_WORD.test(word))
    ? loadWithCodeCache("cli-should-run.js", "should-run")
    : loadWithCodeCache("cli-all-commands.js", purpose);
process.once("exit", (code) => code === 0 && save());
