import { stripBrackets } from "./addresses.ts";
import type { HostAllowlist } from "./host_allowlist.ts";
import {
  copyBody,
  framingOf,
  type Head,
  parseRequest,
  type ProxyRequest,
  readHead,
  writeHead,
} from "./http_message.ts";
import type { Client } from "./loopback_server.ts";
import { Reader, type Sink, writeAll } from "./reader.ts";
import { credentialsFor, findParentProxy } from "./parent_proxy.ts";

const HOP_BY_HOP = /^(connection|keep-alive|upgrade|proxy-.*)$/i;
const DISCARD: Sink = { write: ({ length }) => Promise.resolve(length) };

interface Peer {
  connection: Deno.Conn;
  reader: Reader;
}

interface Route {
  client: Peer;
  target: Peer;
  request: ProxyRequest;
  /** The user's own proxy, if `target` is connected to it instead of to the host. */
  proxy?: URL;
}

/**
 * Serves one request as an HTTP proxy that connects only where the allowlist permits. A failed
 * CONNECT gets an error status. A failed plain request gets no reply, because the tool would
 * mistake the proxy's status for the host's.
 */
export async function serveProxy(
  { connection, signal }: Client,
  allowlist: HostAllowlist,
): Promise<void> {
  const client = { connection, reader: new Reader(connection) };
  const head = await readHead(client.reader);
  const request = parseRequest(head.start);
  const { host, port, plain } = request;
  const fail = async (status: string): Promise<void> => {
    if (!plain) await writeAll(connection, `HTTP/1.1 ${status}\r\nContent-Length: 0\r\n\r\n`);
  };
  const addresses = await allowlist.addressesOf(host, port);
  if (!addresses) return await fail(`403 No net permission for ${host}:${port}`);
  const proxy = findParentProxy({ host, port, secure: !plain });
  const dialled = proxy ? dialProxy(proxy, signal) : dial(addresses, port, signal);
  using onward = await dialled.catch(() => undefined);
  if (!onward) return await fail(`502 Could not reach ${proxy ? "your proxy" : `${host}:${port}`}`);
  signal.throwIfAborted();
  signal.addEventListener("abort", () => onward[Symbol.dispose]());
  const route = {
    client,
    target: { connection: onward, reader: new Reader(onward) },
    request,
    proxy,
  };
  await (plain ? forward(route, head) : tunnel(route));
}

async function tunnel({ client, target, request, proxy }: Route): Promise<void> {
  let start = "HTTP/1.1 200 Connected";
  if (proxy) {
    const authority = `${request.host}:${request.port}`;
    const headers: Head["headers"] = [["Host", authority], ...credentialsFor(proxy)];
    await writeHead(target.connection, { start: `CONNECT ${authority} HTTP/1.1`, headers });
    start = (await readHead(target.reader)).start;
  }
  await writeHead(client.connection, { start, headers: [] });
  if (!/^\S+ 2/.test(start)) return;
  await Promise.all([[client, target], [target, client]].map(async ([from, to]) => {
    await from.reader.copy(to.connection);
    await to.connection.closeWrite();
  }));
}

async function forward({ client, target, request, proxy }: Route, head: Head): Promise<void> {
  const { method, path, version } = request.plain!;
  const framing = framingOf(head);
  const authority = request.port === 80 ? request.host : `${request.host}:${request.port}`;
  await writeHead(target.connection, {
    start: `${method} ${proxy ? `http://${authority}` : ""}${path} ${version}`,
    headers: [
      ["Host", authority],
      ...headersToForward(head).filter(([name]) => name.toLowerCase() !== "host"),
      ...(proxy ? credentialsFor(proxy) : []),
    ],
  });
  const sent = copyBody(client.reader, target.connection, framing).then(async () => {
    // When the tool hangs up, the host must be told, or a slow one would keep the connection.
    await client.reader.copy(DISCARD);
    await target.connection.closeWrite();
  });
  const answered = relayResponse(target, client);
  // A host may answer before it has taken the whole body.
  await Promise.race([answered, sent.then(() => answered)]);
}

async function relayResponse(target: Peer, client: Peer): Promise<void> {
  let head = await readHead(target.reader);
  for (; /^\S+ 1/.test(head.start); head = await readHead(target.reader)) {
    await writeHead(client.connection, head);
  }
  await writeHead(client.connection, { ...head, headers: headersToForward(head) });
  await target.reader.copy(client.connection);
}

/** Drops hop-by-hop headers and disables keep-alive, because each request must be checked. */
function headersToForward({ headers }: Head): Head["headers"] {
  return [...headers.filter(([name]) => !HOP_BY_HOP.test(name)), ["Connection", "close"]];
}

/** Connects to the addresses that were checked, since a second lookup could give other ones. */
async function dial(addresses: string[], port: number, signal: AbortSignal): Promise<Deno.TcpConn> {
  for (const address of addresses) {
    const connection = await Deno.connect({ hostname: stripBrackets(address), port, signal }).catch(
      () => {},
    );
    connection?.setNoDelay();
    if (connection) return connection;
  }
  throw new Error("No address answered.");
}

async function dialProxy(proxy: URL, signal: AbortSignal): Promise<Deno.Conn> {
  const secure = proxy.protocol === "https:";
  const connection = await dial(
    [proxy.hostname],
    Number(proxy.port || (secure ? 443 : 80)),
    signal,
  );
  return secure
    ? await Deno.startTls(connection, { hostname: stripBrackets(proxy.hostname) })
    : connection;
}
