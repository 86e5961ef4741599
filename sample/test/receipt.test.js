import assert from "node:assert/strict";
import { test } from "node:test";
import { receipt } from "../src/split.js";

test("the receipt shows each person's own share", () => {
  const lines = receipt(1000, ["Ana", "Bo", "Chen"]);
  assert.deepEqual(lines, ["Ana: $3.34", "Bo: $3.33", "Chen: $3.33"]);
});
