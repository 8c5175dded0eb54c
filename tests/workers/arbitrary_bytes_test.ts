import * as fc from "fast-check";
import assert from "node:assert/strict";
import { load } from "../support/runner.ts";
import { lacksLanguage } from "../support/runtimes.ts";

/** One for each wire. It writes `bytes` to its channel, with the call's own id for each `@`. */
const TOOLS = {
  python: {
    source: `import os
def main(args):
    [channel] = [m for m in list(sys.modules.values()) if "call_id" in vars(m)]
    os.write(3, bytes(args["bytes"]).replace(b"@", channel.call_id))
    return 1`,
    encode: (bytes) => bytes,
  },
  bash: {
    source: 'printf "${ARG_bytes//@/$__kiln_id}" >&197; echo 1',
    encode: (bytes) =>
      bytes.map((byte) => byte === 64 ? "@" : `\\${byte.toString(8).padStart(3, "0")}`).join(""),
  },
};

const bytesOf = (text) => [...new TextEncoder().encode(text)];
const noise = fc.array(fc.nat(255), { maxLength: 40 });
const head = fc.constantFrom("result @ ", "error @ ", "progress @ ", "call @ ", "exit - ", "x @ ");
const fields = fc.dictionary(
  fc.constantFrom("type", "message", "refusal", "name", "ticket", "arguments", "done", "code"),
  fc.jsonValue({ maxDepth: 1 }),
);
const json = fc.oneof(fields, fc.jsonValue({ maxDepth: 1 })).map((it) => JSON.stringify(it));
const message = fc.tuple(head.map(bytesOf), fc.oneof(noise, json.map(bytesOf)));
const line = fc.oneof({ arbitrary: message, weight: 5 }, { arbitrary: noise, weight: 1 });
const lines = fc.array(line, { minLength: 1, maxLength: 3 })
  .map((lines) => lines.flatMap((line) => [...line.flat(), 10]));

for (const [language, { source, encode }] of Object.entries(TOOLS)) {
  const ignore = lacksLanguage(language);
  Deno.test(`${language}: any bytes on the channel end in an answer`, { ignore }, async () => {
    await using tool = await load(language, source);
    const call = (bytes) =>
      tool.call({ bytes: encode(bytes) }, {
        callTool: () => Promise.resolve({ json: "1" }),
      });
    assert.ok((await call(bytesOf("noise\n"))).fault);
    const property = fc.asyncProperty(lines, async (bytes) => {
      const { fault, json } = await call(bytes);
      assert.equal(typeof (fault ? fault.message : json), "string");
      assert.notEqual(fault?.type, "Timeout");
      assert.equal((await call([])).result, 1);
    });
    await fc.assert(property, { seed: 8, numRuns: 40 });
  });
}
