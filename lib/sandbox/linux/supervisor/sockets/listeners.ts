import { close, readProc, readProcLink } from "../../kernel/descriptors.ts";
import { check, Errno, syscall } from "../../kernel/libc.ts";
import { ERROR, O_CLOEXEC, SYS } from "../../kernel/numbers.ts";
import { pollNow } from "../../kernel/poller.ts";
import type { ToolSocket } from "./socket.ts";

const MAX_LISTENERS = 256;
const BACKLOG = 4096;
const EPOLL_ADD = 1;

interface OwnListener {
  identity: string;
  /**
   * An epoll set that holds only this socket. A copy of the socket would keep its port taken, but
   * a set loses its member when the tool closes it, and becomes readable if the tool shuts it down.
   */
  monitor: number;
}

/** The sockets on which a tree listens, by address. */
export class OwnListeners {
  readonly #byAddress = new Map<string, OwnListener>();

  /**
   * Hands the tool a socket that is bound to `address`, and listens at once. The kernel never runs
   * a tool's own `listen`, which would open an unbound socket to the whole network.
   */
  add(address: string, socket: number, replaced: ToolSocket): void {
    this.#forgetClosed();
    if (this.#byAddress.size >= MAX_LISTENERS) throw new Errno(ERROR.EMFILE);
    if (this.#byAddress.has(address)) throw new Errno(ERROR.EADDRINUSE);
    check(syscall(SYS.listen, socket, BACKLOG));
    const monitor = check(syscall(SYS.epoll_create1, O_CLOEXEC));
    this.#byAddress.set(address, { identity: readProcLink(`self/fd/${socket}`), monitor });
    check(syscall(SYS.epoll_ctl, monitor, EPOLL_ADD, socket, new Uint32Array(4)));
    replaced.replaceWith(socket);
  }

  /** Tells whether the tree still listens there. Once it stops, another program could. */
  isOpenAt(address: string): boolean {
    const listener = this.#byAddress.get(address);
    return listener !== undefined && isOpen(listener);
  }

  includes({ identity }: ToolSocket): boolean {
    return this.#byAddress.values().some((listener) => listener.identity === identity);
  }

  close(): void {
    for (const { monitor } of this.#byAddress.values()) close(monitor);
    this.#byAddress.clear();
  }

  #forgetClosed(): void {
    for (const [address, listener] of this.#byAddress) {
      if (isOpen(listener)) continue;
      close(listener.monitor);
      this.#byAddress.delete(address);
    }
  }
}

function isOpen({ monitor }: OwnListener): boolean {
  return readProc(`self/fdinfo/${monitor}`).includes("\ntfd:") && pollNow(monitor) === 0;
}
