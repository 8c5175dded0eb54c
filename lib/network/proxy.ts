import { isLoopback } from "./addresses.ts";
import {
  closeOnAbort,
  dial,
  dialProxy,
  isSuccess,
  type Peer,
  peerOf,
  requestTunnel,
  splice,
} from "./dial.ts";
import type { HostAllowlist } from "./host_allowlist.ts";
import {
  copyBody,
  formatHead,
  framingOf,
  type Head,
  parseRequest,
  type ProxyRequest,
  readHead,
  writeHead,
} from "./http_message.ts";
import type { Interceptor } from "./interception/interceptor.ts";
import type { Client } from "./loopback_server.ts";
import { latin1Bytes, type Sink, writeAll } from "./reader.ts";
import { credentialsFor, findParentProxy } from "./parent_proxy.ts";

const HOP_BY_HOP = /^(connection|keep-alive|upgrade|proxy-.*)$/i;
const DISCARD: Sink = { write: ({ length }) => Promise.resolve(length) };
const CONNECTED = "HTTP/1.1 200 Connected";
/** Git sends its password only after such a challenge. */
const CHALLENGE: Head = {
  start: "HTTP/1.1 407 Proxy Authentication Required",
  headers: [
    ["Proxy-Authenticate", 'Basic realm="toolkiln"'],
    ["Content-Length", "0"],
    ["Connection", "close"],
  ],
};

export interface ProxyOptions {
  /** It takes over the connections to hosts that a secret is bound to. */
  interceptor?: Interceptor;
  /** The `user:password` that a client must give, where other programs can reach the port. */
  login?: string;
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
  { interceptor, login }: ProxyOptions = {},
): Promise<void> {
  const client = peerOf(connection);
  const head = await readHead(client.reader);
  if (login && !givesLogin(head, login)) return await writeHead(connection, CHALLENGE);
  const request = parseRequest(head.start);
  const { host, port, plain } = request;
  const fail = async (status: string): Promise<void> => {
    if (!plain) await writeAll(connection, `HTTP/1.1 ${status}\r\nContent-Length: 0\r\n\r\n`);
  };
  const addresses = await allowlist.addressesOf(host, port);
  if (!addresses) return await fail(`403 No net permission for ${host}:${port}`);
  const proxy = findParentProxy({ host, port, secure: !plain });
  if (interceptor?.binds(host, port) && (!plain || !proxy && addresses.every(isLoopback))) {
    if (plain) client.reader.unread(latin1Bytes(formatHead(asSentToHost(head, request))));
    else await writeHead(connection, { start: CONNECTED, headers: [] });
    return await interceptor.serve(client, { host, names: [host], port, addresses, proxy, signal });
  }
  const dialled = proxy ? dialProxy(proxy, signal) : dial(addresses, port, signal);
  using onward = await dialled.catch(() => undefined);
  if (!onward) return await fail(`502 Could not reach ${proxy ? "your proxy" : `${host}:${port}`}`);
  closeOnAbort(onward, signal);
  const route = { client, target: peerOf(onward), request, proxy };
  await (plain ? forward(route, head) : tunnel(route));
}

/** Digests are compared, so that the time taken tells nothing about the password. */
function givesLogin({ headers }: Head, login: string): boolean {
  const { hash } = process.getBuiltinModule("node:crypto");
  const given = headers.find(([name]) => name.toLowerCase() === "proxy-authorization")?.[1] ?? "";
  return hash("sha256", given.replace(/^basic +/i, "").trim()) === hash("sha256", btoa(login));
}

/** Rewrites a plain request as a client would send it to the host, and as its connection's last. */
function asSentToHost({ headers }: Head, { host, port, plain }: ProxyRequest): Head {
  const upgrades = headers.some(([name]) => name.toLowerCase() === "upgrade");
  const kept = upgrades ? headers : headersToForward({ start: "", headers });
  return {
    start: `${plain!.method} ${plain!.path} ${plain!.version}`,
    headers: [["Host", `${host}:${port}`], ...kept.filter(([name]) => !/^host$/i.test(name))],
  };
}

async function tunnel({ client, target, request: { host, port }, proxy }: Route): Promise<void> {
  const start = proxy ? await requestTunnel(target, proxy, `${host}:${port}`) : CONNECTED;
  await writeHead(client.connection, { start, headers: [] });
  if (isSuccess(start)) await splice(client, target);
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
