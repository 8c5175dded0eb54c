import assert from "node:assert/strict";
import { didYouMean } from "../../lib/text/nearest.ts";

Deno.test("a name is suggested only if it resembles the one that was typed", () => {
  assert.equal(didYouMean("reprot", ["import", "report"]), ' Did you mean "report"?');
  assert.equal(didYouMean("c2", ["c1"]), ' Did you mean "c1"?');
  assert.equal(didYouMean("z", ["c1"]), "");
});
