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

const FOR_ONE_HOP = /^(connection|keep-alive|upgrade|proxy-.*)$/i;
const NOWHERE: Sink = { write: ({ length }) => Promise.resolve(length) };

interface Side {
  connection: Deno.Conn;
  reader: Reader;
}

interface Route {
  near: Side;
  far: Side;
  request: ProxyRequest;
  /** The user's own proxy, if `far` leads there. */
  proxy?: URL;
}

/**
 * Serves one request as an HTTP proxy that reaches only what the allowlist allows. A plain request that
 * fails gets no reply, because a tool would take a status of ours for the host's own answer.
 */
export async function serveProxy(
  { connection, signal }: Client,
  allowlist: HostAllowlist,
): Promise<void> {
  const near = { connection, reader: new Reader(connection) };
  const head = await readHead(near.reader);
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
  const route = { near, far: { connection: onward, reader: new Reader(onward) }, request, proxy };
  await (plain ? forward(route, head) : tunnel(route));
}

async function tunnel({ near, far, request, proxy }: Route): Promise<void> {
  let start = "HTTP/1.1 200 Connected";
  if (proxy) {
    const target = `${request.host}:${request.port}`;
    const headers: Head["headers"] = [["Host", target], ...credentialsFor(proxy)];
    await writeHead(far.connection, { start: `CONNECT ${target} HTTP/1.1`, headers });
    start = (await readHead(far.reader)).start;
  }
  await writeHead(near.connection, { start, headers: [] });
  if (!/^\S+ 2/.test(start)) return;
  await Promise.all([[near, far], [far, near]].map(async ([from, to]) => {
    await from.reader.copy(to.connection);
    await to.connection.closeWrite();
  }));
}

async function forward({ near, far, request, proxy }: Route, head: Head): Promise<void> {
  const { method, path, version } = request.plain!;
  const framing = framingOf(head);
  const authority = request.port === 80 ? request.host : `${request.host}:${request.port}`;
  await writeHead(far.connection, {
    start: `${method} ${proxy ? `http://${authority}` : ""}${path} ${version}`,
    headers: [
      ["Host", authority],
      ...lastOnConnection(head).filter(([name]) => name.toLowerCase() !== "host"),
      ...(proxy ? credentialsFor(proxy) : []),
    ],
  });
  const sent = copyBody(near.reader, far.connection, framing).then(async () => {
    // A host that is slow to answer must hear that the tool gave up, or the connection would stay.
    await near.reader.copy(NOWHERE);
    await far.connection.closeWrite();
  });
  const answered = relayResponse(far, near);
  // A host may answer before it has taken the whole body.
  await Promise.race([answered, sent.then(() => answered)]);
}

async function relayResponse(far: Side, near: Side): Promise<void> {
  let head = await readHead(far.reader);
  for (; /^\S+ 1/.test(head.start); head = await readHead(far.reader)) {
    await writeHead(near.connection, head);
  }
  await writeHead(near.connection, { ...head, headers: lastOnConnection(head) });
  await far.reader.copy(near.connection);
}

/** Each request needs a check of its own, so no connection carries two. */
function lastOnConnection({ headers }: Head): Head["headers"] {
  return [...headers.filter(([name]) => !FOR_ONE_HOP.test(name)), ["Connection", "close"]];
}

/** By the addresses that were checked, so that a second look-up cannot lead elsewhere. */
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
