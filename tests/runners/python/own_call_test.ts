import assert from "node:assert/strict";
import { python, test } from "./python.ts";

const BODY = `(args):\n    print("work", args["n"])\n    return args["n"] * 2\n`;
const [SYNC, ASYNC] = [`def main${BODY}`, `import asyncio\nasync def main${BODY}`];

const SOURCES = {
  "plainly": `${SYNC}main({"n": 0})\nmain({"n": -1})`,
  "in try": `${SYNC}try:\n    main({"n": 0})\nexcept BaseException:\n    print("failed")`,
  "for an exit status": `${SYNC}sys.exit(main({}))`,
  "through a wrapper": `${SYNC}def run(): return {"go": main}["go"]({})\nrun()`,
  "by another name": `def run${BODY}main = run\nrun({})`,
  "through a decorator": `def keep(f): return lambda a: f(a)\n@keep\n${SYNC}main({})`,
  "through asyncio.run": `${ASYNC}asyncio.run(main({}))`,
  "in an async wrapper": `${ASYNC}async def run(): await main({})\nasyncio.run(run())`,
  "and never awaits it": `${ASYNC}main({}).close()`,
};

for (const keepAlive of [false, true]) {
  test(`a source that calls its own main works once, with keep_alive ${keepAlive}`, async () => {
    for (const [how, source] of Object.entries(SOURCES)) {
      await using tool = await python(source, { keepAlive, callStyle: "object" });
      for (const n of [1, 2]) {
        const { result, logs } = await tool.call({ n });
        assert.deepEqual([result, logs], [n * 2, `work ${n}\n`], how);
      }
    }
  });
}

test("so does one whose main is in a captured file", async () => {
  const files = { "work.py": `${SYNC}main({})` };
  await using tool = await python("from work import main", { path: "tool.py", files });
  const { result, logs } = await tool.call({ n: 1 });
  assert.deepEqual([result, logs], [2, "work 1\n"]);
});

test("an error that the source swallows still fails the call", async () => {
  await using tool = await python(`${SYNC}try: main({"n": 1})\nexcept Exception: pass`);
  assert.equal((await tool.call({})).fault.type, "KeyError");
});

test("recursion, a docstring and an assertion about main do no harm", async () => {
  await using tool = await python(`def main(args):
    """Adds up."""
    return args["n"] and args["n"] + main({"n": args["n"] - 1})
assert main.__doc__ == "Adds up."
assert main({"n": 2}) == 3`);
  assert.equal(await tool.result({ n: 4 }), 10);
});
