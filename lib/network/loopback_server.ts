import { delay } from "../concurrency/delay.ts";

/** Serves one connection, which is closed when it returns or throws. */
export type ConnectionHandler = (client: Client) => Promise<void>;

export interface Client {
  connection: Deno.TcpConn;
  /** Aborts when the handler has returned or the server is closed. */
  signal: AbortSignal;
}

const MAX_CLIENTS = 512;

/** A TCP server for one sandboxed process tree, on a loopback port that opens at first use. */
export class LoopbackServer {
  readonly #handler: ConnectionHandler;
  readonly #expected?: Set<number>;
  readonly #handlers = new Map<number, ConnectionHandler>();
  readonly #clients = new Set<AbortController>();
  #listener?: Deno.TcpListener;
  #accepting?: Promise<void>;

  /** If `expected` is given, only connections from ports passed to `expect` are served. */
  constructor(handler: ConnectionHandler, expected?: Set<number>) {
    this.#handler = handler;
    this.#expected = expected;
  }

  /** Starts listening if necessary, and returns the port. */
  open(): number {
    this.#listener ??= Deno.listen({ hostname: "127.0.0.1", port: 0 });
    this.#accepting ??= this.#accept(this.#listener);
    return this.#listener.addr.port;
  }

  /** Admits the connection from this port, and has `handler` serve it if one is given. */
  expect(sourcePort: number, handler?: ConnectionHandler): void {
    this.#expected?.add(sourcePort);
    if (handler) this.#handlers.set(sourcePort, handler);
    else this.#handlers.delete(sourcePort);
  }

  async close(): Promise<void> {
    this.#listener?.close();
    await this.#accepting;
    for (const client of this.#clients) client.abort();
  }

  async #accept(listener: Deno.TcpListener): Promise<void> {
    for (;;) {
      try {
        this.#serve(await listener.accept());
      } catch (error) {
        if (error instanceof Deno.errors.BadResource) return;
        // The likely cause is a lack of file descriptors, which is temporary.
        await delay(20);
      }
    }
  }

  async #serve(connection: Deno.TcpConn): Promise<void> {
    const { hostname, port } = connection.remoteAddr;
    const isKnown = !this.#expected || hostname === "127.0.0.1" && this.#expected.delete(port);
    const handler = this.#handlers.get(port) ?? this.#handler;
    if (isKnown) this.#handlers.delete(port);
    if (!isKnown || this.#clients.size >= MAX_CLIENTS) return connection.close();
    const finished = new AbortController();
    finished.signal.onabort = () => connection[Symbol.dispose]();
    this.#clients.add(finished);
    try {
      connection.setNoDelay();
      await handler({ connection, signal: finished.signal });
    } catch { /* The client sees its connection close, as it would if a host hung up. */ }
    this.#clients.delete(finished);
    finished.abort();
  }
}
