import { commandsFor } from "./commands";
import { runProgram } from "./program";
import { withoutTheirGlobals, withTheirFlags } from "./python-runner/commands";

void runProgram(
  async (word) => (await commandsFor(word)).map(withTheirFlags),
  withoutTheirGlobals(process.argv.slice(2)),
);
