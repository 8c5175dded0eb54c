import { Buffer } from "node:buffer";
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import * as zlib from "node:zlib";
import { delay } from "../../lib/concurrency/delay.ts";

/** It has characters that a URL, a form and JSON each quote in their own way. */
export const KEY = "sk-live/CANARY+0123456789=$&abcdef";

const COMPRESSORS = {
  gzip: zlib.gzipSync,
  deflate: zlib.deflateSync,
  br: zlib.brotliCompressSync,
  zstd: zlib.zstdCompressSync,
  unknown: (text) => Buffer.from(text).reverse(),
};

/** Makes an authority in `folder`, and a certificate from it for the loopback and api.test. */
export function makeCertificates(folder) {
  const issue = (name, ...options) =>
    execFileSync("openssl", [
      ..."req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" "),
      ...["-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.pem`, ...options],
    ], { cwd: folder, stdio: "ignore" });
  issue("authority", "-addext", "keyUsage=critical,keyCertSign");
  issue(
    "host",
    ...["-CA", "authority.pem", "-CAkey", "authority.key", "-addext", "basicConstraints=CA:FALSE"],
    ...["-addext", "subjectAltName=DNS:localhost,DNS:api.test,IP:127.0.0.1"],
  );
  const read = (name) => Deno.readTextFileSync(join(folder, name));
  return {
    authority: join(folder, "authority.pem"),
    cert: read("host.pem"),
    key: read("host.key"),
  };
}

/** Sets variables of this process, which is the server in these tests, until disposal. */
export function withVariables(variables) {
  const before = Object.keys(variables).map((name) => [name, Deno.env.get(name)]);
  const set = ([name, value]) => value ? Deno.env.set(name, value) : Deno.env.delete(name);
  Object.entries(variables).forEach(set);
  return { [Symbol.dispose]: () => before.forEach(set) };
}

/**
 * Starts a web API on the loopback that records each request in `seen`, and echoes what it is sent
 * in every way that a host might. With `repositories` it also serves Git from that folder.
 */
export async function mockApi({ tls, repositories } = {}) {
  const seen = [];
  const sockets = new Set();
  const resumed = Promise.withResolvers();
  const record = ({ method, url, headers }, body = "") => {
    const query = Object.fromEntries(new URL(url, "http://mock").searchParams);
    seen.push({ method, path: url.split("?")[0], query, headers, body: body.toString() });
    return seen.at(-1);
  };
  async function answer(request, response) {
    const body = Buffer.concat(await Array.fromAsync(request));
    const { path, query, headers } = record(request, body);
    const echo = JSON.stringify({ url: request.url, query, headers, body: body.toString() });
    if (path.includes(".git/")) return serveGit(request, response, { body, repositories });
    if (path === "/redirect") return response.writeHead(302, { location: query.to }).end();
    if (path === "/moved") {
      return response.writeHead(302, { location: request.url.replace("/moved", "/") }).end();
    }
    if (path === "/expired") return response.writeHead(401).end();
    if (path === "/mirror") {
      return response.writeHead(200, { "content-length": body.length }).end(body);
    }
    if (path === "/resume") resumed.resolve();
    if (path === "/events") {
      return response.write("first"), resumed.promise.then(() => response.end("last"));
    }
    if (path === "/large") {
      const text = `${"x".repeat(3_000_000)}${echo}`;
      return response.writeHead(200, { "content-length": text.length }).end(text);
    }
    if (path !== "/echo") return response.end("ok");
    const coded = query.coding ? COMPRESSORS[query.coding](echo) : Buffer.from(echo);
    response.writeHead(200, `Saw ${headers.authorization}`, {
      "x-saw": `${headers.authorization}`,
      ...query.coding && { "content-encoding": query.coding },
    });
    for (let at = 0; query.split && at < coded.length; at += 13) {
      response.write(coded.subarray(at, at + 13));
      await delay(0);
    }
    response.end(query.split ? undefined : coded);
  }
  const server = tls ? createSecureServer(tls, answer) : createServer(answer);
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {}).setNoDelay()));
  server.on("upgrade", (request, socket) => echoOverWebSocket(record(request), socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return {
    seen,
    port,
    host: `localhost:${port}`,
    url: `${tls ? "https" : "http"}://localhost:${port}`,
    async [Symbol.asyncDispose]() {
      sockets.forEach((socket) => socket.destroy());
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** Answers the client's first frame with its key, in two fragments with a ping between them. */
function echoOverWebSocket({ headers, query }, socket) {
  socket.on("error", () => {});
  if (query.decline) return socket.end("HTTP/1.1 403 No\r\nContent-Length: 2\r\n\r\nno");
  const accept = createHash("sha1")
    .update(`${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest("base64");
  socket.write(
    "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
      `Sec-WebSocket-Accept: ${accept}\r\n\r\n`,
  );
  const frame = (first, text) => Buffer.from([first, text.length, ...Buffer.from(text)]);
  socket.once("data", () => {
    const [start, rest] = [query.token.slice(0, 9), query.token.slice(9)];
    socket.end(
      Buffer.concat([frame(1, start), frame(0x89, ""), frame(0x80, rest), frame(0x88, "")]),
    );
  });
}

async function serveGit({ url, method, headers }, response, { body, repositories }) {
  if (headers.authorization !== `Basic ${btoa(`me:${KEY}`)}`) {
    return response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
  }
  const [PATH_INFO, QUERY_STRING = ""] = url.split("?");
  const env = {
    PATH: Deno.env.get("PATH"),
    GIT_PROJECT_ROOT: repositories,
    GIT_HTTP_EXPORT_ALL: "1",
    REMOTE_USER: "me",
    REQUEST_METHOD: method,
    CONTENT_TYPE: headers["content-type"] ?? "",
    HTTP_CONTENT_ENCODING: headers["content-encoding"] ?? "",
    PATH_INFO,
    QUERY_STRING,
  };
  const backend = spawn("git", ["http-backend"], { env });
  backend.stdin.on("error", () => {}).end(body);
  const [chunks] = await Promise.all([Array.fromAsync(backend.stdout), once(backend, "close")]);
  const output = Buffer.concat(chunks);
  const end = output.indexOf("\r\n\r\n");
  const fields = output.subarray(0, end).toString().split("\r\n").map((line) => line.split(": "));
  response.writeHead(200, Object.fromEntries(fields)).end(output.subarray(end + 4));
}
