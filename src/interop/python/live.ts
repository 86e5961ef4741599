import { decide } from "../../kernel/decide";
import { MINUTE_MS } from "../../kernel/duration";
import type { Context, State } from "../../kernel/model";
import { OWNER } from "../../kernel/state";
import { carryGoal, importedFrom } from "./carry-goal";
import { changeWarning } from "./import";
import { PythonReader, type PythonWorkspace } from "./reader";

/** What sets one of Python LoopX's goals apart from ours. */
export interface PythonMark {
  readonly goal_id: string;
  readonly state_file: string;
  readonly partial: string | null;
}

export interface Shown {
  /** Ours, and theirs as an import would make them. It is never committed or run. */
  readonly state: State;
  /** By the id that the goal has in `state`. */
  readonly marks: ReadonlyMap<string, PythonMark>;
  readonly warnings: readonly string[];
}

/** Shows their goals through our own views, so that what is seen is what an import gives. */
export class PythonView {
  private readonly reader: PythonReader;
  private latest: { inputs: readonly unknown[]; shown: Shown } | null = null;

  constructor(root: string) {
    this.reader = new PythonReader(root);
  }

  over(context: Context): Shown {
    const python = this.reader.read(context.now);
    const inputs = [python, context.state, Math.floor(context.now / MINUTE_MS)];
    if (!this.latest?.inputs.every((input, index) => input === inputs[index])) {
      this.latest = { inputs, shown: overlay(context, python) };
    }
    return this.latest.shown;
  }
}

export function labelOf({ partial }: PythonMark): string {
  return `Python LoopX, read-only${partial ? ", partial" : ""}`;
}

function overlay(context: Context, { goals, problems }: PythonWorkspace): Shown {
  const warnings = [...problems];
  const marks = new Map<string, PythonMark>();
  const theirs = goals.filter((source) => {
    const goal = importedFrom(context.state, source);
    const remarks = source.warnings.map((warning) => `${source.stateFile}: ${warning}`);
    warnings.push(...(goal ? changeWarning(goal, source) : remarks));
    return !goal;
  });
  if (theirs.length === 0) return { state: context.state, marks, warnings };
  const { draft } = decide(context, OWNER, (draft) => {
    for (const source of theirs) {
      const mark = { goal_id: source.id, state_file: source.stateFile, partial: source.partial };
      marks.set(carryGoal(draft, source).goal_id, mark);
    }
  });
  return { state: draft.state, marks, warnings };
}
