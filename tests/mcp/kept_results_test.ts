import assert from "node:assert/strict";
import { KeptResults } from "../../lib/mcp/results/kept_results.ts";
import { until } from "../support/until.ts";

const keep = (kept, text) => kept.keep(new TextEncoder().encode(text))[0].uri;

Deno.test("the oldest results make room, by count and by size", () => {
  const kept = new KeptResults({ ms: 60_000, bytes: 10, parts: 2 });
  const uris = ["1", "2", "3"].map((text) => keep(kept, text));
  const left = () => uris.map((uri) => kept.read(uri)?.text);
  assert.deepEqual(left(), [undefined, "2", "3"]);
  uris.push(keep(kept, "1234567890"));
  assert.deepEqual(left(), [undefined, undefined, undefined, "1234567890"]);
  kept.close();
  assert.equal(kept.read(uris[3]), undefined);
});

Deno.test("a result expires", async () => {
  const kept = new KeptResults({ ms: 1, bytes: 10, parts: 2 });
  const uri = keep(kept, "1");
  assert.equal(kept.read(uri).text, "1");
  await until(() => !kept.read(uri));
});

Deno.test("each part fits in a message once it is escaped, and no character is cut", () => {
  const kept = new KeptResults();
  const whole = JSON.stringify('\\😀"'.repeat(2_000_000));
  const parts = kept.keep(new TextEncoder().encode(whole)).map(({ uri }) => kept.read(uri).text);
  kept.close();
  assert.equal(parts.length, 3);
  assert.ok(parts.join("") === whole);
  for (const part of parts) assert.ok(new Blob([JSON.stringify(part)]).size < 10_100_000);
});
