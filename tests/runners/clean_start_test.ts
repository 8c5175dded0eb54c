import assert from "node:assert/strict";
import { isRunning } from "../support/processes.ts";
import { until } from "../support/until.ts";
import { everyLanguage } from "./contract.ts";

/** More than a pool has workers, so that one of them is used again. */
const CALLS = 8;

everyLanguage("a call sees no variable or scratch file of the last", "remembers", async (load) => {
  await using tool = await load();
  for (let i = 0; i < CALLS; i++) {
    assert.deepEqual(await tool.result(), { count: 1, global: false, file: false });
  }
});

everyLanguage("keep_alive keeps variables and scratch files", "remembers", async (load) => {
  await using tool = await load({ keepAlive: true });
  assert.deepEqual(await tool.result(), { count: 1, global: false, file: false });
  assert.deepEqual(await tool.result(), { count: 2, global: true, file: true });
  const counts = (await Promise.all([tool.result(), tool.result()])).map(({ count }) => count);
  assert.deepEqual(counts, [3, 4]);
});

everyLanguage("a tool that is kept alive starts again after a crash", "exits", async (load) => {
  await using tool = await load({ keepAlive: true });
  assert.ok((await tool.call()).fault);
  assert.equal(await tool.result({ fine: true }), 1);
});

everyLanguage("a patched built-in does not survive", "patches", async (load) => {
  await using tool = await load();
  for (let i = 0; i < CALLS; i++) assert.deepEqual(await tool.result(), { patched: false });
});

everyLanguage("a pending timer neither delays the call nor fires", "leavesTimer", async (load) => {
  await using tool = await load();
  for (let i = 0; i < CALLS; i++) {
    const { result, logs } = await tool.call({ leave: i % 2 === 0 });
    assert.deepEqual([result, logs], [1, ""]);
  }
});

everyLanguage("a background child delays nothing, and is ended", "leavesChild", async (load) => {
  await using tool = await load();
  const pid = await tool.result();
  assert.ok(pid > 1);
  await until(() => !isRunning(pid));
});

everyLanguage("random numbers differ from call to call", "draws", async (load) => {
  await using tool = await load();
  const drawn = new Set();
  for (let i = 0; i < CALLS; i++) drawn.add(await tool.result());
  assert.equal(drawn.size, CALLS);
});
