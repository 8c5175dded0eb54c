import assert from "node:assert/strict";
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
