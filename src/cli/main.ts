// The `loopx` bin. Hooks and schedulers ask should-run all day, and most of a start is spent
// parsing code, so that one command has a small bundle of its own.

const GLOBAL_OPTION = /^--(format|goal-id|agent-id)(=|$)/;

const words = process.argv.slice(2);
while (GLOBAL_OPTION.test(words[0] ?? "")) words.splice(0, words[0]?.includes("=") ? 1 : 2);

if (words[0] === "quota" && words[1] === "should-run") require("./cli-should-run.js");
else require("./cli-all-commands.js");
