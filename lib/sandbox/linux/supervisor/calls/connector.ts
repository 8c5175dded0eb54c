import { addressBytes, canonicalAddress } from "../../../../network/addresses.ts";
import { type ConnectionHandler, LoopbackServer } from "../../../../network/loopback_server.ts";
import { serveDns } from "../../../../network/dns.ts";
import { HostAllowlist } from "../../../../network/host_allowlist.ts";
import { serveProxy } from "../../../../network/proxy.ts";
import { VIRTUAL_PROXY_PORT } from "../../../network_environment.ts";
import { close, readProc, readProcLink } from "../../kernel/descriptors.ts";
import { Errno, must, syscall } from "../../kernel/libc.ts";
import {
  AF_INET,
  AF_INET6,
  ERROR,
  F_SETFL,
  O_CLOEXEC,
  O_NONBLOCK,
  SOCK_STREAM,
  SOL_SOCKET,
  SYS,
} from "../../kernel/numbers.ts";
import { BROKEN, watch, WRITABLE } from "../../kernel/poller.ts";
import type { Notification } from "../notification.ts";

const LOOPBACK = "127.0.0.1";
/** With no resolv.conf to read, the C library asks for names at this port of the loopback. */
const DNS_PORT = 53;
const SO_ERROR = 4;
const [IPPROTO_TCP, TCP_NODELAY] = [6, 1];
const MAX_PENDING = 512;
const MAX_REMEMBERED = 4096;

interface Endpoint {
  host: string;
  port: number;
}

/**
 * Makes a tree's connections. The server connects a socket of its own to the address that it
 * checked, and puts that in the place of the tool's, so the tool cannot change the address after
 * the check.
 */
export class Connector {
  readonly #allowlist: HostAllowlist;
  readonly #services: Map<number, LoopbackServer>;
  /**
   * Some clients learn the outcome by calling `connect` again. This holds that answer for each
   * socket.
   */
  readonly #outcomes = new Map<string, Promise<number>>();
  readonly #pending = new Set<() => void>();
  #closed = false;

  constructor(scopes: string[], refused: (value: string) => void) {
    const allowlist = this.#allowlist = new HostAllowlist(scopes, refused);
    const services: [number, ConnectionHandler][] = [
      [DNS_PORT, (client) => serveDns(client, allowlist)],
      [VIRTUAL_PROXY_PORT, (client) => serveProxy(client, allowlist)],
    ];
    this.#services = new Map(
      services.map(([port, serve]) => [port, new LoopbackServer(serve, new Set())]),
    );
  }

  /** Returns the call's result: 0, or a negated error number. */
  async connect(call: Notification): Promise<number> {
    const target = call.int(0);
    const identity = readProcLink(`${call.thread}/fd/${target}`);
    if (!identity.startsWith("socket:")) return -ERROR.ENOTSOCK;
    const earlier = this.#outcomes.get(identity);
    if (earlier) return await earlier;
    const wanted = endpointOf(call);
    const info = readProc(`${call.thread}/fdinfo/${target}`);
    const flags = parseInt(/^flags:\s*(\d+)/m.exec(info)?.[1] ?? "0", 8);
    const service = wanted.host === LOOPBACK ? this.#services.get(wanted.port) : undefined;
    if (!service && !await this.#allowlist.allowsAddress(wanted.host, wanted.port)) {
      return -ERROR.EACCES;
    }
    if (this.#closed || this.#pending.size >= MAX_PENDING) return -ERROR.EAGAIN;

    const socket = dial(service ? { host: LOOPBACK, port: service.open() } : wanted);
    service?.expect(localPort(socket));
    const handOver = (): void => call.replaceDescriptor(socket, target, Boolean(flags & O_CLOEXEC));
    if (flags & O_NONBLOCK) {
      // The error stays on the socket for the tool to read.
      const outcome = this.#whenSettled(
        socket,
        (broken) => broken ? -ERROR.ECONNREFUSED : -ERROR.EISCONN,
      );
      this.#remember(socket, outcome);
      handOver();
      return -ERROR.EINPROGRESS;
    }
    return await this.#whenSettled(socket, (broken) => {
      if (broken) return -(pendingError(socket) || ERROR.ECONNREFUSED);
      syscall(SYS.fcntl, socket, F_SETFL, 0);
      handOver();
      return 0;
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const abandon of this.#pending) abandon();
    await Promise.all([...this.#services.values()].map((service) => service.close()));
  }

  #remember(socket: number, outcome: Promise<number>): void {
    this.#outcomes.set(readProcLink(`self/fd/${socket}`), outcome);
    const [oldest] = this.#outcomes.keys();
    if (this.#outcomes.size > MAX_REMEMBERED) this.#outcomes.delete(oldest);
  }

  /** Waits until the socket has connected or failed, and closes the server's copy after `then`. */
  #whenSettled(socket: number, then: (broken: boolean) => number): Promise<number> {
    return new Promise((resolve, reject) => {
      const settle = (events = BROKEN): void => {
        this.#pending.delete(settle);
        try {
          resolve(then(Boolean(events & BROKEN)));
        } catch (error) {
          reject(error);
        }
        watching.close();
      };
      const watching = watch(socket, WRITABLE, settle);
      this.#pending.add(settle);
    });
  }
}

function endpointOf(call: Notification): Endpoint {
  const length = call.int(2);
  if (length < 16 || length > 128) throw new Errno(ERROR.EACCES);
  const address = call.bytes(1, length);
  const family = address[0] | address[1] << 8;
  const port = address[2] << 8 | address[3];
  if (family === AF_INET) return { host: canonicalAddress(address.subarray(4, 8)), port };
  if (family === AF_INET6 && length >= 24) {
    return { host: canonicalAddress(address.subarray(8, 24)), port };
  }
  throw new Errno(ERROR.EACCES);
}

/** Returns a socket that has begun to connect. */
function dial({ host, port }: Endpoint): number {
  const bytes = addressBytes(host);
  const family = bytes.length === 4 ? AF_INET : AF_INET6;
  const address = new Uint8Array(28);
  address.set([family, 0, port >> 8, port & 0xff]);
  address.set(bytes, family === AF_INET ? 4 : 8);
  const socket = syscall(SYS.socket, family, SOCK_STREAM | O_NONBLOCK | O_CLOEXEC, 0);
  if (socket < 0) throw new Errno(-socket);
  // Options that the tool set went with its own socket. This is the one that clients rely on.
  syscall(SYS.setsockopt, socket, IPPROTO_TCP, TCP_NODELAY, Int32Array.of(1), 4);
  const result = syscall(SYS.connect, socket, address, address.length);
  if (result === 0 || result === -ERROR.EINPROGRESS) return socket;
  close(socket);
  throw new Errno(-result);
}

function localPort(socket: number): number {
  const address = new Uint8Array(28);
  must(syscall(SYS.getsockname, socket, address, Int32Array.of(28)), "read a socket's port");
  return address[2] << 8 | address[3];
}

function pendingError(socket: number): number {
  const error = new Int32Array(1);
  syscall(SYS.getsockopt, socket, SOL_SOCKET, SO_ERROR, error, Int32Array.of(4));
  return error[0];
}
