import assert from "node:assert/strict";
import * as fc from "fast-check";
import { canonicalJson } from "../../lib/json/digest.ts";
import { setInJsonc } from "../../lib/json/jsonc/edit.ts";
import { parseJsonc } from "../../lib/json/jsonc/parse.ts";

Deno.test("parsing is exact, and a fault is placed", () => {
  const value = parseJsonc('\uFEFF// c\n{"__proto__": 1915883588174806058,}', "f");
  assert.deepEqual(Object.entries(value), [["__proto__", 1915883588174806058n]]);
  assert.throws(() => parseJsonc('{\r\n "a": 1\r\n "b": 2}', "f"), /f:3:2: a comma is missing/);
});

Deno.test("a new member follows the file's layout", () => {
  assert.equal(
    setInJsonc('{\r\n\t"a": 1 // one\r\n}\r\n', ["b", "c"], 2),
    '{\r\n\t"a": 1, // one\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}\r\n',
  );
  assert.equal(setInJsonc("", ["a"], 1), '{\n  "a": 1\n}\n');
  assert.throws(() => setInJsonc('{"a": []}', ["a", "b"], 1), /"a" is not a JSON object/);
});

Deno.test("any value replaces any other, and every comment stays", async () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(1, "x", null),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "b", "c"), tie("value")),
    ),
  }));
  const gaps = fc.array(fc.constantFrom("", "\n", "/*#*/", " //#\n", "/*\n#*/"), { minLength: 1 });
  await fc.assert(
    fc.property(value, value, gaps, (old, next, gaps) => {
      let n = 0;
      const text = JSON.stringify({ old }).replace(
        /[[\]{},:]/g,
        (mark) => mark + gaps[n++ % gaps.length],
      );
      const edited = setInJsonc(text, ["old"], next);
      assert.equal(canonicalJson(parseJsonc(edited, "f")), canonicalJson({ old: next }));
      assert.equal(edited.split("#").length, text.split("#").length);
    }),
    { seed: 1, numRuns: 500 },
  );
});
