import assert from "node:assert/strict";
import { withProgress } from "../../lib/mcp/results/progress.ts";
import { until } from "../support/until.ts";

async function sentBy(work, heartbeatMs) {
  const sent = [];
  const notify = ({ params }) => Promise.resolve(sent.push(params));
  const request = { mcpReq: { _meta: { progressToken: 0 }, notify } };
  await withProgress(request, (report) => work(report, sent), heartbeatMs);
  return sent;
}

const sentFor = (reports) => sentBy((report) => reports.forEach(report));

Deno.test("a silent call sends a heartbeat, and its own progress still rises", async () => {
  const sent = await sentBy(async (report, sent) => {
    await until(() => sent.length >= 2);
    report({ done: 1, total: 2 });
  }, 1);
  assert.equal(sent[0].message, "Still running");
  assert.ok(sent[1].progress > sent[0].progress);
  assert.deepEqual(sent.at(-1), { progressToken: 0, progress: 1, total: 2 });
});

Deno.test("progress only rises, and keeps its messages when the count starts again", async () => {
  const sent = await sentFor([{ done: 5, total: 5 }, { done: 5 }, {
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

Deno.test("a flood is thinned, and its last report is sent", async () => {
  const total = 100_000;
  const sent = await sentFor(Array.from({ length: total }, (_, n) => ({ done: n + 1, total })));
  assert.ok(sent.length < 2_000);
  assert.equal(sent.at(-1).progress, total);
});
