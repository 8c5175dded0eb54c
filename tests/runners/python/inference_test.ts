import assert from "node:assert/strict";
import { inspected, schemaOf, test } from "./python.ts";

const infer = (source) => inspected(`from typing import *\n${source}`, { schema: null });
const [string, integer, number, boolean, none] = ["string", "integer", "number", "boolean", "null"]
  .map((type) => ({ type }));

test("hints and defaults become a schema", async () => {
  const rows = [
    ["a: str", string],
    ["b: 'list[float]'", { type: "array", items: number }],
    ["c: t.Dict[str, bool]", { type: "object", additionalProperties: boolean }],
    ["d: Optional[int]", { anyOf: [integer, none] }],
    ["e: int | str | None", { anyOf: [integer, string, none] }],
    ["f: Literal['x', 'y']", { ...string, enum: ["x", "y"] }],
    ["g: Annotated[int, 'Count']", { ...integer, description: "Count" }],
    ["h: tuple[int, int]", { type: "array", items: integer, minItems: 2, maxItems: 2 }],
    ["i: Any", {}],
    ["j: Names", { type: "array", items: string }],
    ["k: Annotated[float, Field(ge=0)]", { ...number, minimum: 0 }],
    ["l=-1.5", { ...number, default: -1.5 }],
    ["m: str = None", { anyOf: [string, none], default: null }],
    ["n=LIMIT", { ...integer, default: 9007199254740993n }],
    ["o: int = compute()", integer],
  ];
  const found = await infer(`import typing as t
from pydantic import Field
Names = Sequence[str]
LIMIT = 9007199254740993
def main(${rows.map(([parameter]) => parameter).join()}): pass`);
  assert.deepEqual(found, {
    callStyle: "keywords",
    schema: schemaOf(Object.fromEntries(rows.map(([text, schema]) => [text[0], schema])), {
      required: [..."abcdefghijk"],
      additionalProperties: false,
    }),
  });
});

test("one TypedDict parameter is the whole object, and may be recursive", async () => {
  const found = await infer(`Base = TypedDict("Base", {"full name": str})
class Tree(TypedDict, total=False):
    value: Required[int]
    children: list["Tree"]
class Args(Base):
    tree: Tree
    deep: NotRequired[bool]
def main(args: Args): pass`);
  const tree = { $ref: "#/$defs/Tree" };
  const Tree = schemaOf({ value: integer, children: { type: "array", items: tree } }, {
    required: ["value"],
  });
  assert.deepEqual(found, {
    callStyle: "object",
    schema: schemaOf({ "full name": string, tree, deep: boolean }, {
      required: ["full name", "tree"],
      $defs: { Tree },
    }),
  });
});

test("docstrings in three styles give types and descriptions", async () => {
  const docstrings = [
    `Search.

    Args:
        text (str): What to find,
            exactly: no pattern.
        tags (list of str, optional): Where.

    Returns:
        text: Not a parameter.`,
    `Search.

    Parameters
    ----------
    text : str
        What to find,
        exactly: no pattern.
    tags : list[str], optional
        Where.

    Returns
    -------
    text : int`,
    `Search.

    :param str text: What to find,
        exactly: no pattern.
    :param tags: Where.
    :type tags: List[str]
    :returns: Lines.`,
  ];
  for (const docstring of docstrings) {
    const { schema } = await infer(`def main(text, tags=()):\n    """${docstring}\n    """`);
    assert.deepEqual(schema.properties, {
      text: { ...string, description: "What to find, exactly: no pattern." },
      tags: { type: "array", items: string, default: [], description: "Where." },
    });
  }
});

test("a tool that reads no argument takes none", async () => {
  for (const source of ["def main(): return 1", "def main(args): return 1"]) {
    assert.deepEqual((await infer(source)).schema.properties, {});
  }
});

test("what cannot be inferred asks for a schema", async () => {
  const rows = [
    ["def main(args): return args['n']", /which keys `args`/],
    ["def main(data: dict): return data['n']", /which keys `data`/],
    ["def main(**rest): pass", /which keys `\*\*rest`/],
    ["def main(*values: int): pass", /names no argument/],
    ["def main(a: int, b: bytes): pass", /`b`, bytes is not/],
    ["def main(a: dict[int, str]): pass", /keys that are not strings/],
    ["from mine import date\ndef main(a: date): pass", /date is not/],
    ["from mine import List\ndef main(a: List[int]): pass", /List\[int\] is not/],
    ["class P:\n  x: int\ndef main(a: P): pass", /P is not a type that JSON/],
    ["@retry\ndef main(a: int): pass", /@retry/],
  ];
  for (const [source, cause] of rows) {
    const message = await infer(source);
    assert.match(message, cause);
    assert.match(message, /input_schema/);
  }
});
