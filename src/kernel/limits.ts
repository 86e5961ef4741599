import { DAY_MS, HOUR_MS, MINUTE_MS } from "./duration";
import type { Streaks } from "./model";

export const MAX_TEXT_CHARS = 4000;
export const MAX_LIST_ITEMS = 200;
export const MAX_TODOS_PER_GOAL = 20_000;
export const MAX_DETAILS_CHARS = 16_000;
export const MAX_PLAN_BYTES = 8 * 2 ** 20;
export const MAX_PLAN_LINES = 100_000;
export const MAX_PLAN_FILE_BYTES = 2 * 2 ** 20;
export const MAX_WINDOW_HOURS = 31 * 24;
export const MAX_PACKET_BYTES = 8000;
export const MAX_OUTPUT_CHARS = 2000;
export const WATCHED_STDOUT_CHARS = 64_000;
export const MAX_LISTED_FILES = 100;
export const MAX_PARALLEL_TURNS = 16;
export const MAX_NOTES = 30;
export const MAX_ALERTS = 20;
export const KEPT_ASSUMPTIONS = 200;
export const KEPT_DECISIONS = 20;
export const KEPT_REVIEWS = 12;
export const KEPT_TICKS = 50;
export const KEPT_EVIDENCE = 5;
export const KEPT_CHANGED_FILES = 12;
export const KEPT_AUTHORS_WORDS_BYTES = 2000;

/** The owner is at the keyboard, so the goal's limit for a turn would only cut them off. */
export const INTERACTIVE_LIMIT_MS = 8 * 60 * MINUTE_MS;
export const RESERVATION_MS = 30 * MINUTE_MS;
export const DEFAULT_MONITOR_LIFE_MS = 7 * DAY_MS;
export const DEFAULT_CHORE_LIFE_MS = 365 * DAY_MS;
export const DEFAULT_POLL_TIMEOUT_MS = MINUTE_MS;
/** How long past its own limits a runner that cannot be seen from here is still presumed alive. */
export const UNSEEN_RUNNER_GRACE_MS = 5 * MINUTE_MS;

export const NO_STREAKS: Streaks = {
  withoutProgress: 0,
  withoutCompletion: 0,
  harnessFailures: 0,
  exhaustedPlans: 0,
};

/** Each of a prompt monitor's polls is a paid turn, and no gate reviews one that an agent adds. */
export const MIN_AGENT_PROMPT_MS = HOUR_MS;
export const LATE_BASELINE_MS = 10 * MINUTE_MS;

/** `status` looks for stale evidence in so many done todos, which therefore stay off the shelves. */
export const RECENT_TODOS = 200;
