import assert from "node:assert/strict";
import { everyLanguage } from "./contract.ts";

/** The call fails, and the next one, with `fine`, works. */
async function failsAlone(tool, run) {
  const { fault } = await tool.call({}, run);
  assert.ok(fault, "The call succeeded.");
  assert.equal(await tool.result({ fine: true }), 1);
  return fault;
}

everyLanguage("an error has its type, its line and the logs", "throws", async (load) => {
  await using tool = await load();
  const { fault, logs } = await tool.call();
  assert.match(fault.type, /^\w+$/);
  assert.match(fault.message + logs, /missing/);
  assert.match(fault.traceback, /(line |:)3\b/);
  assert.match(logs, /before/);
});

everyLanguage("an exit with status 0 is an error", "exits", async (load) => {
  await using tool = await load();
  assert.match((await failsAlone(tool)).message, /exit/i);
});

everyLanguage("death by signal is an error", "killsItself", async (load) => {
  await using tool = await load();
  assert.match((await failsAlone(tool)).message, /KILL/);
});

everyLanguage("a busy loop times out", "spins", async (load) => {
  await using tool = await load();
  assert.equal((await failsAlone(tool, { timeoutMs: 200 })).type, "Timeout");
});

everyLanguage("a busy loop holds up no other call, and can be cancelled", "spins", async (load) => {
  await using tool = await load();
  const cancel = new AbortController();
  const begun = Promise.withResolvers();
  const busy = tool.call({}, { signal: cancel.signal, onProgress: begun.resolve });
  await Promise.race([begun.promise, busy]);
  assert.equal(await tool.result({ fine: true }), 1);
  cancel.abort();
  assert.equal((await busy).fault.type, "Cancelled");
});

everyLanguage("endless recursion fails that call alone", "recurses", async (load) => {
  await using tool = await load({ memoryMb: 128 });
  assert.notEqual((await failsAlone(tool)).type, "Timeout");
});

everyLanguage("memory past the cap fails that call alone", "hoards", async (load) => {
  await using tool = await load({ memoryMb: 64 });
  assert.deepEqual((await failsAlone(tool)).remedies, [{
    action: "raise_limit",
    field: "memory_mb",
  }]);
});

everyLanguage("endless output fails that call alone", "floods", async (load) => {
  await using tool = await load();
  assert.equal((await failsAlone(tool)).type, "TooMuchOutput");
});

everyLanguage("too many processes fail that call alone", "forks", async (load) => {
  await using tool = await load();
  assert.notEqual((await failsAlone(tool)).type, "Timeout");
});
