import assert from "node:assert/strict";
import { open } from "../../support/kiln.ts";
import { scratch } from "../../support/scratch.ts";

async function add(kiln, source, language = "python") {
  const name = `tool${kiln.tools().length}`;
  const { input_schema } = await kiln.add({ name, description: "A script", language, source }, {});
  return { schema: input_schema, call: (args) => kiln.result(name, args) };
}

const ARGPARSE = `"""Counts things."""
import argparse, json
UNITS = {"cm": 1, "m": 100}

def add_common(parser):
    parser.add_argument("-v", "--verbose", action="count", default=0)

def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_common(parser)
    parser.add_argument("first", help="The first")
    parser.add_argument("rest", nargs="*")
    parser.add_argument("--max-size", type=int, default=3, help="At most %(default)s")
    parser.add_argument("-o")
    parser.add_argument("--unit", choices=sorted(UNITS))
    parser.add_argument("--tag", action="append")
    parser.add_argument("--pair", nargs=2)
    parser.add_mutually_exclusive_group().add_argument("--color", action=argparse.BooleanOptionalAction)
    print(json.dumps(vars(parser.parse_args())))

if __name__ == "__main__":
    main()`;

Deno.test("argparse gives the schema, and a value stays a value", async () => {
  using space = scratch();
  await using kiln = open(space);
  const { schema, call } = await add(kiln, ARGPARSE);
  assert.deepEqual(schema.required, ["first"]);
  assert.equal(schema.description, "Counts things.");
  assert.deepEqual(schema.properties.max_size, {
    type: "integer",
    default: 3,
    description: "At most 3",
  });
  assert.deepEqual(schema.properties.unit.enum, ["cm", "m"]);
  const args = {
    verbose: 2,
    first: "--help",
    rest: ["-v", "a b"],
    max_size: -1,
    o: "-v",
    unit: "m",
    tag: ["--x", "=y"],
    pair: ["a", "-2"],
    color: false,
  };
  assert.deepEqual(await call(args), args);
  assert.equal((await call({ first: "", max_size: null })).max_size, 3);
  await assert.rejects(call({ first: "a", pair: ["--color", "b"] }), /"--color" in "pair"/);
});

Deno.test("subcommands share one flat schema", async () => {
  using space = scratch();
  await using kiln = open(space);
  const { schema, call } = await add(
    kiln,
    `import argparse, json
common = argparse.ArgumentParser(add_help=False)
common.add_argument("--dry", action="store_true")
top = argparse.ArgumentParser()
top.add_argument("--db")
commands = top.add_subparsers(dest="command", required=True)
p = commands.add_parser("add", help="Adds one", parents=[common])
p.add_argument("title")
p = commands.add_parser("drop")
p.add_argument("id", type=int)
print(json.dumps(vars(top.parse_args())))`,
  );
  assert.deepEqual(schema.properties.command.enum, ["add", "drop"]);
  for (const args of [{ command: "add", title: "-t", dry: true }, { command: "drop", id: 4 }]) {
    assert.deepEqual(await call({ ...args, db: "x" }), { ...args, db: "x" });
  }
  await assert.rejects(call({ command: "drop", title: "x" }), /argument of the command "add"/);
});

Deno.test("parseArgs gives the schema", async () => {
  using space = scratch();
  await using kiln = open(space);
  const { schema, call } = await add(
    kiln,
    `import { parseArgs } from "node:util";
const options = { "out-dir": { type: "string", default: "." }, loud: { type: "boolean" } } as const;
async function main() {
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  console.log(JSON.stringify([values, positionals]));
}
main();`,
    "typescript",
  );
  assert.deepEqual(Object.keys(schema.properties), ["out_dir", "loud", "args"]);
  assert.deepEqual(await call({ out_dir: "--loud", args: ["-x"] }), [{ "out-dir": "--loud" }, [
    "-x",
  ]]);
});

Deno.test("any other program takes words, and a function tool stays one", async () => {
  using space = scratch();
  await using kiln = open(space);
  const programs = [
    ["python", "import sys\nprint(sys.argv[1])"],
    ["python", "import sys\ndef main(argv=None):\n print(argv[0])\nsys.exit(main(sys.argv[1:]))"],
    [
      "python",
      "import argparse\np = argparse.ArgumentParser()\n" +
      "for name in 'a'.split(): p.add_argument(name)\nprint(p.parse_args().a)",
    ],
    ["ruby", "def main\n puts ARGV[0]\nend\nmain if __FILE__ == $0"],
    ["bash", 'main() { echo "$1"; }\nmain "$@"'],
    ["javascript", "console.log(process.argv[2])"],
  ];
  for (const [language, source] of programs) {
    assert.equal(await (await add(kiln, source, language)).call({ args: ["x"] }), "x", source);
  }
  const functions = [
    [
      "python",
      "import sys\ndef main(n: int): return n\nif __name__ == '__main__': print(main(int(sys.argv[1])))",
    ],
    ["ruby", "def main(n: 0)\n n\nend\nputs main(n: ARGV[0]) if __FILE__ == $0"],
    ["javascript", "function main({ n = 0 }) { return n }\nif (require.main) main(process.argv)"],
  ];
  const withoutArguments = [
    [
      "python",
      "import sys\ndef main(): return 2\ndef cli(): print(sys.argv, main())\nif __name__ == '__main__': cli()",
    ],
    ["javascript", "export const main = () => 2;\nif (process.argv[1] === 'x') main();"],
  ];
  for (const [language, source] of withoutArguments) {
    assert.equal(await (await add(kiln, source, language)).call({}), 2, source);
  }
  for (const [language, source] of functions) {
    assert.equal(await (await add(kiln, source, language)).call({ n: 2 }), 2, source);
  }
});

Deno.test("Python arguments arrive as their annotated types, and can be returned", async () => {
  using space = scratch();
  await using kiln = open(space);
  for (const opening of ["", "from __future__ import annotations\n"]) {
    const { call } = await add(
      kiln,
      `${opening}import dataclasses, datetime, enum
from decimal import Decimal
from pathlib import Path
class Size(enum.Enum):
    SMALL = "s"
    LARGE = "l"
@dataclasses.dataclass
class Line:
    price: Decimal
    size: Size = Size.SMALL
    tags: set[str] = dataclasses.field(default_factory=set)
def main(lines: list[Line], day: datetime.date | None, file: Path, other):
    return [lines, lines[0].price * 3, lines[0].size.name, day + datetime.timedelta(1), file.stem, other]`,
    );
    const line = { price: "0.10", size: "l", tags: ["a", "b"] };
    const args = { lines: [line], day: "2027-01-31", file: "a/b.txt", other: [1] };
    assert.deepEqual(await call(args), [[line], "0.30", "LARGE", "2027-02-01", "b", [1]]);
    await assert.rejects(call({ ...args, lines: [{ price: "x" }] }), /lines\[0\].price is not/);
  }
});

Deno.test("TypeScript and JavaScript take positional parameters", async () => {
  using space = scratch();
  await using kiln = open(space);
  const body = "{ return Array(times).fill(word).join(glue) }";
  const sources = {
    typescript: `export function main(word: string, times: number, glue = "-") ${body}`,
    javascript: `function main(word, times, glue = "-") ${body}`,
  };
  for (const [language, source] of Object.entries(sources)) {
    const { schema, call } = await add(kiln, source, language);
    assert.deepEqual(schema.required, ["word", "times"]);
    assert.equal(await call({ times: 2, word: "a", glue: null }), "a-a");
  }
});
