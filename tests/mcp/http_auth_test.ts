import assert from "node:assert/strict";
import { checkRequest, readHttpAuth } from "../../lib/mcp/transport/http_auth.ts";

const auth = (hostname, env) =>
  readHttpAuth(hostname, (name) => ({ TOOLKILN_TOKEN: "t\n", ...env })[name]);

Deno.test("Host and Origin must name this server", () => {
  const env = { TOOLKILN_HOSTS: "Tools.example:443, https://app.example" };
  const rows = [
    ["127.0.0.1", { host: "LOCALHOST:80" }, true],
    ["::1", { host: "[::1]:80", origin: "http://localhost:3000" }, true],
    ["127.0.0.1", { host: "tools.example", origin: "https://app.example" }, true],
    ["192.0.2.1", { host: "192.0.2.1:80" }, true],
    ["0.0.0.0", { host: "192.0.2.1:80" }, true],
    ["::", { host: "[2001:db8::1]" }, true],
    ["127.0.0.1", { host: "192.0.2.1" }, false],
    ["0.0.0.0", { host: "evil.example" }, false],
    ["0.0.0.0", { host: "192.0.2.1", origin: "http://192.0.2.2" }, false],
    ["127.0.0.1", { host: "localhost.evil.example" }, false],
    ["127.0.0.1", { host: "localhost", origin: "null" }, false],
    ["127.0.0.1", {}, false],
  ];
  for (const [hostname, sent, passes] of rows) {
    const headers = new Headers({ authorization: "bearer t", ...sent });
    const status = checkRequest(auth(hostname, env), headers)?.status;
    assert.equal(status, passes ? undefined : 403, JSON.stringify([hostname, sent]));
  }
});

Deno.test("a blank token is replaced, and settings that cannot work are refused", () => {
  const blank = auth("127.0.0.1", { TOOLKILN_TOKEN: " " });
  assert.ok(blank.generated && blank.token.length > 40);
  assert.equal(checkRequest(blank, new Headers({ host: "localhost" })).status, 401);
  assert.throws(() => auth("127.0.0.1", { TOOLKILN_TOKEN: "two words" }), /TOOLKILN_TOKEN/);
  assert.throws(() => auth("127.0.0.1", { TOOLKILN_HOSTS: "*" }), /TOOLKILN_HOSTS/);
});
