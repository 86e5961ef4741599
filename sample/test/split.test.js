import assert from "node:assert/strict";
import { test } from "node:test";
import { splitBill } from "../src/split.js";

const people = ["Ana", "Bo", "Chen"];

test("a bill that divides evenly gives equal shares", () => {
  assert.deepEqual(splitBill(900, people), [300, 300, 300]);
});

test("the shares add up to a bill that does not", () => {
  const [ana, bo, chen] = splitBill(1001, people);
  assert.equal(ana + bo + chen, 1001);
});
