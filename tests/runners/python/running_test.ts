import assert from "node:assert/strict";
import { scratch } from "../../support/scratch.ts";
import { once, python, test } from "./python.ts";

test("dataclasses, pickle, hints and inspect see the tool as a module", async () => {
  const { result } = await once(`from __future__ import annotations
import dataclasses, inspect, pickle, typing
@dataclasses.dataclass
class Point:
    x: int
def main(args):
    hint = typing.get_type_hints(Point)["x"].__name__
    return [pickle.loads(pickle.dumps(Point(1))), hint, inspect.getsource(main)[:8]]`);
  assert.deepEqual(result, [{ x: 1 }, "int", "def main"]);
});

test("values with one obvious JSON form are converted", async () => {
  const { result } = await once(`import datetime, enum, pathlib
Colour = enum.Enum("Colour", {"RED": "red"})
def main(args):
    day = datetime.date(2020, 1, 2)
    return [(day,), Colour.RED, pathlib.PurePosixPath("a/b"), {1: 2, None: 3, day: 4}]`);
  assert.deepEqual(result, [["2020-01-02"], "red", "a/b", { 1: 2, null: 3, "2020-01-02": 4 }]);
});

test("so are those of pandas and pydantic, and a gap in a table says how to fill it", async () => {
  using space = scratch({
    "pandas.py": `class Index:
    def tolist(self): return ["a"]
class Period:
    def __str__(self): return "2026-01"
class NaTType: pass`,
    "pydantic/__init__.py": "",
    "pydantic/main.py": `class BaseModel:\n    def model_dump(self): return {"n": 1}`,
  });
  const source = `import pandas, pydantic.main
def main(args):
    if args: return [pandas.NaTType()]
    return [{pandas.Period(): pandas.Index()}, pydantic.main.BaseModel()]`;
  await using tool = await python(source, { packages: space.project });
  assert.deepEqual(await tool.result(), [{ "2026-01": ["a"] }, { n: 1 }]);
  assert.match((await tool.call({ gap: 1 })).fault.message, /^result\[0\] is NaT.*notna/);
});

test("other values are errors that say where", async () => {
  await using tool = await python(`def main(args): return {"a b": [eval(args["value"])]}`);
  const rows = [
    ["range(1)", /^result\["a b"\]\[0\] is of type range.*list/],
    ["b''", /\[0\] is of type bytes/],
    ["{1: 0, '1': 0}", /\[0\] has two keys that both become "1"/],
    ["{None: 0, 'null': 0}", /both become "null"/],
    ["{(1, 2): 0}", /\[0\] has the tuple key \(1, 2\)/],
    ["__import__('functools').reduce(lambda a, _: [a], range(300000), 0)", /levels deep/],
  ];
  for (const [value, cause] of rows) {
    assert.match((await tool.call({ value })).fault.message, cause);
  }
});

test("a traceback shows the tool's frames, where a library raised, and the cause", async () => {
  const { fault } = await once(`def parse(text):
    return json.loads(text)
def main(args):
    try: parse("{")
    except ValueError as error: raise RuntimeError("bad \\ud800") from error`);
  assert.deepEqual([fault.type, fault.message], ["RuntimeError", "bad ?"]);
  const places = [...fault.traceback.matchAll(/line (\d+), in (\w+)|Caused by \w+/g)];
  assert.deepEqual(places.map(([all, , name]) => name ?? all), [
    "main",
    "Caused by JSONDecodeError",
    "main",
    "parse",
    "raw_decode",
  ]);
  assert.match(fault.traceback, /line 2, in parse\n {4}return json.loads\(text\)/);
});

test("an error says what to do about memory, or what a failed program said", async () => {
  await using tool = await python(`import subprocess\ndef main(args): eval(args["code"])`);
  const message = async (code) => (await tool.call({ code })).fault.message;
  const { fault } = await tool.call({ code: "bytes(2 ** 60)" });
  assert.match(fault.message, /512 MB/);
  assert.deepEqual(fault.remedies, [{ action: "raise_limit", field: "memory_mb" }]);
  const run = "subprocess.run('printf %s%s wh y >&2; false', shell=True, check=True, stderr=-1)";
  assert.match(await message(run), /status 1\.\nwhy$/);
});

test("every way to exit is an error, with what was printed", async () => {
  await using tool = await python(`import os
def main(args):
    print("last words", end="")
    eval(args["how"])`);
  for (const how of ["exit()", "sys.exit('no')", "os._exit(0)"]) {
    const { fault, logs } = await tool.call({ how });
    assert.match(fault.message, /exited/);
    assert.equal(logs, "last words");
  }
});

test("a tool may close its output, or fork", async () => {
  await using tool = await python(`import os
def main(args):
    pid = os.fork()
    if pid == 0: return "copy"
    os.waitpid(pid, 0)
    sys.stdout.close()
    os.closerange(0, 3)
    return "original"`);
  assert.deepEqual([await tool.result(), await tool.result()], ["original", "original"]);
});

test("files left open are written out, and exit handlers run", async () => {
  using space = scratch();
  const source = `import atexit, gzip
plain = open("plain", "w")
packed = gzip.open("packed", "wt")
atexit.register(plain.write, " end")
def main(args):
    plain.write("text")
    packed.write("text")`;
  await once(source, { cwd: space.project, access: { write: [space.project] } });
  assert.equal(Deno.readTextFileSync(`${space.project}/plain`), "text end");
  const packed = new Blob([Deno.readFileSync(`${space.project}/packed`)]).stream();
  assert.equal(
    await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).text(),
    "text",
  );
});

test("keep_alive keeps the event loop and its tasks", async () => {
  const source = `import asyncio
queue = asyncio.Queue()
tasks = []
async def main(args):
    if tasks:
        queue.put_nowait(7)
        return await tasks[0]
    tasks.append(asyncio.create_task(queue.get()))
    await asyncio.sleep(0)`;
  await using tool = await python(source, { keepAlive: true });
  assert.deepEqual([await tool.result(), await tool.result()], [null, 7]);
});

test("threads call tools at once, and each gets its own answer", async () => {
  await using tool = await python(`from concurrent.futures import ThreadPoolExecutor
from toolkiln import call, ToolError
def ask(n):
    try: return call("other", {"n": n})
    except ToolError as error: return error.type
def main(args): return list(ThreadPoolExecutor(4).map(ask, range(4)))`);
  const waiting = [];
  const callTool = (_name, { n }) =>
    new Promise((resolve) => {
      waiting.unshift(() =>
        resolve(n ? { json: `${n}` } : { fault: { type: "Zero", message: "" } })
      );
      if (waiting.length === 4) waiting.forEach((answer) => answer());
    });
  assert.deepEqual(await tool.result({}, { callTool }), ["Zero", 1, 2, 3]);
});

test("image takes bytes or a path, and names what it cannot show", async () => {
  using space = scratch({ "a.gif": "GIF89a", "a.txt": "text" });
  const source = `from toolkiln import image
def main(args): return image(args.get("path", b"GIF89a"))`;
  await using tool = await python(source, {
    cwd: space.project,
    access: { read: [space.project] },
  });
  const gif = { $content: [{ type: "image", data: btoa("GIF89a"), mimeType: "image/gif" }] };
  assert.deepEqual([await tool.result(), await tool.result({ path: "a.gif" })], [gif, gif]);
  assert.match((await tool.call({ path: "a.txt" })).fault.message, /not PNG/);
});

test("a library's own words for a missing package still say what to add", async () => {
  const { fault } = await once(`def main(args):
    try: import no_such_extra
    except ImportError as error: raise ImportError("Install the extra.") from error`);
  assert.match(fault.message, /^Install the extra\. .*"dependencies"/);
  assert.deepEqual(fault.remedies, [{ action: "add_dependency", dependencies: ["no_such_extra"] }]);
});
