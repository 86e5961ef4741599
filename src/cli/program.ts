import { Command, CommanderError, Option } from "commander";
import { version } from "../../package.json";
import { shownTo } from "../app/shown";
import { steeringKey, steeringLines, withSteering } from "../app/steering";
import { Refusal, usage } from "../kernel/refusal";
import { isUnhealthy } from "../kernel/views/decision";
import { Call, type GlobalOptions } from "./call";
import { EXIT } from "./exit-codes";
import {
  examplesHelp,
  FIRST_STEPS,
  GROUP_SUMMARIES,
  HELP_STYLE,
  inHelpOrder,
  placeInSection,
} from "./help";
import { declareInputs } from "./inputs";
import { printJson, printLines } from "./print";
import { offeringImport } from "./python";
import { adviceOnPythonName } from "./python-runner/refused";
import type { CommandSpec } from "./spec";

/** What parsing has found out so far. */
interface Progress {
  globals: GlobalOptions;
  /** The words of the command, as far as they were understood. */
  readonly words: string[];
}

export async function runProgram(
  commandsFor: (firstWord: string | undefined) => Promise<readonly CommandSpec[]>,
  argv: readonly string[],
): Promise<void> {
  // A closed terminal or pipe must not keep a turn from being settled.
  process.stdout.on("error", () => {});
  process.stderr.on("error", () => {});
  // Parsing may fail before it reaches --format, and that refusal has to be JSON too.
  const asksForJson = argv.some(
    (word, index) =>
      word === "--format=json" || (word === "--format" && argv[index + 1] === "json"),
  );
  const progress: Progress = { globals: { format: "text" }, words: [] };
  const words = argv[0] === "help" ? [...argv.slice(1), "--help"] : argv;
  try {
    const specs = reachableBy(words, await commandsFor(words[0]));
    await defineProgram(specs, progress).parseAsync(words, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    const cause = error instanceof Refusal ? offeringImport(error, progress.globals.goalId) : error;
    refuse(cause, progress.words, asksForJson);
  }
}

/** Declaring a group's commands takes longer than running one of them. */
function reachableBy(
  words: readonly string[],
  specs: readonly CommandSpec[],
): readonly CommandSpec[] {
  const named = specs.filter(({ name }) => name === words.slice(0, 2).join(" "));
  return named.length > 0 ? named : specs;
}

function defineProgram(specs: readonly CommandSpec[], progress: Progress): Command {
  const program = new Command("loopx")
    .description("Keeps coding agents on course: goals, todos, gates, evidence and quota.")
    .version(version, "--version", "print the version")
    .helpOption("-h, --help", "show this help")
    .helpCommand(false)
    // Each level reads only its own options, so a text such as "--format=csv fails" stays text.
    .enablePositionalOptions()
    .configureHelp(HELP_STYLE)
    .configureOutput({ outputError: () => {} })
    .addHelpText("after", examplesHelp(FIRST_STEPS))
    .hook("preSubcommand", (_parent, child) => void progress.words.push(child.name()))
    .exitOverride();
  addGlobalOptions(program, progress);
  const topLevel = (name: string): Command => placeInSection(program.command(name));
  const group = (name: string): Command => {
    const known = program.commands.find((each) => each.name() === name);
    if (known) return known;
    const members = specs.filter((spec) => spec.name.startsWith(`${name} `));
    return addGlobalOptions(topLevel(name), progress)
      .helpCommand(false)
      .description(GROUP_SUMMARIES[name] ?? "")
      .addHelpText("after", examplesHelp(members.flatMap(({ examples }) => examples.slice(0, 1))))
      .hook("preSubcommand", (_parent, child) => void progress.words.push(child.name()));
  };
  for (const spec of inHelpOrder(specs)) {
    const [first = "", second] = spec.name.split(" ");
    defineCommand(second ? group(first).command(second) : topLevel(first), spec, progress);
  }
  return program;
}

function defineCommand(command: Command, spec: CommandSpec, progress: Progress): void {
  const readInput = declareInputs(command, spec);
  addGlobalOptions(command, progress)
    .description(spec.summary)
    .addHelpText("after", examplesHelp(spec.examples))
    .action(async () => {
      const call = new Call(progress.globals, readInput());
      await call.refresh();
      const { result, fromOwner } = spec.answersProgram
        ? { result: await spec.run(call), fromOwner: [] }
        : await withSteering(call, () => spec.run(call));
      const { json, lines, exitCode = 0 } = result;
      if (progress.globals.format === "json")
        printJson(shownTo(call, { ok: true, ...json, ...steeringKey(fromOwner) }));
      else printLines(process.stdout, shownTo(call, [...lines(), ...steeringLines(fromOwner)]));
      if (!spec.answersProgram) warnIfCutOff(call, json);
      process.exitCode = exitCode;
    });
}

/** An old state must not pass for the present one. A decision or a status says so itself. */
function warnIfCutOff(call: Call, json: object): void {
  const saysSo = ["reason_code", "team", "cut_off"].some((key) => key in json);
  const warning = saysSo ? null : call.cutOff();
  if (warning) printLines(process.stderr, [["warning", warning]]);
}

function addGlobalOptions(command: Command, progress: Progress): Command {
  const options = [
    new Option("--format <format>", "how to print").choices(["text", "json"]),
    new Option("--goal-id <id>", "the goal, when there are several"),
    new Option("--agent-id <id>", "act as this agent, not as the owner"),
  ];
  for (const option of options) {
    command.addOption(option.helpGroup("Options of every command:"));
    command.on(`option:${option.name()}`, (value: string) => {
      progress.globals = { ...progress.globals, [option.attributeName()]: value };
    });
  }
  return command;
}

function refuse(error: unknown, words: readonly string[], asJson: boolean): void {
  const cause = error instanceof CommanderError ? usage(misuse(error)) : Refusal.from(error);
  const help = `\`${["loopx", ...words, "--help"].join(" ")}\` shows the options and examples.`;
  const refusal = cause.code === "usage" ? new Refusal("usage", cause.message, help) : cause;
  const showedHelp = error instanceof CommanderError && error.code === "commander.help";
  if (asJson) printJson(refusal);
  else if (!showedHelp)
    printLines(process.stderr, [["bad", `${refusal.message} [${refusal.code}]`], refusal.next]);
  const saidNo = words[0] === "run" && (refusal.code === "should_not_run" || isUnhealthy(refusal));
  process.exitCode =
    refusal.code === "usage" ? EXIT.usage : saidNo ? EXIT.shouldNotRun : EXIT.failure;
}

/** The parser's complaint as a sentence, with the usual cause where there is one. */
function misuse({ code, message }: CommanderError): string {
  if (code === "commander.help") return "A command is missing.";
  if (code === "commander.excessArguments") {
    return "There are too many arguments. Quote text that has spaces.";
  }
  const [complaint = "", guess] = message.replace(/^error: /, "").split(/\n\((Did you mean .*)\)$/);
  const looksLikeText = code === "commander.unknownOption" && /'.*\s.*'/s.test(complaint);
  const advice =
    adviceOnPythonName(complaint) ??
    guess ??
    (looksLikeText ? "Put -- before text that starts with a dash." : "");
  const sentence = complaint.charAt(0).toUpperCase() + complaint.slice(1).replace(/\.?$/, ".");
  return `${sentence} ${advice}`.trim();
}
