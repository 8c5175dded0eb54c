import { stripBrackets } from "./addresses.ts";
import { type Head, readHead, writeHead } from "./http_message.ts";
import { credentialsFor } from "./parent_proxy.ts";
import { Reader } from "./reader.ts";

/** One end of a connection. Its bytes must be taken from `reader`, which may have read ahead. */
export interface Peer {
  connection: Deno.Conn;
  reader: Reader;
}

export function peerOf(connection: Deno.Conn): Peer {
  return { connection, reader: new Reader(connection) };
}

/** Connects to the addresses that were checked, since a second lookup could give other ones. */
export async function dial(
  addresses: string[],
  port: number,
  signal: AbortSignal,
): Promise<Deno.TcpConn> {
  for (const address of addresses) {
    const connection = await Deno.connect({ hostname: stripBrackets(address), port, signal }).catch(
      () => {},
    );
    connection?.setNoDelay();
    if (connection) return connection;
  }
  throw new Error("No address answered.");
}

export async function dialProxy(proxy: URL, signal: AbortSignal): Promise<Deno.Conn> {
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

/** Asks the user's proxy, to which `peer` is connected, for a tunnel. Returns its status line. */
export async function requestTunnel(peer: Peer, proxy: URL, authority: string): Promise<string> {
  const headers: Head["headers"] = [["Host", authority], ...credentialsFor(proxy)];
  await writeHead(peer.connection, { start: `CONNECT ${authority} HTTP/1.1`, headers });
  return (await readHead(peer.reader)).start;
}

export function isSuccess(statusLine: string): boolean {
  return /^\S+ 2/.test(statusLine);
}

/** Closes the connection when `signal` aborts, which may have happened already. */
export function closeOnAbort(connection: Deno.Conn, signal: AbortSignal): void {
  if (signal.aborted) connection[Symbol.dispose]();
  signal.throwIfAborted();
  signal.addEventListener("abort", () => connection[Symbol.dispose]());
}

/** Copies bytes both ways, until both peers have finished. */
export async function splice(one: Peer, other: Peer): Promise<void> {
  await Promise.all([[one, other], [other, one]].map(async ([from, to]) => {
    await from.reader.copy(to.connection);
    await to.connection.closeWrite();
  }));
}
