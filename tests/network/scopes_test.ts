import assert from "node:assert/strict";
import * as fc from "fast-check";
import { isPublic } from "../../lib/network/addresses.ts";
import { HostAllowlist } from "../../lib/network/host_allowlist.ts";
import { findParentProxy } from "../../lib/network/parent_proxy.ts";
import { netCovers, parseNetScope } from "../../lib/network/scopes.ts";

// Nothing here opens a connection: the allowlist only decides, and its resolver is a table.
const PUBLIC = "93.184.215.14";
function gateFor(scopes, table = {}) {
  const seen = { refused: [], asked: [] };
  const resolve = (name) => (seen.asked.push(name), Promise.resolve(table[name] ?? []));
  return {
    ...seen,
    allowlist: new HostAllowlist(scopes, (value) => seen.refused.push(value), resolve),
  };
}

Deno.test("a scope has one spelling, and a bad one gets advice", () => {
  assert.deepEqual(parseNetScope("API.Example.com.:443"), { host: "api.example.com", port: 443 });
  assert.deepEqual(parseNetScope("*.bücher.example"), { host: "*.xn--bcher-kva.example" });
  assert.deepEqual(parseNetScope("[0:0::1]:80"), { host: "[::1]", port: 80 });
  assert.throws(() => parseNetScope("https://example.com:8443/a"), /Write "example.com:8443"/);
  for (
    const bad of [
      "",
      "a b",
      "a/b",
      "a:0",
      "a:65536",
      "::1",
      "a.*",
      "*a.com",
      "*.",
      "u@a",
      "a,b",
      "*.1.2.3.4",
    ]
  ) {
    assert.throws(() => parseNetScope(bad), /is not a host/, bad);
  }
});

Deno.test("a scope covers no host or port outside it", async () => {
  const labels = fc.array(fc.constantFrom("a", "b", "ab", "a-b"), { minLength: 1, maxLength: 3 });
  const port = fc.constantFrom("", ":1", ":11");
  const property = fc.property(
    fc.boolean(),
    labels,
    port,
    labels,
    port,
    (wild, domain, p, host, q) => {
      const endsSo = domain.every((label, at) => host.at(at - domain.length) === label);
      const fits = wild ? host.length > domain.length : host.length === domain.length;
      const scope = `${wild ? "*." : ""}${domain.join(".")}${p}`;
      assert.equal(netCovers(scope, host.join(".") + q), endsSo && fits && (!p || p === q));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 2000 });
  assert.deepEqual(["*", "*.a.b", "*.b", "x.a.b"].map((scope) => netCovers("*.a.b", scope)), [
    false,
    true,
    false,
    true,
  ]);
});

Deno.test("only routable addresses count as public", () => {
  const closed =
    "0.0.0.0 127.0.0.2 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 " +
    "255.255.255.255 [::] [::1] [fe80::1] [fd00::1] [::ffff:a00:1] [::7f00:1] [64:ff9b::a00:1] [2002:a00:1::]";
  for (const address of closed.split(" ")) assert.equal(isPublic(address), false, address);
  for (const address of [PUBLIC, "[2606:2800::1]", "[64:ff9b::5db8:d70e]"]) {
    assert.ok(isPublic(address), address);
  }
});

Deno.test("a wildcard reaches public addresses, and a named host any", async () => {
  const table = {
    "a.example.com": [PUBLIC],
    "b.example.com": [PUBLIC, "10.0.0.1"],
    "db.internal": ["10.0.0.2"],
  };
  for (const wildcard of ["*", "*.example.com"]) {
    const { allowlist, refused } = gateFor([wildcard, "db.internal:5432"], table);
    assert.deepEqual(await allowlist.addressesOf("a.example.com", 443), [PUBLIC]);
    assert.equal(await allowlist.addressesOf("b.example.com", 443), undefined);
    assert.deepEqual(await allowlist.addressesOf("db.internal"), ["10.0.0.2"]);
    const tries = [[PUBLIC, 443], ["10.0.0.2", 5432], ["10.0.0.2", 22], ["10.0.0.1", 443], [
      "127.0.0.1",
      80,
    ]];
    const admitted = [];
    for (const [address, port] of tries) {
      admitted.push(await allowlist.allowsAddress(address, port));
    }
    assert.deepEqual(admitted, [true, true, false, false, false]);
    assert.deepEqual(refused, [
      "b.example.com:443",
      "db.internal:22",
      "10.0.0.1:443",
      "127.0.0.1:80",
    ]);
  }
});

Deno.test("a name that is not granted is not even looked up", async () => {
  const { allowlist, asked } = gateFor(["example.com:443"], { "other.com": [PUBLIC] });
  assert.equal(await allowlist.addressesOf("other.com"), undefined);
  assert.equal(await allowlist.addressesOf("example.com", 80), undefined);
  assert.deepEqual(asked, []);
});

Deno.test("the user's proxy is chosen as their settings say", () => {
  const env = {
    HTTPS_PROXY: "secure:1",
    http_proxy: "http://plain:2",
    NO_PROXY: ".a.com, b.com:8, 10.0.0.0/8",
  };
  const choose = (host, port = 443, secure = true) =>
    findParentProxy({ host, port, secure }, (name) => env[name])?.host;
  assert.deepEqual([choose("xa.com"), choose("b.com"), choose("c.com", 80, false)], [
    "secure:1",
    "secure:1",
    "plain:2",
  ]);
  for (const host of ["a.com", "x.a.com", "b.com", "10.2.3.4", "localhost"]) {
    assert.equal(choose(host, 8), undefined, host);
  }
});
