import assert from "node:assert/strict";
import { cliIn } from "../cli/commands.ts";
import { lacks } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";
import { serveShop } from "./remote_shop.ts";
import { addServer, openWithRelay, TOKEN } from "./setup.ts";

const BIG = 9007199254740993n;

for (const modern of [false, true]) {
  Deno.test(`a remote server of the ${modern ? "modern" : "older"} protocol is called`, async () => {
    using space = scratch();
    await using shop = serveShop({ modern, key: TOKEN });
    await addServer(space, "shop", { url: shop.url, values: { "X-Api-Key": TOKEN } });
    await using kiln = await openWithRelay(space, ["shop/*"]);
    assert.deepEqual(await kiln.one("shop/structured", { id: BIG }), { id: BIG });
    assert.equal((await kiln.one("shop/get_order", { id: BIG })).id, BIG);
    assert.equal((await kiln.one("shop/whoami")).token, "[masked X-Api-Key]");
    assert.match((await kiln.one("shop/refuse")).error, /Out of stock/);
    if (!modern) assert.match((await kiln.one("shop/drop")).error, /ended before/);

    // A restart forgets every session.
    shop.sessions.clear();
    const ids = Array.from({ length: 100 }, (_, id) => id);
    const orders = await kiln.all(ids.map((id) => ["shop/get_order", { id }]));
    assert.deepEqual(orders.map(({ id, error }) => id ?? error), ids);
    await shop.stop();
    assert.match((await kiln.one("shop/status")).error, /"shop\/status" failed.*refused/);
  });
}

Deno.test(
  { name: "OAuth signs in, renews a token once, and masks it", ignore: lacks("curl") },
  async () => {
    using space = scratch();
    await using shop = serveShop({ modern: true, oauth: true });
    const browser = space.write("browser", '#!/bin/sh\nexec curl -sL --noproxy "*" "$1"\n');
    Deno.chmodSync(browser, 0o755);
    const [cli, options] = [cliIn(space), { env: { BROWSER: browser } }];
    const added = await cli.json(["server", "add", "shop", "--url", shop.url], options);
    assert.deepEqual(added, { name: "shop", status: "added" });
    await using kiln = await openWithRelay(space, ["shop/*"]);
    assert.equal((await kiln.one("shop/whoami")).token, "[masked access_token]");

    shop.accessToken = "expired";
    const replies = await kiln.all(Array(20).fill(["shop/whoami"]));
    assert.deepEqual(replies.map(({ token }) => token), Array(20).fill("[masked access_token]"));
    assert.equal(shop.grants, 2);

    shop.accessToken = shop.refreshToken = "revoked";
    assert.match((await kiln.one("shop/whoami")).error, /sign in.*server login shop/);
    assert.match(await cli.ok(["server", "login", "shop"], options), /Signed in/);
    assert.equal((await kiln.one("shop/get_order", { id: 1 })).id, 1);
  },
);
