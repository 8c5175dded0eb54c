import assert from "node:assert/strict";
import { load } from "../../support/runner.ts";
import { resultOf, test } from "./running.ts";

test("threads call other tools at once", async () => {
  const all = Promise.withResolvers();
  let asked = 0;
  const callTool = async (_name, { n }) => {
    if (++asked === 3) all.resolve();
    await all.promise;
    return { json: String(n) };
  };
  const source = `def main() (1..3).map { |n| Thread.new { call("t", n: n) } }.map(&:value) end`;
  assert.deepEqual(await resultOf(source, {}, {}, { callTool }), [1, 2, 3]);
});

/** With `read`, it gives up on a call, and takes that many bytes of the answer. */
const GIVES_UP = `def main(n:, read: nil)
  $calls = $calls.to_i + 1
  return [call("t", n: n), $calls] unless read
  asking = Thread.new { call("t", n: n) }
  Thread.pass until asking.stop?
  asking.kill.join
  progress(1)
  channel = IO.for_fd(3, autoclose: false)
  channel.sysread(read) if IO.select([channel], nil, nil, 1)
  nil
end`;

function giveUp(tool, read) {
  const { promise, resolve } = Promise.withResolvers();
  const callTool = () => promise.then(() => ({ json: `"${"漢".repeat(100)}"` }));
  return tool.result({ n: 0, read }, { callTool, onProgress: resolve });
}

const echo = { callTool: (_name, { n }) => Promise.resolve({ json: String(n) }) };

test("an answer that a call gave up on is not taken by a later call", async () => {
  await using tool = await load("ruby", GIVES_UP);
  await giveUp(tool, 0);
  for (let n = 1; n <= 8; n++) assert.deepEqual(await tool.result({ n }, echo), [n, 1]);
});

test("the rest of an answer that was cut within a character is passed over", async () => {
  await using tool = await load("ruby", GIVES_UP, { keepAlive: true });
  for (const read of [100, 101, 102]) await giveUp(tool, read);
  assert.deepEqual(await tool.result({ n: 7 }, echo), [7, 4]);
});
