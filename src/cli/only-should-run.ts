import { shouldRunCommand } from "./commands/should-run";
import { runProgram } from "./program";

void runProgram(async () => [shouldRunCommand], process.argv.slice(2));
