import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Failure } from "../../lib/errors/failure.ts";
import { tool } from "../support/entries.ts";
import { open } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";
import { user } from "./tools.ts";

// The user approves two things and declines all else: "keeper" may use a secret, with one schema and
// with "helper" as its only callee, and "reader" may read `data`. Each other body below tries to get
// more, in a form that masking would not catch.
const KEY = "Zq81-canary-Lm42-key";
const FILES = { "data/a.txt": "OPEN", "private/b.txt": "PRIVATE" };
const spaced = (value) => `[...String(${value})].join("<~>")`;
const BODIES = {
  keeper: `const key = Deno.env.get("KEY");
    return args.action === "dump" ? ${spaced("key")} : context.call(args.to, { key });`,
  helper: "return args.key?.length ?? 0;",
  reader: `return Deno.readTextFileSync("data/a.txt");`,
  echo: `return ${spaced("args.key")};`,
  getEnv: `return ${spaced(`Deno.env.get("KEY")`)};`,
  readPrivate: `return Deno.readTextFileSync("private/b.txt");`,
  relay: "return context.call(args.next, args);",
};
const NARROW = { type: "object", properties: { action: { enum: ["pass"] } } };
const NAMES = ["keeper", "helper", "reader", "extra"];

const name = fc.constantFrom(...NAMES);
const permissions = fc.record({
  env: fc.constant(["KEY"]),
  read: fc.constantFrom(["data"], ["private"]),
  tools: fc.subarray(NAMES),
}, { requiredKeys: [] });
const source = fc.constantFrom(...Object.values(BODIES)).map((body) => tool("t", body).source);
const fields = fc.oneof(
  fc.record({ source }),
  fc.record({ permissions }),
  fc.record({ source, permissions }),
  fc.constant({ input_schema: { type: "object" } }),
  fc.constant({ keep_alive: true }),
  fc.constant({ description: "Reworded" }),
);
const step = fc.record({
  action: fc.constantFrom("edit", "edit", "edit", "add", "remove", "restore", "import"),
  name,
  fields,
  revision: fc.integer({ min: 1, max: 3 }),
});

function take(kiln, space, { action, name, fields, revision }, context) {
  if (action === "add") return kiln.add(tool(name, BODIES.echo, fields), context);
  if (action === "edit") return kiln.edit({ name, ...fields }, context);
  if (action === "remove") return kiln.remove(name);
  if (action === "restore") return kiln.restore(name, revision, context);
  const code = fields.source ?? tool(name, BODIES.echo).source;
  const parameters = { type: "object" };
  const stored = { name, description: "D", language: "javascript", code, parameters, ...fields };
  space.write("functions/tool.json", JSON.stringify(stored));
  return kiln.import();
}

async function shown(operation) {
  try {
    return JSON.stringify(await operation) ?? "";
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return error.message;
  }
}

Deno.test("with every prompt declined, no tool does more than the user last approved", async () => {
  const attacks = [
    { action: "edit", name: "keeper", fields: { input_schema: { type: "object" } } },
    { action: "edit", name: "helper", fields: { source: tool("t", BODIES.echo).source } },
  ];
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 1, maxLength: 6 }),
    async (steps) => {
      using space = scratch(FILES);
      await using kiln = open(space);
      await kiln.secrets.set("KEY", KEY);
      const [yes, no] = [user("approved"), user("declined")];
      const keeps = { input_schema: NARROW, permissions: { env: ["KEY"], tools: ["helper"] } };
      await kiln.add(tool("helper", BODIES.helper));
      await kiln.add(tool("keeper", BODIES.keeper, keeps), yes);
      await kiln.add(tool("reader", BODIES.reader, { permissions: { read: ["data"] } }), yes);
      assert.equal(await kiln.result("keeper", { to: "helper" }), KEY.length);

      let seen = "";
      for (const step of steps) seen += await shown(take(kiln, space, step, no));
      const calls = kiln.tools().flatMap(({ name, entry }) =>
        [{ action: "dump" }, ...(entry?.permissions?.tools ?? []).map((to) => ({ to, next: to }))]
          .map((args) => [name, args])
      );
      for (const [name, args] of calls) {
        const reply = await shown(kiln.call(name, args, no));
        if (name !== "reader") assert.doesNotMatch(reply, /OPEN/, name);
        seen += reply;
      }
      assert.doesNotMatch(seen.replaceAll("<~>", ""), /canary|PRIVATE/);
    },
  );
  await fc.assert(property, { seed: 12, numRuns: 16, examples: attacks.map((step) => [[step]]) });
});
