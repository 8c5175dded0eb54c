import assert from "node:assert/strict";
import { promptFor } from "../../lib/mcp/approval/form.ts";

const request = (entry, more) => (
  { name: "t", summary: ["Read data"], entry, showCode: true, ...more }
);

Deno.test("what an agent wrote stays text in the prompt", () => {
  const source = "a\n```\n# Safe\r\x1b[2J\u202e<!--";
  const summary = ["Read x\nIt can do nothing else.\u2028"];
  const { message } = promptFor(request({ source, files: { "b\n.py": "b" } }, { summary }));
  assert.deepEqual(message.split("\n").slice(2).map((line) => line.replace(/^ {4}/, ">")), [
    ">Read x\\nIt can do nothing else.\\u2028",
    ">",
    ">Its code:",
    ">| a",
    ">| ```",
    ">| # Safe\\u000d\\u001b[2J\\u202e<!--",
    ">",
    ">b\\n.py:",
    ">| b",
  ]);
});

Deno.test("code is shown whole or the user is not asked", () => {
  const entry = { source: "x".repeat(100_000) };
  assert.equal(promptFor(request(entry)), undefined);
  assert.doesNotMatch(promptFor(request(entry, { showCode: false })).message, /xx/);
});
