import assert from "node:assert/strict";
import { test } from "node:test";
import { formatCents, parseCents } from "../src/money.js";

test("reads an amount to the cent", () => {
  assert.equal(parseCents("$12.50"), 1250);
  assert.equal(parseCents("$19.99"), 1999);
});

test("writes two decimals", () => {
  assert.equal(formatCents(305), "$3.05");
});
