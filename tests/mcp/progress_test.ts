import assert from "node:assert/strict";
import { progressTo } from "../../lib/mcp/results/progress.ts";

function sentFor(reports) {
  const sent = [];
  const notify = ({ params }) => Promise.resolve(sent.push(params));
  reports.forEach(progressTo({ mcpReq: { _meta: { progressToken: 0 }, notify } }));
  return sent;
}

Deno.test("progress only rises, and keeps its messages when the count starts again", () => {
  const sent = sentFor([{ done: 5, total: 5 }, { done: 5 }, {
    done: 0,
    total: 2,
    message: "next",
  }]);
  assert.deepEqual(sent.map(({ total, message }) => [total, message]), [[5, undefined], [
    undefined,
    "next",
  ]]);
  assert.ok(sent[1].progress > sent[0].progress);
});

Deno.test("a flood is thinned, and its last report is sent", () => {
  const total = 100_000;
  const sent = sentFor(Array.from({ length: total }, (_, n) => ({ done: n + 1, total })));
  assert.ok(sent.length < 2_000);
  assert.equal(sent.at(-1).progress, total);
});
