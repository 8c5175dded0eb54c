import assert from "node:assert/strict";
import { load } from "../../support/runner.ts";

const WORK = `{ console.log("work"); return n + 1; }`;
const MAIN = `async function main({ n }) ${WORK}\n`;

/** Each source calls its own entry point as it loads. */
const SOURCES = [
  `${MAIN} main().catch(console.error);`,
  `export ${MAIN} try { await main({ n: 100 }); } catch {}`,
  `${MAIN} (async () => { await new Promise((wake) => setTimeout(wake, 5)); await main(); })();`,
  `${MAIN} main({ n: 1 }); main({ n: 2 }); Promise.resolve().then(main);`,
  `${MAIN} main().then(() => process.exit(0));`,
  `"use strict"; main(); Deno.exit(); function main({ n }) ${WORK}`,
  `const run = ({ n }) => ${WORK}; export const main = run; run({});`,
  `export default function run({ n }) ${WORK}; run({});`,
  `module.exports = { main({ n }) ${WORK} }; module.exports.main();`,
];

for (const source of SOURCES) {
  Deno.test(`the work is done once: ${source.replace(MAIN, "").replace(WORK, "…")}`, async () => {
    await using tool = await load("typescript", source);
    for (const n of [1, 2]) {
      const { result, logs, fault } = await tool.call({ n });
      assert.deepEqual({ result, logs, fault }, {
        result: n + 1,
        logs: "work\n",
        fault: undefined,
      });
    }
  });
}

Deno.test("an error that the source catches from its own call is still the call's", async () => {
  const source =
    `function main() { throw new Error("why"); }\ntry { main(); } catch { process.exit(1); }`;
  await using tool = await load("javascript", source);
  const { fault } = await tool.call();
  assert.equal(fault.message, "why");
  assert.match(fault.traceback, /tool.js:1\b/);
});

Deno.test("recursion keeps its own arguments, and a kept-alive tool its later calls", async () => {
  const source =
    `const below = async (n) => { await new Promise(setImmediate); return main({ n: n - 1 }); };
    async function main({ n }) { return n ? n + await below(n) : 0; }
    main({ n: 100 });`;
  for (const keepAlive of [false, true]) {
    await using tool = await load("javascript", source, { keepAlive });
    assert.deepEqual([await tool.result({ n: 3 }), await tool.result({ n: 4 })], [6, 10]);
  }
});
