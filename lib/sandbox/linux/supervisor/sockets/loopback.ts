import { close } from "../../kernel/descriptors.ts";
import { check, Errno, syscall } from "../../kernel/libc.ts";
import { AF_INET6, ERROR, SOL_SOCKET, SYS } from "../../kernel/numbers.ts";
import type { SupervisedTree } from "../family.ts";
import type { Notification } from "../notification.ts";
import {
  type Endpoint,
  isLoopback,
  isUnspecified,
  LOOPBACK,
  LOOPBACK_V6,
  readEndpoint,
  writeEndpoint,
} from "./endpoint.ts";
import type { OwnListeners } from "./listeners.ts";
import { familyOf, getOption, localPort, makeSocket, setOption, ToolSocket } from "./socket.ts";

const SO_REUSEADDR = [SOL_SOCKET, 2];
const IPV6_V6ONLY = [41, 26];
/** The server may be root, and must not lend a tool the right to take the ports below this. */
const FIRST_UNPRIVILEGED_PORT = 1024;

/** The TCP ports of a tool that may listen. All of them are on the loopback. */
export class LoopbackPorts {
  readonly #tree: SupervisedTree;
  readonly #listeners: OwnListeners;

  constructor(tree: SupervisedTree, listeners: OwnListeners) {
    this.#tree = tree;
    this.#listeners = listeners;
  }

  bind(call: Notification, address: Uint8Array): number {
    const replaced = new ToolSocket(call);
    const { host: asked, port } = readEndpoint(address);
    const isV6 = familyOf(address) === AF_INET6;
    if (!this.#tree.launch.policy.listen) {
      // This is how urllib3, Go and others find out whether the machine has IPv6.
      const isProbe = isV6 && port === 0 && isLoopback(asked);
      if (!isProbe) this.#tree.listener.refused({ permission: "listen", value: String(port) });
      return -ERROR.EACCES;
    }
    // Servers ask for every interface by default, and get the loopback instead.
    const everywhere = isV6 && wantsOnlyV6(call) ? LOOPBACK_V6 : LOOPBACK;
    const host = isUnspecified(asked) ? everywhere : asked;
    if (!isLoopback(host) || port > 0 && port < FIRST_UNPRIVILEGED_PORT) return -ERROR.EACCES;
    using socket = makeSocket(familyOf(address));
    if (isV6) setOption(socket.number, IPV6_V6ONLY, Number(host === LOOPBACK_V6));
    check(bindTo(socket.number, writeEndpoint({ host, port }, isV6)));
    this.#listeners.add(`${host}:${localPort(socket.number)}`, socket.number, replaced);
    return 0;
  }

  /** The tree's own listener that a connection is meant for. Any name for this machine will do. */
  findOwn({ host, port }: Endpoint): Endpoint | undefined {
    if (!isLoopback(host) && !isUnspecified(host)) return undefined;
    const found = [host, LOOPBACK, LOOPBACK_V6]
      .find((address) => this.#listeners.isOpenAt(`${address}:${port}`));
    return found ? { host: found, port } : undefined;
  }

  /**
   * A program that has just started its server tries the port until it answers. That is no refusal,
   * so it gets the error that it would get outside the sandbox.
   */
  throwIfVacant(endpoint: Endpoint): void {
    if (!this.#tree.launch.policy.listen || !isLoopback(endpoint.host)) return;
    const address = writeEndpoint(endpoint);
    using socket = makeSocket(familyOf(address));
    if (bindTo(socket.number, address) === 0) throw new Errno(ERROR.ECONNREFUSED);
  }
}

function bindTo(socket: number, address: Uint8Array<ArrayBuffer>): number {
  // Without this, connections that have just ended would keep a server from starting again.
  setOption(socket, SO_REUSEADDR, 1);
  return syscall(SYS.bind, socket, address, address.length);
}

function wantsOnlyV6(call: Notification): boolean {
  const copy = call.copyDescriptor(call.int(0));
  const isSet = copy >= 0 && getOption(copy, IPV6_V6ONLY) !== 0;
  close(copy);
  return isSet;
}
