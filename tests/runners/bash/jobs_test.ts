import assert from "node:assert/strict";
import { delay } from "../../../lib/concurrency/delay.ts";
import { load } from "../../support/runner.ts";
import { test } from "./running.ts";

test("calls from parallel subshells each get their own answer", async () => {
  const source = `for n in 1 2 3 4; do call echo "{
  \\"n\\": $n
}" >"$TMPDIR/$n" & done; wait; cat "$TMPDIR"/[1-4]`;
  const callTool = (_name, { n }) => Promise.resolve({ json: String(n) });
  await using tool = await load("bash", source);
  assert.equal(await tool.result({}, { callTool }), "1\n2\n3\n4");
});

test("an answer that a job leaves unread disturbs no later call", async () => {
  const source = `call other >/dev/null & sleep 0.05; kill -STOP $!; sleep 0.15; echo "$ARG_n"`;
  const callTool = () => delay(100).then(() => ({ json: "0" }));
  for (const keepAlive of [false, true]) {
    await using tool = await load("bash", source, { keepAlive });
    for (const n of [1, 2, 3]) assert.equal(await tool.result({ n }, { callTool }), n);
  }
});

test("a kept-alive tool's job cannot call another tool once its own call has ended", async () => {
  const source = `main() {
  cd "$TMPDIR"
  if [[ $ARG_start ]]; then
    { until [[ -e go ]]; do sleep 0.01; done; call other 2>said || :; } &
  else
    : >go; wait; cat said; call other
  fi
}`;
  const run = { callTool: () => Promise.resolve({ json: "7" }), timeoutMs: 10_000 };
  await using tool = await load("bash", source, { keepAlive: true });
  await tool.result({ start: true }, run);
  assert.equal(await tool.result({}, run), "call: the call that started this job has ended.\n7");
});

test("what a job prints after its call has ended reaches no later call", async () => {
  const source = `(while :; do echo "<$ARG_n>"; echo "<$ARG_n>" >&2; done) & sleep 0.002`;
  await using tool = await load("bash", source);
  await Promise.all(Array.from({ length: 60 }, async (_, n) => {
    const { result, logs } = await tool.call({ n });
    assert.doesNotMatch(result + logs, new RegExp(`<(?!${n}>)\\d+>`));
  }));
});
