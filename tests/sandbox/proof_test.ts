import assert from "node:assert/strict";
import { cacheProof } from "../../lib/sandbox/proof.ts";

Deno.test("a proof that fails by chance is repeated, and only a good one is kept", async () => {
  const outcomes = [new Error("No space"), false, false, false, true];
  const status = cacheProof(() => {
    const enforced = outcomes.shift();
    return enforced instanceof Error ? Promise.reject(enforced) : Promise.resolve({ enforced });
  });
  await assert.rejects(status(), /No space/);
  for (const enforced of [false, true, true]) assert.deepEqual(await status(), { enforced });
});
