import assert from "node:assert/strict";
import { resultOf } from "../../runners/printed_result.ts";

Deno.test("printed objects, arrays and exact scalars are JSON", () => {
  for (const json of ["7", "-1.5", "true", "null", '"é"', "1915883588174806058", "[1.10]"]) {
    assert.deepEqual(resultOf(`  ${json}\n`), { json });
  }
  assert.deepEqual(resultOf('{\n "a": 1,\r\n "b": 2}\n'), { json: '{"a": 1,"b": 2}' });
});

Deno.test("other output is text, less its final newlines", () => {
  const texts = ["1.10", "1.0", "007", "-0", "1e3", "123e456", '"\\u00e9"', " M a.txt\n?? b ", ""];
  for (const text of [...texts, "\n\n\tindented", "{broken", "1\n2"]) {
    for (const ending of ["", "\n\n", "\r\n"]) {
      assert.deepEqual(resultOf(text + ending), { json: JSON.stringify(text) });
    }
  }
});

Deno.test("JSON that a client could not read back is an error that says where", () => {
  assert.match(resultOf('{"a":["\\ud800"]}').fault.message, /surrogate.*result\.a\[0\]/);
  assert.match(resultOf("[1e999]").fault.message, /result\[0\].*infinity/);
});
