import type { Subject } from "./turn";

/** "default" leaves it to the harness. */
export const EFFORTS = ["default", "low", "medium", "high", "xhigh"] as const;
export type Effort = Exclude<(typeof EFFORTS)[number], "default">;

export type TurnKind = "plan" | "work" | "review";

/** How hard one kind of turn thinks. */
interface Thinking {
  /** Each is "HARNESS=MODEL", since a model's name means nothing to the harness that takes over. */
  readonly models?: readonly string[];
  readonly effort?: (typeof EFFORTS)[number];
}

export type ThinkingByKind = { readonly [Kind in TurnKind]?: Thinking };

const KINDS: Record<Subject["kind"], TurnKind> = {
  replan: "plan",
  todo: "work",
  monitor: "work",
  review: "review",
};

/** What the goal asks for in this turn. Either is undefined where it asks for nothing. */
export function thinkingFor(
  goal: { readonly thinking?: ThinkingByKind },
  subject: Subject,
  harness: string,
): { model: string | undefined; effort: Effort | undefined } {
  const { models = [], effort } = goal.thinking?.[KINDS[subject.kind]] ?? {};
  const prefix = `${harness}=`;
  return {
    model: models.findLast((each) => each.startsWith(prefix))?.slice(prefix.length),
    effort: effort === "default" ? undefined : effort,
  };
}
