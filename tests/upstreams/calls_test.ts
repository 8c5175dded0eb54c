import assert from "node:assert/strict";
import { open } from "../support/kiln.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { addServer, openWithRelay, SHOP, TOKEN } from "./setup.ts";

const BIG = 9007199254740993n;
const IMAGE = { type: "image", data: "AAAA", mimeType: "image/png" };
const texts = (...all) => ({ content: all.map((text) => ({ type: "text", text })) });

for (const generation of ["older", "modern"]) {
  Deno.test(`a program of the ${generation} protocol gives plain data and errors`, async () => {
    using space = scratch();
    await addServer(space, "shop", { command: [...SHOP, generation] });
    await using kiln = await openWithRelay(space, ["shop/*"]);
    assert.equal((await kiln.one("shop/get_order", { id: BIG })).id, BIG);
    assert.deepEqual(await kiln.one("shop/structured", { id: BIG }), { id: BIG });
    const blocks = [
      [texts("plain\n"), "plain\n"],
      [texts("7"), 7],
      [texts("1.10"), "1.10"],
      [texts('{\n  "a": 1\n}', "b"), [{ a: 1 }, "b"]],
      [texts(), null],
      [{ content: [IMAGE] }, { $content: [IMAGE] }],
    ];
    assert.deepEqual(
      await kiln.all(blocks.map(([sent]) => ["shop/blocks", sent])),
      blocks.map(([, expected]) => expected),
    );
    assert.match((await kiln.one("shop/refuse")).error, /"shop\/refuse" failed. Out of stock/);
    assert.match((await kiln.one("shop/nothing")).error, /Unknown: nothing/);
    assert.match((await kiln.one("shop/status", [1])).error, /must be an object/);
  });
}

const SCRIPT = `export async function main(_, { call }) {
  const { id } = await call("shop/get_order", { id: 7 });
  return [id, await call("shop/refuse").catch((error) => error.message)];
}`;
const SOURCES = {
  javascript: SCRIPT,
  typescript: SCRIPT,
  python: `from toolkiln import call, ToolError
def main():
    try: call("shop/refuse")
    except ToolError as error: return [call("shop/get_order", {"id": 7})["id"], str(error)]`,
  ruby: `def main
  call("shop/refuse")
rescue Toolkiln::ToolError => error
  [call("shop/get_order", { id: 7 })["id"], error.message]
end`,
  bash: `[[ $(call shop/get_order '{"id": 7}') == '{"id":7,'* ]] || exit 1
said=$(call shop/refuse 2>&1) || echo "[7, \\"\${said//\\"/}\\"]"`,
};

for (const [language, source] of Object.entries(SOURCES)) {
  Deno.test(
    { name: `${language} calls another server`, ignore: lacksLanguage(language) },
    async () => {
      using space = scratch();
      await addServer(space, "shop");
      await using kiln = open(space);
      const permissions = { tools: ["shop/get_order", "shop/refuse"] };
      await kiln.grant({ name: "orders", language, source, permissions });
      const [id, error] = await kiln.result("orders");
      assert.equal(id, 7);
      assert.match(error, /Out of stock/);
    },
  );
}

Deno.test("1,000 inner calls work in a row and at once", async () => {
  using space = scratch();
  await addServer(space, "shop");
  await using kiln = await openWithRelay(space, ["shop/*"]);
  const ids = Array.from({ length: 1000 }, (_, id) => id);
  const orders = await kiln.all(ids.map((id) => ["shop/get_order", { id }]));
  assert.deepEqual(orders.map(({ id }) => id), ids);
  assert.deepEqual(
    await kiln.all(Array(64).fill(["shop/meet", { count: 64 }])),
    Array(64).fill("met"),
  );
  const source = `export async function main(_, { call }) {
    const ids = [];
    for (let id = 0; id < 1000; id++) ids.push((await call("shop/get_order", { id })).id);
    return ids;
  }`;
  await kiln.grant({
    name: "row",
    language: "javascript",
    source,
    permissions: { tools: ["shop/*"] },
  });
  assert.deepEqual(await kiln.result("row"), ids);
});

Deno.test("a credential that a server repeats is masked before the tool gets it", async () => {
  using space = scratch();
  await addServer(space, "shop");
  // Only the tool's own view counts, so it reverses the text past any later masking.
  const source = `export async function main({ name }, { call }) {
    const seen = await call(name).then(JSON.stringify, (error) => error.message);
    return [...seen].reverse().join("");
  }`;
  await using kiln = await openWithRelay(space, ["shop/*"], { source });
  for (const name of ["shop/whoami", "shop/complain", "shop/die"]) {
    const seen = [...await kiln.result("relay", { name })].reverse().join("");
    assert.match(seen, /\[masked SHOP_TOKEN\]/);
    assert.ok(!seen.includes(TOKEN) && !seen.includes(btoa(TOKEN).slice(0, 16)), seen);
  }
  const reader = `export const main = () => Deno.env.get("SHOP_TOKEN") ?? "unset";`;
  const permissions = { env: ["SHOP_TOKEN"] };
  await kiln.grant({ name: "reader", language: "javascript", source: reader, permissions });
  assert.equal(await kiln.result("reader"), "unset");
});
