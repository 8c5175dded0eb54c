import { type ConnectionHandler, LoopbackServer } from "../../../../network/loopback_server.ts";
import { serveDns } from "../../../../network/dns.ts";
import { HostAllowlist } from "../../../../network/host_allowlist.ts";
import type { Interceptor } from "../../../../network/interception/interceptor.ts";
import { serveProxy } from "../../../../network/proxy.ts";
import { VIRTUAL_PROXY_PORT } from "../../../network_environment.ts";
import { close, readProcLink } from "../../kernel/descriptors.ts";
import { Errno, syscall } from "../../kernel/libc.ts";
import { ERROR, SOL_SOCKET, SYS } from "../../kernel/numbers.ts";
import { BROKEN, watch, WRITABLE } from "../../kernel/poller.ts";
import type { SupervisedTree } from "../family.ts";
import type { Notification } from "../notification.ts";
import { type Endpoint, LOOPBACK, readEndpoint, writeEndpoint } from "../sockets/endpoint.ts";
import type { OwnListeners } from "../sockets/listeners.ts";
import { LoopbackPorts } from "../sockets/loopback.ts";
import {
  familyOf,
  getOption,
  localPort,
  makeSocket,
  setOption,
  ToolSocket,
} from "../sockets/socket.ts";

/** With no resolv.conf to read, the C library asks for names at this port of the loopback. */
const DNS_PORT = 53;
const SO_ERROR = [SOL_SOCKET, 4];
const TCP_NODELAY = [6, 1];
const MAX_PENDING = 512;
const MAX_REMEMBERED = 4096;

/** Makes a tree's TCP connections, each to an address that a scope covers or that is its own. */
export class Connector {
  readonly #allowlist: HostAllowlist;
  readonly #ports: LoopbackPorts;
  readonly #interceptor?: Interceptor;
  readonly #services: Map<number, LoopbackServer>;
  /**
   * Some clients learn the outcome by calling `connect` again. This holds that answer for each
   * socket.
   */
  readonly #outcomes = new Map<string, Promise<number>>();
  readonly #pending = new Set<() => void>();
  #closed = false;

  constructor(tree: SupervisedTree, listeners: OwnListeners) {
    const refused = (value: string): void => tree.listener.refused({ permission: "net", value });
    const allowlist = this.#allowlist = new HostAllowlist(tree.launch.policy.net, refused);
    this.#ports = new LoopbackPorts(tree, listeners);
    const interceptor = this.#interceptor = tree.launch.interceptor;
    const services: [number, ConnectionHandler][] = [
      [DNS_PORT, (client) => serveDns(client, allowlist)],
      [VIRTUAL_PROXY_PORT, (client) => serveProxy(client, allowlist, { interceptor })],
    ];
    this.#services = new Map(
      services.map(([port, serve]) => [port, new LoopbackServer(serve, new Set())]),
    );
  }

  bind(call: Notification, address: Uint8Array): number {
    return this.#ports.bind(call, address);
  }

  /** Returns the call's result: 0, or a negated error number. */
  async connect(call: Notification, address: Uint8Array): Promise<number> {
    const replaced = new ToolSocket(call);
    const earlier = this.#outcomes.get(replaced.identity);
    if (earlier) return await earlier;
    const wanted = readEndpoint(address);
    let service = wanted.host === LOOPBACK ? this.#services.get(wanted.port) : undefined;
    const own = this.#ports.findOwn(wanted);
    if (!service && !own) {
      this.#ports.throwIfVacant(wanted);
      if (!await this.#allowlist.allowsAddress(wanted.host, wanted.port)) return -ERROR.EACCES;
    }
    // A connection to a host that a secret is bound to goes to the proxy, asked for or not.
    const handler = service || own
      ? undefined
      : await this.#interceptor?.handlerFor(wanted, this.#allowlist);
    if (handler) service = this.#services.get(VIRTUAL_PROXY_PORT);
    if (this.#closed || this.#pending.size >= MAX_PENDING) return -ERROR.EAGAIN;

    const socket = dial(service ? { host: LOOPBACK, port: service.open() } : own ?? wanted);
    service?.expect(localPort(socket), handler);
    if (!replaced.blocks) {
      // The error stays on the socket for the tool to read.
      const outcome = this.#whenSettled(
        socket,
        (broken) => broken ? -ERROR.ECONNREFUSED : -ERROR.EISCONN,
      );
      this.#remember(socket, outcome);
      replaced.replaceWith(socket);
      return -ERROR.EINPROGRESS;
    }
    return await this.#whenSettled(socket, (broken) => {
      if (broken) return -(getOption(socket, SO_ERROR) || ERROR.ECONNREFUSED);
      replaced.replaceWith(socket);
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

/** Returns a socket that has begun to connect. */
function dial(endpoint: Endpoint): number {
  const address = writeEndpoint(endpoint);
  const socket = makeSocket(familyOf(address)).number;
  // Options that the tool set went with its own socket. This is the one that clients rely on.
  setOption(socket, TCP_NODELAY, 1);
  const result = syscall(SYS.connect, socket, address, address.length);
  if (result === 0 || result === -ERROR.EINPROGRESS) return socket;
  close(socket);
  throw new Errno(-result);
}
