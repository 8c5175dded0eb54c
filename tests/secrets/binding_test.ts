import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { bindingCovers } from "../../lib/network/binding.ts";
import { Redactor, spellingsOf } from "../../lib/network/interception/redactor.ts";
import { open, YES } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";
import { boundProject } from "./bound_tool.ts";
import { KEY } from "./mock_api.ts";

const test = (name, fn) => Deno.test(name, { ignore: Deno.build.os !== "linux" }, fn);
const READS = `export const main = () => [...Deno.env.get("KEY")].reverse().join("");`;
const TOOL = {
  name: "keyed",
  description: "A test tool",
  language: "javascript",
  source: READS,
  permissions: { env: ["KEY"], net: ["api.test"] },
};
const held = async (kiln) => [...await kiln.result("keyed")].reverse().join("");

test("an approval survives edits for as long as the binding is no wider", async () => {
  using space = scratch();
  await using kiln = open(space);
  await using terminal = open(space);
  const binding = { hosts: ["api.test"], methods: ["GET", "POST"] };
  await terminal.secrets.set("KEY", KEY, binding);
  await kiln.add(TOOL);
  const request = await kiln.request("keyed");
  assert.deepEqual(request.access[0].scopes, ["KEY at api.test for GET, POST"]);
  assert.partialDeepStrictEqual(request, { boundToCode: false, offersAlways: false });
  await kiln.approve(request);
  assert.equal((await kiln.edit({ name: "keyed", source: `${READS}\n// Edited.` })).state, "ready");
  assert.match(await held(kiln), /^toolkiln_placeholder_/);

  const wider = [undefined, { hosts: ["api.test"] }, { ...binding, hosts: ["*.test"] }];
  for (const other of [...wider, { ...binding, body: true }]) {
    await terminal.secrets.set("KEY", KEY, other);
    await assert.rejects(kiln.call("keyed", {}), { code: "not_allowed" });
    await terminal.secrets.set("KEY", "rotated", { hosts: ["api.test:443"], methods: ["GET"] });
    assert.match(await held(kiln), /^toolkiln_placeholder_/);
  }

  await terminal.secrets.set("KEY", KEY);
  const again = await kiln.request("keyed");
  assert.equal(again.boundToCode, true);
  assert.match(again.summary.join(), /secret set KEY --host HOST/);
  await kiln.approve(again);
  assert.equal(await held(kiln), KEY);
});

test("a yes to a prompt does not cover a binding that was widened meanwhile", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.secrets.set("KEY", KEY, { hosts: ["api.test"] });
  await kiln.add(TOOL);
  const request = await kiln.request("keyed");
  await kiln.secrets.set("KEY", KEY);
  await assert.rejects(kiln.approve(request), { code: "conflict" });
});

test("a personal tool and a project's tool of its name each get their own secrets", async () => {
  using space = scratch();
  await using kiln = open(space, { standing: { env: true, net: true } });
  await kiln.secrets.set("KEY", "of-the-project");
  await kiln.secrets.personal.set("KEY", "of-the-person");
  const source = `export const main = () => Deno.env.get("KEY").length;`;
  for (const [personal, result] of [[true, 13], [false, 14]]) {
    await kiln.add({ ...TOOL, source, personal, examples: [{ arguments: {}, result }] });
    assert.equal(await kiln.result("keyed"), result);
  }
  await kiln.remove("keyed");
  assert.equal(await kiln.result("keyed"), 13);
});

test("an unsandboxed tool is refused a bound secret", async () => {
  using space = scratch();
  await using kiln = open(space);
  await kiln.secrets.set("KEY", KEY, { hosts: ["api.test"] });
  await kiln.add({ ...TOOL, permissions: { env: ["KEY"], unsandboxed: true } }, YES);
  await assert.rejects(held(kiln), /KEY is bound to hosts.*"unsandboxed"/);
  await kiln.secrets.set("KEY", KEY);
  await kiln.approve(await kiln.request("keyed"));
  assert.equal(await held(kiln), KEY);
});

test("a command's value is never stored, and is fetched again once a host rejects it", async () => {
  await using project = await boundProject({ secure: false });
  const { kiln, api, space } = project;
  const rotate = (value) => Deno.writeTextFileSync(`${space.home}/token`, `${value}\n`);
  rotate("first-value");
  await kiln.secrets.set("KEY", { command: "cat token" }, { hosts: [api.host] });
  assert.doesNotMatch(Deno.readTextFileSync(kiln.secrets.files[0].location), /first-value/);
  const source = `for path in expired again; do curl -sS -H "X-Key: $KEY" ${api.url}/$path; done`;
  const name = await project.add("bash", source);
  rotate("second-value");
  await kiln.result(name);
  assert.deepEqual(api.seen.map(({ headers }) => headers["x-key"]), [
    "first-value",
    "second-value",
  ]);
  await assert.rejects(kiln.secrets.set("KEY", { command: "exit 3" }), /ended with status 3/);
  assert.equal(kiln.secrets.find("KEY").command, "cat token");
});

Deno.test("a binding covers only those that allow no more", () => {
  const wide = { hosts: ["*.a.test"], paths: ["/v1"], fields: ["x"] };
  assert.ok(bindingCovers(wide, { hosts: ["b.a.test:443"], paths: ["/v1/x"], methods: ["GET"] }));
  const changes = [{ hosts: ["a.test"] }, { paths: ["/v10"] }, { paths: undefined }, {
    fields: ["y"],
  }];
  for (const change of changes) assert.ok(!bindingCovers(wide, { ...wide, ...change }));
});

Deno.test("a stream is redacted alike wherever its chunks end", () => {
  const spellings = spellingsOf(KEY, "PLACEHOLDER");
  const part = fc.constantFrom(KEY, encodeURIComponent(KEY), btoa(KEY), KEY.slice(0, 5), "s", " ");
  const property = fc.property(fc.array(part), fc.integer({ min: 1, max: 60 }), (parts, size) => {
    const [text, redactor] = [parts.join(""), new Redactor(spellings)];
    let passed = "";
    for (let at = 0; at < text.length; at += size) {
      passed += redactor.push(Buffer.from(text.slice(at, at + size)));
    }
    passed += redactor.push(Buffer.alloc(0), { last: true });
    assert.equal(passed, new Redactor(spellings).text(text));
    assert.doesNotMatch(passed, /CANARY/);
  });
  fc.assert(property, { seed: 17 });
});
