import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Output } from "../../lib/workers/output.ts";
import { clip } from "../../lib/text/clip.ts";
import { LineSplitter } from "../../lib/text/line_splitter.ts";

const encode = (text) => new TextEncoder().encode(text);
const text = fc.string({ unit: fc.constantFrom("a", "\n", "é", "漢", "😀", " "), size: "large" });
const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });

function* chunks(bytes, sizes) {
  for (let at = 0, n = 0; at < bytes.length; n++) {
    yield bytes.subarray(at, at += sizes[n % sizes.length]);
  }
}

Deno.test("lines and output do not depend on how bytes are cut into chunks", async () => {
  await fc.assert(
    fc.property(text, sizes, (text, sizes) => {
      const lines = new LineSplitter(10_000);
      const found = [...chunks(encode(`${text}\n`), sizes)].flatMap((chunk) => lines.push(chunk));
      assert.deepEqual(found, text.split("\n"));
      const output = new Output("END-OF-CALL", 10_000);
      for (const chunk of chunks(encode(`${text}END-OF-CALL stray`), sizes)) output.push(chunk);
      assert.deepEqual([output.complete, output.text()], [true, text]);
    }),
    { seed: 1 },
  );
});

Deno.test("a line past the limit is refused, and any bytes within it are taken", async () => {
  const lines = new LineSplitter(10);
  assert.deepEqual(lines.push(encode("123456")), []);
  assert.equal(lines.push(encode("78901\n")), undefined);
  await fc.assert(
    fc.property(fc.uint8Array({ maxLength: 200 }), (bytes) => {
      assert.equal(
        new LineSplitter(200).push(bytes).length,
        bytes.filter((byte) => byte === 10).length,
      );
    }),
    { seed: 2, numRuns: 500 },
  );
});

Deno.test("a cut falls between characters and within the limit", async () => {
  await fc.assert(
    fc.property(text, fc.integer({ min: 20, max: 120 }), (text, bytes) => {
      const cut = clip(text, bytes);
      assert.ok(encode(cut).length <= bytes && cut.isWellFormed() && !cut.includes("\ufffd"));
      const [head, tail = ""] = cut.split("\n[… cut …]\n");
      assert.ok(text.startsWith(head) && text.endsWith(tail));
    }),
    { seed: 3, numRuns: 500 },
  );
});
