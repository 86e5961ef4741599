import { Command, CommanderError, Option } from "commander";
import { version } from "../../package.json";
import { Refusal } from "../kernel/refusal";
import { Call, type GlobalOptions } from "./call";
import { printJson, printLines } from "./print";
import { type ArgumentSpec, type CommandSpec, EXIT, type OptionSpec, type Reply } from "./spec";

const GROUPS: Readonly<Record<string, string>> = {
  goal: "Add, change, pause and resume goals",
  todo: "Plan, claim and complete work",
  gate: "Ask the owner, and decide",
  evidence: "Record what was seen",
  monitor: "Watch outside systems at no token cost",
  quota: "Ask should-run, and see or set the ceilings",
  turn: "See what each turn did and cost",
  harness: "See which harnesses can run",
  alert: "Dismiss alerts",
};

const EXAMPLES = [
  'connect --objective "Move the API to v2"',
  'todo add "Port the users route" --check "npm test"',
  "run --harness claude",
  "status",
];

export async function runProgram(
  specs: readonly CommandSpec[],
  argv: readonly string[],
): Promise<void> {
  // A closed terminal or pipe must not keep a turn from being settled.
  process.stdout.on("error", () => {});
  process.stderr.on("error", () => {});
  const program = new Command("loopx")
    .description("Keeps coding agents on course: goals, todos, gates, evidence and quota.")
    .version(version)
    .addOption(
      new Option("--format <format>", "how to print").choices(["text", "json"]).default("text"),
    )
    .option("--goal-id <id>", "the goal, when there are several")
    .option("--agent-id <id>", "act as this agent, not as the owner")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .addHelpText("after", examplesHelp(EXAMPLES))
    .exitOverride();
  const respond = ({ json, lines, exitCode = 0 }: Reply): void => {
    if (program.opts().format === "json") printJson({ ok: true, ...json });
    else printLines(process.stdout, lines());
    process.exitCode = exitCode;
  };
  for (const spec of specs) {
    define(program, spec, async (input) =>
      respond(await spec.run(new Call(program.opts<GlobalOptions>(), input))),
    );
  }
  try {
    await program.parseAsync(argv, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    refuse(error, program.opts().format === "json", program.args[0]);
  }
}

function refuse(error: unknown, asJson: boolean, command: string | undefined): void {
  const showedHelp = error instanceof CommanderError && error.code === "commander.help";
  const refusal =
    error instanceof CommanderError
      ? usage(showedHelp ? "A command is missing." : error.message.replace(/^error: /, ""))
      : Refusal.from(error);
  if (asJson) printJson(refusal);
  else if (!showedHelp)
    printLines(process.stderr, [["bad", `${refusal.message} [${refusal.code}]`], refusal.next]);
  const saidNo =
    command === "run" &&
    ["should_not_run", "journal_damaged", "newer_format"].includes(refusal.code);
  process.exitCode =
    refusal.code === "usage" ? EXIT.usage : saidNo ? EXIT.shouldNotRun : EXIT.failure;
}

export function usage(message: string): Refusal {
  return new Refusal("usage", message, "Add --help to see the options and examples.");
}

function define(
  program: Command,
  spec: CommandSpec,
  run: (input: Record<string, unknown>) => Promise<void>,
): void {
  const [first = "", second] = spec.name.split(" ");
  const group = (): Command =>
    program.commands.find((each) => each.name() === first) ??
    program.command(first).description(GROUPS[first] ?? "");
  const command = (second ? group().command(second) : program.command(first))
    .description(spec.summary)
    .addHelpText("after", examplesHelp(spec.examples));
  const readers = [
    ...(spec.arguments ?? []).map((argument, index) => addArgument(command, argument, index)),
    ...Object.entries(spec.options ?? {}).map(([flags, option]) =>
      addOption(command, flags, option),
    ),
  ];
  command.action(() =>
    run(
      Object.fromEntries(readers.map((read) => read()).filter(([, value]) => value !== undefined)),
    ),
  );
}

type Reader = () => readonly [key: string, value: unknown];

function addArgument(
  command: Command,
  { key, help, optional, repeats }: ArgumentSpec,
  index: number,
): Reader {
  const name = key.replaceAll("_", "-");
  const label = name.replace(/-id$/, "");
  command.argument(`[${label}${repeats ? "..." : ""}]`, `${help} (or --${name})`);
  const option = new Option(`--${name} <${label}>`).hideHelp();
  command.addOption(repeats ? option.argParser(collect) : option);
  return () => {
    const flagged: unknown = command.getOptionValue(option.attributeName());
    const positional: unknown =
      command.args.length > index ? command.processedArgs[index] : undefined;
    if (flagged !== undefined && positional !== undefined) {
      throw usage(`The ${label} is given twice, once as --${name}. Quote text that has spaces.`);
    }
    if ((flagged ?? positional) === undefined && !optional) throw usage(`The ${label} is missing.`);
    return [key, flagged ?? positional];
  };
}

function collect(value: string, earlier: string[] | false | undefined): string[] {
  return [...(earlier || []), value];
}

/** A value that does not convert goes through as it is, for the operation to refuse. */
const CONVERTERS: Record<
  NonNullable<OptionSpec["type"]>,
  (value: string, earlier?: string[]) => unknown
> = {
  list: collect,
  ids: (value, earlier) => [...(earlier || []), ...value.split(",").map((id) => id.trim())],
  number: (value) => (/^-?\d*\.?\d+(e\d+)?$/i.test(value) ? Number(value) : value),
  "on-off": (value) => (value === "on" ? true : value === "off" ? false : value),
};

function addOption(
  command: Command,
  flags: string,
  { help, key, type, clear }: OptionSpec,
): Reader {
  const repeats = type === "list" || type === "ids";
  const option = new Option(flags, repeats ? `${help} (repeatable)` : help);
  command.addOption(
    type
      ? option.argParser<unknown>((value, earlier) => CONVERTERS[type](value, earlier as string[]))
      : option,
  );
  if (clear) command.option(`--no-${option.name()}`, clear);
  return () => {
    const value: unknown = command.getOptionValue(option.attributeName());
    const cleared = repeats ? [] : null;
    return [key ?? option.name().replaceAll("-", "_"), clear && value === false ? cleared : value];
  };
}

function examplesHelp(examples: readonly string[]): string {
  return `\nExamples:\n${examples.map((example) => `  loopx ${example}`).join("\n")}`;
}
