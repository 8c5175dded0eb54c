import assert from "node:assert/strict";
import { covers } from "../../lib/permissions/claims.ts";
import { standingClaims } from "../../lib/permissions/standing.ts";
import { httpCanary } from "../sandbox/canary_servers.ts";
import { LINUX } from "../sandbox/start.ts";
import { open, YES } from "../support/kiln.ts";
import { scratch } from "../support/scratch.ts";

Deno.test("an approved wildcard cannot be edited into a private host", {
  ignore: !LINUX,
}, async () => {
  using space = scratch();
  await using web = httpCanary();
  await using kiln = open(space);
  const host = `api.localhost:${web.port}`;
  const source = `export const main = async () => (await fetch("http://${host}/")).text();`;
  const edit = (net, context) => kiln.edit({ name: "get", permissions: { net: [net] } }, context);
  await kiln.grant({ name: "get", language: "javascript", source, permissions: { net: ["*"] } });
  assert.equal((await edit("*.localhost", {})).state, "ready");
  await assert.rejects(kiln.result("get"));
  assert.equal((await edit(host, {})).state, "pending");
  assert.deepEqual(web.requests, []);
  assert.equal(await kiln.result("get", {}, YES), "canary");
});

Deno.test("a flag approves named hosts if it lists nothing, them or their domain", () => {
  const asked = ["*", "*.a.b", "x.a.b", "localhost:80"];
  const approved = (net) => {
    const [flag] = standingClaims({ net }, {});
    return asked.filter((value) => covers(flag, { kind: "net", value }));
  };
  assert.deepEqual(approved(true), asked);
  assert.deepEqual(approved(["*"]), ["*", "*.a.b"]);
  assert.deepEqual(approved(["*.a.b"]), ["*.a.b", "x.a.b"]);
  assert.deepEqual(approved(["localhost"]), ["localhost:80"]);
});
