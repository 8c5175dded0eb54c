import assert from "node:assert/strict";
import { parseExact } from "../../lib/json/exact.ts";

Deno.test("a whole number keeps every digit, also when an export gave it a decimal point", () => {
  assert.deepEqual(
    parseExact("[1915883588174806058, -1915883588174806058.00, 7.0, 9007199254740994.0, 1e300]"),
    [1915883588174806058n, -1915883588174806058n, 7, 9007199254740994, 1e300],
  );
});
