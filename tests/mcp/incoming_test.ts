import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Incoming, Rejection } from "../../lib/mcp/transport/incoming.ts";
import { JsonScanner } from "../../lib/mcp/transport/json_scanner.ts";

const encode = (text) => new TextEncoder().encode(text);
const depthOf = (value) =>
  value && typeof value === "object" ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

function fed(reader, bytes, size) {
  for (let at = 0; at < bytes.length; at += size) reader.push(bytes.subarray(at, at + size));
  return reader;
}

Deno.test("an outline finds the id and depth however the text is cut", async () => {
  const id = fc.oneof(fc.integer(), fc.string({ unit: "binary" }), fc.string());
  const property = fc.property(
    id,
    fc.jsonValue(),
    fc.integer({ min: 1, max: 9 }),
    fc.boolean(),
    (id, value, size, last) => {
      const params = { id: "decoy", value };
      const message = last ? { params, id } : { id, params };
      const outline = fed(new JsonScanner(), encode(JSON.stringify(message, null, size % 3)), size);
      assert.equal(JSON.parse(outline.requestId), id);
      assert.equal(outline.depth, depthOf(message));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

Deno.test("arbitrary bytes are a rejection or nothing, never a throw", async () => {
  const piece = fc.constantFrom("{", "}", "[", "]", '"id"', ":", ",", '"', "\\", "1", " ");
  const text = fc.array(piece, { maxLength: 30 }).map((pieces) => encode(pieces.join("")));
  const property = fc.property(fc.oneof(fc.uint8Array(), text), (bytes) => {
    const message = fed(new Incoming(), bytes, 3).message();
    assert.ok(message === undefined || message instanceof Rejection);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

Deno.test("a message keeps its digits and characters, after a byte-order mark too", () => {
  const text = '\ufeff{"jsonrpc":"2.0","id":1,"method":"m","params":{"漢":9007199254740993}}\r';
  assert.deepEqual(fed(new Incoming(), encode(text), 1).message().params, {
    漢: 9007199254740993n,
  });
});

Deno.test("a broken response is not answered under its id", () => {
  assert.equal(fed(new Incoming(), encode('{"id":1,"result":nope}'), 5).message().id, null);
});
