import assert from "node:assert/strict";
import { scratch } from "../../support/scratch.ts";
import { python, test } from "./python.ts";

// The collector is off in the warm process, and on in a call.
const WHERE = "import gc, os\nEARLY = not gc.isenabled()\n";

/** Tells, for each of three calls, which of the libraries the warm process had imported. */
async function preloaded(source, libraries) {
  using space = scratch(libraries);
  const names = Object.keys(libraries).map((file) => file.replace(".py", ""));
  const report = `
def main(args):
    return [name for name in args["names"] if __import__(name).EARLY]`;
  await using tool = await python(source + report, { packages: space.project });
  const results = [];
  for (let call = 0; call < 3; call++) results.push((await tool.result({ names })).join());
  return results;
}

test("only the imports that open the file are preloaded", async () => {
  const libraries = { "a.py": WHERE, "b.py": WHERE, "c.py": WHERE, "d.py": WHERE };
  const source = `"""A docstring."""\nimport json, a\nfrom b import EARLY\nN = 1\nimport c`;
  assert.deepEqual(await preloaded(source, libraries), ["a,b", "a,b", "a,b"]);
});

test("preloading stops at the first import that has an effect", async () => {
  const libraries = { "a.py": WHERE, "b.py": `${WHERE}print("loaded")`, "c.py": WHERE };
  assert.deepEqual(await preloaded("import a, b, c", libraries), ["a", "a", "a"]);
});

test("a library that makes a cache in the scratch folder is still preloaded", async () => {
  const library = `${WHERE}FOLDER = os.path.expanduser("~/.cache/a")\nos.makedirs(FOLDER)`;
  const source = "import a\nassert a.os.path.isdir(a.FOLDER)";
  assert.deepEqual(await preloaded(source, { "a.py": library }), ["a", "a", "a"]);
});

test("what a library draws as it is imported differs from call to call", async () => {
  const draws = ["random.Random().random", "random.random().__float__", "uuid.uuid4().__str__"];
  for (const draw of draws) {
    using space = scratch({ "a.py": `import random, uuid\ndraw = ${draw}` });
    const source = "import a\ndef main(args): return a.draw()";
    await using tool = await python(source, { packages: space.project });
    const drawn = new Set();
    for (let call = 0; call < 6; call++) drawn.add(await tool.result());
    assert.equal(drawn.size, 6, draw);
  }
});

test("a library that notes the time or its process is imported by each call", async () => {
  const clocks = ["time.time()", "datetime.date.today()", "time.ctime()", "utils.formatdate()"];
  for (const read of [...clocks, "datetime.datetime.now()", "os.getpid()"]) {
    const library = `${WHERE}import datetime, time\nfrom email import utils\nNOTED = ${read}`;
    assert.deepEqual(await preloaded("import a", { "a.py": library }), ["", "", ""], read);
  }
  const library = `${WHERE}import _strptime, datetime, logging\ndatetime.date.min.strftime("%Y")`;
  assert.deepEqual(await preloaded("import a", { "a.py": library }), ["a", "a", "a"]);
});

test("a settings file that appears after its library was preloaded is seen", async () => {
  for (const lookup of ["os.path.exists(NAME)", "os.path.lexists(NAME)", "os.access(NAME, 4)"]) {
    const library = `${WHERE}NAME = "a.ini"\nTEXT = open(NAME).read() if ${lookup} else None`;
    using space = scratch({ "site/a.py": library });
    await using tool = await python("import a\ndef main(args): return [a.EARLY, a.TEXT, args]", {
      packages: `${space.project}/site`,
      cwd: space.project,
      access: { read: [space.project] },
    });
    assert.deepEqual(await tool.result(), [true, null, {}]);
    for (const text of ["é", "b"]) {
      space.write("a.ini", text);
      assert.deepEqual(await tool.result({ text }), [false, text, { text }], lookup);
    }
  }
});

test("a thread that a library starts in C is there in every call", async () => {
  const library = `${WHERE}import ctypes
libc = ctypes.CDLL(None)
libc.pthread_create(ctypes.byref(ctypes.c_void_p()), None, libc.pause, None)`;
  assert.deepEqual(await preloaded("import a", { "a.py": library }), ["", "", ""]);
}, Deno.build.os !== "linux");
