import assert from "node:assert/strict";
import { catalogOf, tool } from "../support/entries.ts";
import { nginx } from "../support/nginx.ts";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { connect, listen, SDK_CLIENTS } from "../support/server.ts";
import { until } from "../support/until.ts";

const ignore = Deno.build.os !== "linux" || lacks("nginx");

Deno.test(
  "two replicas behind nginx lose no call when one stops under load",
  { ignore },
  async () => {
    const body = "await new Promise((go) => setTimeout(go, 10)); return args.n * 2;";
    const catalog = catalogOf([tool("double", body)]);
    using here = scratch(catalog);
    using there = scratch(catalog);
    const flags = ["--read-only", "--trust-catalog"];
    await using first = await listen(here, { flags });
    await using second = await listen(there, { flags });
    const hosts = [first, second].map(({ url }) => new URL(url).host);
    await using proxy = await nginx(here, (port) => `
    upstream toolkiln { server ${hosts[0]}; server ${hosts[1]}; }
    server {
      listen 127.0.0.1:${port};
      location /mcp {
        proxy_pass http://toolkiln;
        proxy_http_version 1.1;
        proxy_set_header Host $host;
        proxy_next_upstream error http_503 non_idempotent;
        proxy_read_timeout 330s;
        client_max_body_size 64m;
      }
    }`);
    const http = { url: proxy.url, token: first.token };
    await using older = await connect(here, { client: SDK_CLIENTS[0], http });
    await using newer = await connect(here, { client: SDK_CLIENTS[1], http });

    let [sent, answered, enough] = [0, 0, Infinity];
    const load = Promise.all([older, newer, older, newer].map(async (kiln) => {
      while (answered < enough) {
        const n = sent++;
        assert.equal(await kiln.result("double", { n }), n * 2);
        answered++;
      }
    }));
    const stop = async () => {
      const served = (host) => proxy.log().split(`${host} 200`).length;
      try {
        await until(
          () => hosts.every((host) => served(host) > 20),
          "both replicas to serve",
          60_000,
        );
        assert.equal((await first.stop()).code, 0);
      } finally {
        enough = answered + 40;
      }
    };
    await Promise.all([load, stop()]);
    assert.equal(answered, sent);
    assert.doesNotMatch(proxy.log(), / 5\d\d$/m);
  },
);
