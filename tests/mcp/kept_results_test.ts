import assert from "node:assert/strict";
import { KeptResults } from "../../lib/mcp/results/kept_results.ts";
import { until } from "../support/until.ts";

const keep = (kept, text) => kept.keep(text, new TextEncoder().encode(text))[0].uri;

Deno.test("the oldest results make room, by count and by size", () => {
  const kept = new KeptResults({ ms: 60_000, bytes: 10, count: 2 });
  const uris = ["a", "b", "c"].map((text) => keep(kept, text));
  const left = () => uris.map((uri) => kept.read(uri)?.text);
  assert.deepEqual(left(), [undefined, "b", "c"]);
  uris.push(keep(kept, "abcdefghij"));
  assert.deepEqual(left(), [undefined, undefined, undefined, "abcdefghij"]);
  kept.close();
  assert.equal(kept.read(uris[3]), undefined);
});

Deno.test("a result expires", async () => {
  const kept = new KeptResults({ ms: 1, bytes: 10, count: 2 });
  const uri = keep(kept, "a");
  assert.equal(kept.read(uri).text, "a");
  await until(() => !kept.read(uri));
});

Deno.test("each part fits in a message once it is escaped, and no character is cut", () => {
  const kept = new KeptResults();
  const whole = JSON.stringify('\\😀"'.repeat(2_000_000));
  const parts = kept.keep("id", new TextEncoder().encode(whole)).map(({ uri }) =>
    kept.read(uri).text
  );
  kept.close();
  assert.equal(parts.length, 3);
  assert.ok(parts.join("") === whole);
  for (const part of parts) assert.ok(new Blob([JSON.stringify(part)]).size < 10_100_000);
});
