import assert from "node:assert/strict";
import { python as runner } from "../../../runners/python/runner.ts";
import { scratch } from "../../support/scratch.ts";
import { once, python, test } from "./python.ts";

const path = "my.tools/text/tool.py";
const files = {
  "my.tools/text/statistics.py": "NAME = 'beside'",
  "my.tools/text/pack/__init__.py": "from .inner import NAME",
  "my.tools/text/pack/inner.py": "\ufeffNAME = 'package'\ndef fail(): 1 / 0",
  "my.tools/text/__init__.py": "NAME = 'init'",
  "my.tools/common.py": "NAME = 'relative'",
  "lib/deep/root.py": "NAME = 'root'",
};
const source = `import statistics, pack
from . import NAME
from .. import common
def main(args):
    from lib.deep import root
    if args: pack.inner.fail()
    return [statistics.NAME, pack.NAME, NAME, common.NAME, root.NAME]`;

test("local modules, packages and relative imports come from the captured files", async () => {
  await using tool = await python(source, { path, files });
  for (let i = 0; i < 4; i++) {
    assert.deepEqual(await tool.result(), ["beside", "package", "init", "relative", "root"]);
  }
  const { fault } = await tool.call({ fail: true });
  assert.match(fault.traceback, /"my.tools\/text\/pack\/inner.py", line 2, in fail\n.*1 \/ 0/);
});

test("localImports names every one of those files", async () => {
  const interpreter = await runner.locate({});
  const sources = { [path]: source };
  for (const queue = [path]; queue.length > 0;) {
    const next = queue.pop();
    const file = { path: next, source: sources[next], entryPath: path };
    for (const found of await runner.localImports(file, interpreter)) {
      if (!(found in files) || found in sources) continue;
      sources[found] = files[found];
      queue.push(found);
    }
  }
  assert.deepEqual(sources, { [path]: source, ...files });
  const outward = { path: "a.py", source: "from ... import b", entryPath: "a.py" };
  assert.deepEqual(await runner.localImports(outward, interpreter), []);
});

test("a tool that is named as a module which it imports gets that module", async () => {
  const source = "import csv, b\ndef main(args): return csv.QUOTE_ALL";
  assert.equal((await once(source, { path: "csv.py", files: { "b.py": "" } })).result, 1);
});

test("a module of the project hides no standard one", async () => {
  using space = scratch({ "nearby.py": "", "json.py": "raise SystemExit" });
  const options = { cwd: space.project, access: { read: [space.project] } };
  const source = "import json, nearby\ndef main(args): return json.dumps(nearby.__name__)";
  assert.equal((await once(source, options)).result, '"nearby"');
});

test("declared packages take the place of the interpreter's own", async () => {
  using space = scratch({ "more/extra.py": "N = 1", "more.pth": "more" });
  const source = `import extra
def main(args): return [extra.N, [p for p in sys.path if p.endswith("-packages")]]`;
  assert.deepEqual((await once(source, { packages: space.project })).result, [1, []]);
});

test("a Python that the tool starts has its declared packages", async () => {
  using space = scratch({ "extra.py": "N = 1" });
  const source = `import subprocess
def main(args):
    code = "import extra; print(extra.N, end='')"
    ways = [([sys.executable, "-I"], {}), (["python3"], None)]
    return [subprocess.check_output([*way, "-c", code], env=env, text=True) for way, env in ways]`;
  assert.deepEqual((await once(source, { packages: space.project })).result, ["1", "1"]);
});
