import { once } from "node:events";
import type { Duplex } from "node:stream";
import { connect } from "node:tls";
import { stripBrackets } from "../addresses.ts";
import { dial, dialProxy, isSuccess, type Peer, peerOf, requestTunnel } from "../dial.ts";
import { isAddress } from "../scopes.ts";
import { PeerStream } from "./peer_stream.ts";
import type { Trust } from "./trust.ts";

/** Where a tool's connection leads. The allowlist has allowed it. */
export interface Route {
  /** The host that the tool asked the proxy for, or the address to which it connected. */
  host: string;
  /** The hosts with a binding that the tool may mean by `host`. */
  names: string[];
  port: number;
  addresses: string[];
  /** The user's own proxy, if the connection goes through one. */
  proxy?: URL;
  /** Aborts when the tool's connection has been served. */
  signal: AbortSignal;
}

export async function openRoute({ host, port, addresses, proxy, signal }: Route): Promise<Peer> {
  if (!proxy) return peerOf(await dial(addresses, port, signal));
  const peer = peerOf(await dialProxy(proxy, signal));
  try {
    const status = await requestTunnel(peer, proxy, `${host}:${port}`);
    if (isSuccess(status)) return peer;
    throw new Error(`Your proxy answered ${status}.`);
  } catch (error) {
    peer.connection.close();
    throw error;
  }
}

/** Connects with TLS, and throws unless the peer proves that it is `host`. */
export async function openVerified(route: Route, host: string, trust: Trust): Promise<Duplex> {
  const peer = await openRoute(route);
  const hostname = stripBrackets(host);
  // `Deno.startTls` is many times as quick, but it cannot run within another TLS connection.
  if (route.proxy?.protocol === "https:") {
    const servername = isAddress(host) ? undefined : host;
    const socket = new PeerStream(peer);
    const secure = connect({ socket, host: hostname, servername, ca: trust.all });
    await once(secure, "secureConnect");
    return secure;
  }
  const plain = peer.connection as Deno.TcpConn;
  const secure = await Deno.startTls(plain, { hostname, caCerts: trust.added });
  const stream = new PeerStream(peerOf(secure));
  const abandon = (): void => void stream.destroy();
  route.signal.addEventListener("abort", abandon);
  try {
    await secure.handshake();
    return stream;
  } catch (error) {
    abandon();
    throw error;
  } finally {
    route.signal.removeEventListener("abort", abandon);
  }
}
