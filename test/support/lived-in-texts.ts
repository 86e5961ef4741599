import type { Commit } from "../../src/kernel/events";

// The simulation's texts are placeholders. These stand in for them, so that it reads like real work.

/** By goal: a test's name, then a todo. The latest todos get the first of them. */
const WORK: Record<string, readonly string[]> = {
  checkout: [
    "coupon: Apply percentage coupons before tax, not after",
    "cart-merge: Merge the guest cart into the account at sign-in",
    "3ds: Resume the order after a 3-D Secure redirect",
    "address: Accept postcodes with a space or in lower case",
    "double-submit: Stop a double click from placing two orders",
    "stock: Release reserved stock when a payment times out",
    "shipping: Recalculate shipping when the country changes",
    "gift-card: Split one payment between a gift card and a card",
    "receipt: Show the same total on the receipt as in the cart",
    "session: Keep the cart when the session cookie is renewed",
    "vat: Validate EU VAT numbers without blocking the form",
    "declined: Explain a declined card, and keep the form filled in",
    "currency: Round yen amounts to whole numbers",
    "spinner: Replace fixed sleeps in the payment step's tests",
    "wallet: Hide the wallet button where it is not supported",
    "email: Send the confirmation once when a webhook repeats",
  ],
  docs: [
    "pagination: Document cursor pagination for the list endpoints",
    "webhooks: Add a signature check to the webhook guide",
    "errors: List every error code with its HTTP status",
    "auth: Rewrite the quick start around scoped API keys",
    "rate-limits: Explain the rate limit headers",
    "refunds: Describe partial refunds, with an example",
    "openapi: Regenerate the reference from the OpenAPI file",
    "links: Fix the links that still point to v1",
    "idempotency: Say how long idempotency keys are kept",
    "sandbox: List the sandbox's test card numbers",
    "sdk: Run the Python samples against the sandbox",
    "changelog: Backfill the changelog since September",
    "search: Document the filters of order search",
    "exports: Describe the columns of the CSV export",
  ],
  upgrade: [
    "proration: Port proration to the new invoice preview call",
    "customers: Backfill the new customer ids in batches",
    "invoice-events: Handle the renamed invoice webhook events",
    "tax-rates: Map the old tax codes to tax rate objects",
    "retries: Move dunning retries to the new schedule format",
    "credit-notes: Issue credit notes instead of negative invoices",
    "usage: Report metered usage through the events endpoint",
    "trials: Keep trial end dates when a plan changes",
    "pdf: Download invoice PDFs from the new signed URLs",
    "client: Pin the billing client to the new API version",
    "ledger: Reconcile the ledger against both APIs",
    "prices: Replace plan ids with price ids in the catalogue",
  ],
};

const AGENTS: Record<string, string> = { visitor: "cursor", "second-visitor": "cursor" };

const FAILURE = `FAIL  test/totals.test.ts > matches the stored order
AssertionError: expected 4299 to be 4199
  at test/totals.test.ts:48:27

Tests  1 failed | 23 passed (24)`;

const PHRASES: readonly (readonly [RegExp, string])[] = [
  [/(not ok: expected 3, got 2\s*)+(not[^\n]*)?/g, FAILURE],
  [/^ok$/, "Test Files  3 passed (3)\n     Tests  24 passed (24)\n  Duration  6.41s"],
  [
    /^T\d+: the fixtures must.*/s,
    "The order fixtures go stale: run `npm run seed` before the tests.",
  ],
  [
    /Changed it and ran it\.|It works\.|Done as well\./g,
    "Made the change and added a test for it.",
  ],
  [/All tests pass\. The goal is done\./g, "The tests pass on my side."],
  [/Smaller steps\./g, "The stalled todo is too large for one turn."],
  [/This is what is missing\./g, "Acceptance still fails in three places."],
  [/Nothing is left to do\./g, "The remaining todos overlap."],
  [/Which way from here\?/g, "Should the legacy flow stay behind a flag?"],
  [/Should (T\d+) keep the old format working\?/g, "Should $1 keep accepting the v1 payload?"],
  [/Not like this\./g, "Leave the public API as it is."],
  [/The tests are left\./g, "The fix is in. Its end-to-end test is still flaky."],
  [/make accept-checkout/g, "npm run e2e"],
  [/make accept-upgrade/g, "npm run test:billing"],
  [/node check\.js/g, "npx playwright test"],
  [/^pr (checks|reviews)$/, "./scripts/pr-$1.sh"],
  [/src\/file-(\d+)\.ts/g, "src/orders/step$1.ts"],
];

export function withRealTexts(commits: readonly Commit[]): Commit[] {
  const added = commits.flatMap(({ events }) =>
    events.filter((event) => event.type === "todo_added"),
  );
  const titles = new Map<string, string>();
  const names = new Map<string, string>();
  const used = new Map<string, number>();
  for (const { todoId, goalId, fields } of added.reverse()) {
    const index = used.get(goalId) ?? 0;
    const work = WORK[goalId] ?? [];
    const [name = "", title = ""] = work[index % work.length]?.split(": ") ?? [];
    used.set(goalId, index + 1);
    titles.set(todoId, title).set(fields.text, title);
    const part = / (\w+-\d+)$/.exec(fields.check ?? "")?.[1];
    if (part) names.set(part, name);
  }
  const reword = (text: string): string =>
    PHRASES.reduce((each, [pattern, phrase]) => each.replace(pattern, phrase), text)
      .replace(/[A-Z][a-z]+( up)? \w+-\d+/g, (old) => titles.get(old) ?? old)
      .replace(/\b[a-z]+-\d+\b/g, (old) => names.get(old) ?? old);
  return JSON.parse(JSON.stringify(commits), (_key, value) => {
    if (typeof value === "string" && Object.hasOwn(AGENTS, value)) return AGENTS[value];
    if (typeof value === "string") return /\s|^ok$|\//.test(value) ? reword(value) : value;
    if (value?.type !== "todo_added") return value;
    // The simulation's one wide scope would make all of its evidence stale.
    return { ...value, fields: { ...value.fields, scope: [], text: titles.get(value.todoId) } };
  });
}
