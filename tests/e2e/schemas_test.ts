import assert from "node:assert/strict";
import { catalogOf } from "../support/entries.ts";
import { lacksClient } from "../support/python_link.ts";
import { scratch } from "../support/scratch.ts";
import { connect, SDK_CLIENTS } from "../support/server.ts";
import { AWKWARD } from "./awkward_schemas.ts";

for (const client of [...SDK_CLIENTS, "python"]) {
  const ignore = lacksClient(client);
  Deno.test(`${client}: no awkward schema costs a tool`, { ignore }, async () => {
    using space = scratch(catalogOf(AWKWARD.map(({ entry }) => entry)));
    await using kiln = await connect(space, { client, flags: ["--trust-catalog"] });
    const tools = await kiln.tools();
    const listed = new Set(tools.map(({ name }) => name));
    for (const name of ["remove_tool", "reference", "type_list", "huge_bound", "choice_output"]) {
      assert.ok(listed.has(name), name);
    }
    assert.doesNotMatch(JSON.stringify(tools), /\$ref|draft-07|größe in cm":/);
    for (const { entry: { name }, args } of AWKWARD) {
      const call = listed.has(name) ? [name, args] : ["call_tool", { name, arguments: args }];
      assert.deepEqual(await kiln.result(...call), args, name);
    }
    // Calls are checked against the schema as it was written.
    const both = { name: "one_of", arguments: { a: "x", b: "y" } };
    assert.match(await kiln.error("call_tool", both), /oneOf/);
  });
}
