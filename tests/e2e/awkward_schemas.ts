import { tool } from "../support/entries.ts";

const object = (properties, more) => ({ type: "object", properties, ...more });
const TEXT = { type: "string" };
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const TREE = object({ children: { type: "array", items: { $ref: "#/$defs/tree" } } });

/** Each row: an input schema, arguments that it takes, and any output schema for their echo. */
const ROWS = {
  one_of: [object({}, { oneOf: [object({ a: TEXT }, { required: ["a"] }), { required: ["b"] }] }), {
    a: "x",
  }],
  all_of: [object({}, { allOf: [object({ a: TEXT }), object({ b: TEXT })] }), { a: "x", b: "y" }],
  booleans: [object({ any: true, never: false }), { any: 1 }],
  odd_name: [object({ "größe in cm": TEXT }, { required: ["größe in cm"] }), {
    "größe in cm": "1",
  }],
  bare_array: [object({ list: { type: "array" } }), { list: [1, "a"] }],
  tuple: [object({ pair: { type: "array", prefixItems: [TEXT, TEXT], items: false } }), {
    pair: ["a", "b"],
  }],
  reference: [object({ a: { $ref: "#/$defs/text" } }, { $defs: { text: TEXT } }), { a: "x" }],
  recursive: [object({ root: { $ref: "#/$defs/tree" } }, { $defs: { tree: TREE } }), {
    root: { children: [{}] },
  }],
  type_list: [object({ a: { type: ["string", "null"] } }), { a: null }],
  enums: [object({ n: { enum: [1, 2] }, s: { enum: ["", "a"] } }), { n: 2, s: "" }],
  huge_bound: [object({ n: { type: "integer", maximum: 2 ** 63 } }), { n: 1 }],
  bad_header: [object({ n: { type: "object", "x-mcp-header": "not a name" } }), { n: {} }],
  draft_7_output: [object({}), { a: "x" }, { $schema: DRAFT_7, ...object({ a: TEXT }) }],
  referring_output: [object({}), { children: [{}] }, {
    $ref: "#/$defs/tree",
    $defs: { tree: TREE },
  }],
  choice_output: [object({}), { a: null }, object({ a: { type: ["string", "null"] }, b: true })],
};

export const AWKWARD = Object.entries(ROWS).map(([name, [input_schema, args, output_schema]]) => (
  { entry: tool(name, "return args;", { input_schema, output_schema }), args }
));
