import assert from "node:assert/strict";
import * as fc from "fast-check";
import { replyTo } from "../../lib/network/dns.ts";
import { HostAllowlist } from "../../lib/network/host_allowlist.ts";
import { copyBody, framingOf, parseRequest, readHead } from "../../lib/network/http_message.ts";
import { LoopbackServer } from "../../lib/network/loopback_server.ts";
import { serveProxy } from "../../lib/network/proxy.ts";
import { Reader, writeAll } from "../../lib/network/reader.ts";
import { until } from "../support/until.ts";
import { httpCanary } from "../sandbox/canary_servers.ts";

/** Parses a request that arrives `step` bytes at a time. */
async function parse(text, step = 7) {
  let left = new TextEncoder().encode(text);
  const reader = new Reader({
    read(buffer) {
      const piece = left.subarray(0, step);
      buffer.set(piece);
      left = left.subarray(step);
      return Promise.resolve(piece.length || null);
    },
  });
  const head = await readHead(reader);
  const request = parseRequest(head.start);
  let body = "";
  const sink = {
    write: (data) => (body += new TextDecoder().decode(data), Promise.resolve(data.length)),
  };
  await copyBody(reader, sink, framingOf(head));
  return { ...request, head, body };
}

async function ask(port, text) {
  using connection = await Deno.connect({ hostname: "127.0.0.1", port });
  await writeAll(connection, text);
  const chunks = [];
  const sink = {
    write: (data) => (chunks.push(new TextDecoder().decode(data)), Promise.resolve(data.length)),
  };
  await new Reader(connection).copy(sink).catch(() => {});
  return chunks.join("");
}

Deno.test("the proxy's parser ends on any input, with a clean request or a plain error", async () => {
  const valid =
    "POST http://a.test:81/x HTTP/1.1\r\nA: b\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n";
  assert.equal(
    (await parse(`${valid}GET http://b.test/ HTTP/1.1\r\n\r\n`)).body,
    "2\r\nhi\r\n0\r\n\r\n",
  );
  const piece = fc.oneof(
    fc.string({ unit: "binary", maxLength: 3 }),
    fc.constantFrom("\r", "\n", " ", "@", ":", "*", "f"),
  );
  const edits = fc.array(fc.tuple(fc.nat(valid.length), fc.nat(3), piece), { maxLength: 3 });
  const property = fc.asyncProperty(
    edits,
    fc.integer({ min: 1, max: 99 }),
    async (changes, step) => {
      const text = changes.reduce(
        (all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut),
        valid,
      );
      const parsed = await parse(text, step).catch((error) => {
        assert.ok(!(error instanceof TypeError || error instanceof RangeError), error.stack);
      });
      if (!parsed) return;
      assert.match(parsed.host, /^[\w.-]+$/);
      assert.doesNotMatch([parsed.plain.path, ...parsed.head.headers.flat()].join(), /[\r\n]/);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 1000 });
});

Deno.test("a request that could be read in two ways is refused", async () => {
  const post = (headers) => `POST http://a.test/ HTTP/1.1\r\n${headers}\r\n\r\n0\r\n\r\n`;
  await assert.rejects(parse(post("Content-Length: 1\r\nTransfer-Encoding: chunked")), /unclear/);
  await assert.rejects(parse(post("Content-Length: 1\r\nContent-Length: 2")), /unclear/);
  await assert.rejects(parse(post("Content-Length : 1")), /malformed/);
  await assert.rejects(parse(post(`A: ${"a".repeat(200_000)}`), 9999), /too long/);
  await assert.rejects(parse("GET http://a.test@b.test/ HTTP/1.1\r\n\r\n"), /not a host/);
});

Deno.test("a query that curl sends unescaped is passed on byte for byte", async () => {
  const { plain } = await parse("GET http://a.test/?q=voilà HTTP/1.1\r\n\r\n");
  assert.equal(plain.path, "/?q=voil\xc3\xa0");
});

Deno.test("the name service answers any question or refuses it", async () => {
  const allowlist = new HostAllowlist(["a"], () => {}, () => Promise.resolve(["10.0.0.1"]));
  const header = Array(12).fill(1);
  assert.deepEqual(
    (await replyTo(Uint8Array.of(...header, 1, 97, 0, 0, 1, 0, 1), allowlist)).slice(-4),
    [10, 0, 0, 1],
  );
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(0, 1, 2, 28, 46, 97, 192)),
    async (rest) => {
      const reply = await replyTo(Uint8Array.of(...header, ...rest), allowlist).catch((error) =>
        assert.match(error.message, /malformed/)
      );
      if (reply?.[7]) assert.equal(rest[1], 97);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 1000 });
});

Deno.test("a host hears that a tool has stopped sending, and can still answer", async () => {
  using host = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const allowlist = new HostAllowlist([`localhost:${host.addr.port}`], () => {});
  const proxy = new LoopbackServer((client) => serveProxy(client, allowlist));
  using tool = await Deno.connect({ hostname: "127.0.0.1", port: proxy.open() });
  await writeAll(tool, `GET http://localhost:${host.addr.port}/ HTTP/1.1\r\n\r\n`);
  await tool.closeWrite();
  using far = await host.accept();
  let heard = false;
  try {
    new Reader(far).copy({ write: (data) => data.length }).then(() => heard = true, () => {});
    await until(() => heard);
    await writeAll(far, "HTTP/1.1 204 Late\r\n\r\n");
    assert.equal((await readHead(new Reader(tool))).start, "HTTP/1.1 204 Late");
  } finally {
    await proxy.close();
  }
});

Deno.test("the proxy passes on one request, to the host that it checked", async () => {
  await using web = httpCanary();
  const refused = [];
  const allowlist = new HostAllowlist([`localhost:${web.port}`], (value) => refused.push(value));
  const [proxy, guarded] = [undefined, new Set()].map((expected) =>
    new LoopbackServer((client) => serveProxy(client, allowlist), expected)
  );
  try {
    const get = (path) =>
      `GET http://localhost:${web.port}${path} HTTP/1.1\r\nHost: other.test\r\n\r\n`;
    assert.match(
      await ask(proxy.open(), get("/first") + get("/second")),
      /Connection: close[^]*canary$/,
    );
    assert.match(
      await ask(proxy.open(), "CONNECT other.localhost:1 HTTP/1.1\r\n\r\n"),
      /^HTTP\/1.1 403/,
    );
    assert.equal(await ask(guarded.open(), get("/stranger")), "");
    assert.deepEqual(web.requests.map(({ url }) => url), [`http://localhost:${web.port}/first`]);
    assert.deepEqual(refused, ["other.localhost:1"]);
  } finally {
    await Promise.all([proxy.close(), guarded.close()]);
  }
});
