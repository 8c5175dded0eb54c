import assert from "node:assert/strict";
import { scratch } from "../../support/scratch.ts";
import { once, python, test } from "./python.ts";

// Each test here fails if a private interface that shim/internals.py uses has changed.

test("inspect and traceback show a source that is in no file", async () => {
  const { result } = await once(`def main(args):
    import inspect, traceback
    return [inspect.getsource(main)[:8], traceback.extract_stack()[-1].line[:6]]`);
  assert.deepEqual(result, ["def main", "return"]);
});

test("a log record's relative time counts from the call", async () => {
  await using tool = await python(`import logging, time
def main(args): return time.time() * 1000 - logging.makeLogRecord({}).relativeCreated`);
  await tool.result();
  const calledAt = Date.now();
  assert.ok(await tool.result() >= calledAt - 1);
});

test("processes are forked by default, and the tool may still choose that itself", async () => {
  await using tool = await python(`import multiprocessing as mp
def main(args):
    if args: mp.set_start_method("fork")
    return mp.get_start_method()`);
  assert.deepEqual([await tool.result(), await tool.result({ set: 1 })], ["fork", "fork"]);
});

const SOURCE = `import multiprocessing as mp
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.pool import ThreadPool

def square(n): return n * n

def count(total):
    for _ in range(500):
        with total.get_lock():
            total.value += 1

def main(args):
    total = mp.Value("i", 0)
    counters = [mp.Process(target=count, args=(total,)) for _ in range(2)]
    for counter in counters: counter.start()
    for counter in counters: counter.join()
    with mp.Pool(2) as pool: squares = pool.map(square, [1, 2])
    with ProcessPoolExecutor(2) as pool: squares += pool.map(square, [3])
    with ThreadPool(2) as pool: squares += pool.map(square, [4])
    return [total.value, squares]`;

for (const keepAlive of [false, true]) {
  test(`multiprocessing's pools, locks and values work, with keep_alive ${keepAlive}`, async () => {
    await using tool = await python(SOURCE, { keepAlive });
    for (let call = 0; call < 2; call++) {
      assert.deepEqual(await tool.result(), [1000, [1, 4, 9, 16]]);
    }
  });
}

test("a lock's memory lasts as long as the lock", async () => {
  const { result } = await once(`import multiprocessing as mp
def main(args):
    acquire = mp.Lock().acquire
    for _ in range(1000): mp.Lock()
    return [acquire(False), acquire(False), len(sys.modules["_toolkiln.shim.internals"].held)]`);
  assert.deepEqual(result, [true, false, 2]);
}, Deno.build.os !== "linux");

test("another start method is refused by name", async () => {
  const { fault } = await once(`import multiprocessing as mp
def main(args): mp.get_context("spawn").Pool(1)`);
  assert.match(fault.message, /only with the start method "fork"/);
}, Deno.build.os !== "linux");

test("threadpoolctl, which scikit-learn uses, is kept from reading /proc", async () => {
  using space = scratch({
    "threadpoolctl.py": `import os
_HAS_PROCFS = os.path.exists("/proc/self")
def find(): return open("/proc/self/maps").read() if _HAS_PROCFS else "from the loader"`,
  });
  const source = "import threadpoolctl\ndef main(args): return threadpoolctl.find()";
  assert.equal((await once(source, { packages: space.project })).result, "from the loader");
}, Deno.build.os !== "linux");
