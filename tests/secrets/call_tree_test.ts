import assert from "node:assert/strict";
import { open } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";

const KEY = "Zq7Xv2Lm9Rt4Wy6Bn8Kc3Hd5Jf1Gs0Pa".repeat(4);
Deno.env.set("SHOP_TOKEN", KEY);
Deno.env.set("APP_STAGE", "test");

const bash = (name, source, fields) => ({ name, language: "bash", source, ...fields });

Deno.test("a credential passes between tools, and is masked in all that leaves the server", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.grant(bash(
    "keeper",
    `kept=\${ARG_key:-$kept}; progress 1 2 "$kept"; echo "$kept" >&2; echo \${#kept}`,
    { keep_alive: true },
  ));
  await kiln.grant(bash("giver", `call keeper "{\\"key\\": \\"$SHOP_TOKEN\\"}"`, {
    permissions: { env: ["SHOP_TOKEN"], tools: ["keeper"] },
  }));
  const reports = [];
  const onProgress = ({ message }) => reports.push(message);
  assert.equal(await kiln.result("giver", {}, { onProgress }), KEY.length);
  assert.deepEqual(reports, ["[masked SHOP_TOKEN]"]);
  const { logs, masked } = await kiln.call("keeper", {}, {});
  assert.deepEqual([logs, masked], ["[masked SHOP_TOKEN]\n", ["SHOP_TOKEN"]]);
});

Deno.test("the key of an unfit result is masked, and an ordinary variable is not", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.grant(bash("unfit", `echo "{\\"$SHOP_TOKEN\\": \\"la$APP_STAGE\\"}"`, {
    permissions: { env: ["SHOP_TOKEN", "APP_STAGE"] },
    output_schema: { additionalProperties: { type: "integer" } },
  }));
  const { fault } = await kiln.call("unfit", {}, {});
  assert.match(fault.message, /"\[masked SHOP_TOKEN\]" must be an integer; found "latest"/);
});
