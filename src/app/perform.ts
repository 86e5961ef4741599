import type { Draft } from "../kernel/draft";
import * as field from "../kernel/operations/fields";
import type { Operation } from "../kernel/operations/operation";
import { Refusal } from "../kernel/refusal";
import { rememberProject } from "../machine/projects";
import { requireConnected } from "../store/locate";
import { withRelativeGlobs } from "./absolute-globs";
import { USE_CASES } from "./catalog";
import { commit } from "./commit";
import { followedByProbes } from "./follow-up";
import type { Session, UseCase } from "./use-case";

export type UseCaseName = keyof typeof USE_CASES;

type Entry<Name extends UseCaseName> = Awaited<ReturnType<(typeof USE_CASES)[Name]>>;

export type ResultOf<Name extends UseCaseName> =
  Entry<Name> extends
    | { ruleFor(input: unknown): (draft: Draft) => infer Result extends object }
    | UseCase<infer Result>
    ? Result
    : never;

/** The one way in which the CLI, MCP, the palette and the board do anything. */
export async function perform<Name extends UseCaseName>(
  session: Session,
  name: Name,
  input: object,
): Promise<ResultOf<Name>> {
  const useCase = await findUseCase(name);
  if (!useCase.startsWorkspace) requireConnected(session.store);
  const meant = namesExistingGoal(useCase) ? { goal_id: session.goalId, ...input } : input;
  const given = withRelativeGlobs(session.store.root, meant);
  const run = (): Promise<object> => useCase.run(session, given);
  const concernsTeam = name === "shareWorkspace" || session.store.isShared;
  const result = await followedByProbes(session, async () =>
    concernsTeam ? (await import("./team/around")).inTeam(session, name, given, run) : run(),
  );
  if (session.store.journal.exists()) rememberProject(session.store.root);
  return result as ResultOf<Name>;
}

export async function findUseCase(name: string): Promise<UseCase> {
  if (!Object.hasOwn(USE_CASES, name)) {
    const next = `Use one of: ${Object.keys(USE_CASES).sort().join(", ")}.`;
    throw new Refusal("usage", "There is no such use case.", next);
  }
  const entry: Operation | UseCase = await USE_CASES[name as UseCaseName]();
  if (!("ruleFor" in entry)) return entry;
  return { input: entry.input, run: (session, input) => commit(session, entry.ruleFor(input)) };
}

/** Where `goal_id` is the id of a new goal, the session's goal must not stand in for it. */
function namesExistingGoal({ input }: UseCase): boolean {
  return (input as { shape?: { goal_id?: unknown } }).shape?.goal_id === field.goalId;
}
