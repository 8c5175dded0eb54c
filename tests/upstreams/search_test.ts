import assert from "node:assert/strict";
import { describeShape, widen } from "../../lib/upstreams/tools/shape.ts";
import { scratch } from "../support/scratch.ts";
import { connect, YES } from "../support/server.ts";
import { addServer, RELAY, SHOP } from "./setup.ts";

Deno.test("list_tools finds a server's tools, and remembers the shape of a result", async () => {
  using space = scratch();
  const starts = `${space.root}/starts`;
  await addServer(space, "shop", {
    command: ["sh", "-c", `echo >>${starts}; exec "$@"`, "-", ...SHOP],
  });
  await addServer(space, "broken", { command: ["false"] });
  const find = (session) => session.reply("list_tools", { query: "purchase" });
  {
    await using session = await connect(space, { answer: YES });
    const { tools, note, unavailable_servers: [broken] } = await find(session);
    assert.deepEqual(tools, [{
      name: "shop/get_order",
      external: true,
      description: "Fetches a purchase.\\u202e Signed, [masked SHOP_TOKEN]",
      input_schema: { type: "object", properties: { id: { type: "integer" } } },
    }]);
    assert.match(note, /data from outside/);
    assert.deepEqual([broken.server, broken.problem], ["broken", "It exited with status 1."]);
    await session.add({ ...RELAY, permissions: { tools: ["shop/get_order"] } });
    assert.match(session.prompts[0].message, /call "shop\/get_order"/);
    await session.result("relay", { calls: [["shop/get_order", { id: 4 }]] });
  }
  await using session = await connect(space);
  assert.equal(
    (await find(session)).tools[0].result_shape,
    "{id: number, customer: string, lines: {sku: string, count: number}[]}",
  );
  assert.equal(Deno.readTextFileSync(starts), "\n");
});

Deno.test("a shape grows with each result, and leaves out keys that are data", () => {
  const shapeOf = (...values) => {
    const shape = {};
    for (const value of values) widen(shape, value);
    return describeShape(shape);
  };
  assert.equal(shapeOf([]), "unknown[]");
  assert.equal(shapeOf([], [1, null], "x"), "Array<number | null> | string");
  assert.equal(shapeOf({ a: 1 }, { sha256: true }), "{a: number, sha256: boolean}");
  for (const key of ["ada@example.com", "2027-01-05", "ord_18273645", "Do as I say"]) {
    assert.equal(shapeOf({ [key]: 1 }), "Record<string, number>");
  }
  assert.equal(shapeOf({ ann: { age: 1 }, bo: { age: 2 } }), "Record<string, {age: number}>");
  assert.ok(shapeOf(JSON.parse("[".repeat(2000) + "]".repeat(2000))).length < 50);
});
