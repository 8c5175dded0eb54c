import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { HostAllowlist } from "../../../lib/network/host_allowlist.ts";
import { LoopbackServer } from "../../../lib/network/loopback_server.ts";
import { serveProxy } from "../../../lib/network/proxy.ts";
import { proxyVariables } from "../../../lib/sandbox/network_environment.ts";
import { boundProject } from "../../secrets/bound_tool.ts";
import { KEY } from "../../secrets/mock_api.ts";
import { lacks } from "../../support/runtimes.ts";

const ignore = Deno.build.os !== "linux" || ["python3", "ruby", "curl", "git"].some(lacks);

/** Each makes the same five requests to URL, with the variable KEY. */
const library = (name) =>
  `import os, ${name}
def main():
    key = os.environ["KEY"]
    ${name}.get("URL/", headers={"Authorization": f"Bearer {key}"})
    ${name}.get("URL/", headers={"X-Api-Key": key})
    ${name}.get("URL/", params={"api_key": key})
    ${name}.get("URL/", auth=("me", key))
    return ${name}.post("URL/", data={"grant_type": "client_credentials", "client_secret": key}).text`;

const CLIENTS = {
  fetch: [
    "javascript",
    `export async function main() {
    const key = process.env.KEY;
    const send = async (path, init) => await (await fetch("URL" + path, init)).text();
    await send("/", { headers: { authorization: "Bearer " + key } });
    await send("/", { headers: { "x-api-key": key } });
    await send("/?" + new URLSearchParams({ api_key: key }));
    await send("/", { headers: { authorization: "Basic " + btoa("me:" + key) } });
    const body = new URLSearchParams({ grant_type: "client_credentials", client_secret: key });
    return await send("/", { method: "POST", body });
  }`,
  ],
  urllib: [
    "python",
    `import base64, os
from urllib.parse import urlencode
from urllib.request import Request, urlopen
def send(path, headers={}, data=None):
    return urlopen(Request("URL" + path, data, headers)).read().decode()
def main():
    key = os.environ["KEY"]
    send("/", {"Authorization": f"Bearer {key}"})
    send("/", {"X-Api-Key": key})
    send("/?" + urlencode({"api_key": key}))
    send("/", {"Authorization": "Basic " + base64.b64encode(f"me:{key}".encode()).decode()})
    return send("/", {}, urlencode({"grant_type": "client_credentials", "client_secret": key}).encode())`,
  ],
  requests: ["python", library("requests")],
  httpx: ["python", library("httpx")],
  "Net::HTTP": [
    "ruby",
    `require "net/http"
def main
  key = ENV["KEY"]
  Net::HTTP.get(URI("URL/"), "Authorization" => "Bearer #{key}")
  Net::HTTP.get(URI("URL/"), "X-Api-Key" => key)
  Net::HTTP.get(URI("URL/?" + URI.encode_www_form(api_key: key)))
  Net::HTTP.get(URI("URL/"), "Authorization" => "Basic " + ["me:#{key}"].pack("m0"))
  Net::HTTP.post_form(URI("URL/"), grant_type: "client_credentials", client_secret: key).body
end`,
  ],
  curl: [
    "bash",
    `get() { curl -fsS "$@" >/dev/null; }
get -H "Authorization: Bearer $KEY" URL/
get -H "X-Api-Key: $KEY" URL/
get -G --data-urlencode "api_key=$KEY" URL/
get -u "me:$KEY" URL/
curl -fsS -d grant_type=client_credentials --data-urlencode "client_secret=$KEY" URL/`,
  ],
};

for (const [client, [language, source]] of Object.entries(CLIENTS)) {
  Deno.test(`${client} sends a bound secret in every usual way`, { ignore }, async () => {
    await using project = await boundProject({ binding: { body: true } });
    const { api, kiln } = project;
    const name = await project.add(language, source.replace(/\bURL\b/g, api.url));
    assert.equal(await kiln.result(name), "ok");
    const [bearer, header, query, basic, exchange] = api.seen;
    assert.equal(bearer.headers.authorization, `Bearer ${KEY}`);
    assert.equal(header.headers["x-api-key"], KEY);
    assert.equal(query.query.api_key, KEY);
    assert.equal(basic.headers.authorization, `Basic ${btoa(`me:${KEY}`)}`);
    assert.equal(new URLSearchParams(exchange.body).get("client_secret"), KEY);
  });
}

Deno.test("git clones and pushes over HTTPS with a bound secret", { ignore }, async () => {
  await using project = await boundProject();
  const { api, kiln, repositories } = project;
  const git = (...args) => execFileSync("git", args, { encoding: "utf8", stdio: "pipe" });
  git("init", "--bare", "--initial-branch=main", `${repositories}/app.git`);
  const remote = `"https://me:$KEY@${api.host}/app.git"`;
  const source = `set -e; cd "$TMPDIR"
git clone -q ${remote} first; cd first
head -c 3000000 /dev/urandom >large; git add large
git -c user.name=a -c user.email=a@a.test commit -qm "Add a file"; git push -q origin HEAD:main
cd ..; git clone -q ${remote} second; cmp first/large second/large; echo same`;
  assert.equal(await kiln.result(await project.add("bash", source)), "same");
  assert.equal(git("-C", `${repositories}/app.git`, "log", "--format=%s"), "Add a file\n");
});

Deno.test(
  "a proxy with a password, as on macOS, serves only clients that have it",
  { ignore },
  async () => {
    await using project = await boundProject();
    const { api, tls, space } = project;
    const login = "toolkiln:a-password";
    const allowlist = new HostAllowlist([api.host], () => {});
    const proxy = new LoopbackServer((client) => serveProxy(client, allowlist, { login }));
    await using stack = new AsyncDisposableStack();
    stack.defer(() => proxy.close());
    const commands = [
      ["curl", "-fsS", api.url],
      ["git", "-c", "credential.helper=", "ls-remote", `${api.url}/none.git`],
      ["python3", "-c", `import urllib.request as r; r.urlopen("${api.url}")`],
      ["python3", "-c", `import requests; requests.get("${api.url}")`],
      [Deno.execPath(), "eval", "--no-config", `await fetch("${api.url}")`],
    ];
    const trust = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "DENO_CERT"];
    for (const [program, ...args] of commands) {
      for (const given of ["toolkiln:wrong", login]) {
        const env = {
          ...Object.fromEntries(trust.map((name) => [name, tls.authority])),
          ...proxyVariables(proxy.open(), { login: given, loopbackToo: true }),
          PATH: Deno.env.get("PATH"),
          HOME: space.home,
          GIT_TERMINAL_PROMPT: "0",
        };
        api.seen.length = 0;
        await new Deno.Command(program, { args, env, clearEnv: true, cwd: space.home }).output();
        assert.equal(api.seen.length > 0, given === login, `${program} ${args} as ${given}`);
      }
    }
  },
);
