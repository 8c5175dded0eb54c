import assert from "node:assert/strict";
import { scratch } from "../../support/scratch.ts";
import { inspected, once, python, schemaOf, test } from "./python.ts";

const schema = schemaOf({ n: {}, arguments: {} });

test("the signature decides the call style", async () => {
  const rows = [
    ["def main(args): pass", {}, "object"],
    ["def main(arguments): pass", {}, "object"],
    ["def main(n): pass", {}, "keywords"],
    ["def main(): pass", {}, "keywords"],
    ["def main(args, **rest): pass", {}, "keywords"],
    ["def main(*, args): pass", {}, "keywords"],
    ["def main(args): pass", { diy: true }, "keywords"],
    ["def main(n): pass", { callStyle: "object" }, "object"],
    ["main = lambda n: n", {}, "keywords"],
    ["def run(args): pass\nmain = run", {}, "object"],
    ["def main(n): pass\nif True:\n  async def main(args): pass", {}, "object"],
    ["from b import run as main", { path: "a.py", files: { "b.py": "def run(n): 1" } }, "keywords"],
    ["from textwrap import dedent as main", { diy: true }, "keywords"],
  ];
  for (const [source, options, style] of rows) {
    assert.equal((await inspected(source, { schema, ...options })).callStyle, style, source);
  }
});

test("keywords reach every kind of parameter", async () => {
  const source = "def main(a, b=2, /, c=3, *, d, **e): return [a, b, c, d, e]";
  assert.deepEqual((await once(source, {}, { a: 1, d: 4, f: 5 })).result, [1, 2, 3, 4, { f: 5 }]);
});

test("a script reads its arguments from argv and prints its result", async () => {
  const source = `def main(n, code): print("working", file=sys.stderr); return n
if __name__ == "__main__":
    args = json.loads(sys.argv[1])
    print(main(args["n"], 0))
    sys.exit(args.get("code", 0))`;
  await using tool = await python(source, { diy: true });
  assert.equal(tool.inspection.callStyle, "script");
  const { result, logs } = await tool.call({ n: 1915883588174806058n });
  assert.deepEqual([result, logs], [1915883588174806058n, "working\n"]);
  assert.equal(await tool.result({ n: " plain text " }), " plain text ");
  assert.equal(await tool.result({ n: "1.10" }), "1.10");
  assert.match((await tool.call({ n: 1, code: 3 })).fault.message, /exited, with 3[^]*output:\n1$/);
  assert.equal((await inspected(source)).callStyle, "keywords");
});

test("a source that cannot be a tool is refused with the cause", async () => {
  const closed = schemaOf({ n: {} }, { required: ["n"], additionalProperties: false });
  const rows = [
    ["def main(a):\n  return 'é' +* 2", {}, /line 2, column 15.*\n {6}return 'é' \+\* 2\n {18}\^/],
    ["def main(a): pass\nreturn 1", {}, /line 2.*'return' outside function/],
    ["def main(a):\n  x = '\0'", {}, /line 2, column 8.*null/],
    ["def main(a):\n  x = '\ud800'", {}, /line 2, column 8.*surrogate/],
    ["import b\ndef main(a): pass", { path: "a.py", files: { "b.py": "\n)" } }, /b\.py, line 2/],
    ["def run(a): pass", {}, /named main.*defines run.*entry_point/],
    ["class A:\n  def main(self): pass", {}, /no top-level function/],
    ["if __name__ == '__main__':\n  def main(a): pass", {}, /no top-level function/],
    ["main = lambda a: 1\ntry: main(1)\nfinally: pass", {}, /Line 2 calls main.*twice/],
    ["main = make()", {}, /call_style/],
    ["from . import b\ndef main(a): pass", {}, /relative import.*source_path/],
    ["def main(n, m): pass", { schema: closed }, /needs "m"/],
    ["def main(a, b): pass", { schema: closed }, /requires "n"/],
    ["def main(a, b): pass", { callStyle: "object" }, /exactly one argument/],
    [`def main(a): return ${"-".repeat(100_000)}1`, {}, /nest|complex/],
  ];
  for (const [source, options, cause] of rows) {
    assert.match(await inspected(source, options), cause);
  }
});

test("source in another language is told so, if no language was given", async () => {
  const rows = [
    ["function main(args) {\n  return args.n * 2;\n}", "javascript"],
    ["const main = async ({ n }) => n", "javascript"],
    ["export function main({ n }: { n: number }) { return n }", "typescript"],
    ['main() {\n  echo "$1"\n}', "bash"],
    ["#!/usr/bin/env bash\nls -l /tmp | wc -l > $OUT", "bash"],
    ["def main(n:)\n  n * 2\nend", "ruby"],
  ];
  for (const [source, language] of rows) {
    assert.match(await inspected(source, { defaulted: true }), RegExp(`"language": "${language}"`));
  }
  assert.doesNotMatch(await inspected(rows[0][0]), /"language"/);
  assert.doesNotMatch(
    await inspected("def main(a)\n  return 1", { defaulted: true }),
    /"language"/,
  );
});

test("inspecting runs none of the source", async () => {
  using space = scratch();
  const touch = `open(${JSON.stringify(`${space.project}/ran`)}, "w")`;
  const source = `${touch}\ndef main(n: int = ${touch}): pass`;
  assert.equal((await inspected(source, { schema: null })).callStyle, "keywords");
  assert.throws(() => Deno.statSync(`${space.project}/ran`), Deno.errors.NotFound);
});
