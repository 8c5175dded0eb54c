import { delay } from "../concurrency/delay.ts";

/** Serves one connection, which is closed when it returns or throws. */
export type ConnectionHandler = (client: Client) => Promise<void>;

export interface Client {
  connection: Deno.TcpConn;
  /** The conversation is over, or the tree has ended. */
  signal: AbortSignal;
}

const MOST_CLIENTS = 512;

/** A service for one tree, on a loopback port that opens when it is first needed. */
export class LoopbackServer {
  readonly #converse: ConnectionHandler;
  readonly #expected?: Set<number>;
  readonly #clients = new Set<AbortController>();
  #listener?: Deno.TcpListener;
  #accepting?: Promise<void>;

  /** With `expected`, only connections announced through `expect` are served. */
  constructor(converse: ConnectionHandler, expected?: Set<number>) {
    this.#converse = converse;
    this.#expected = expected;
  }

  /** The port. */
  open(): number {
    this.#listener ??= Deno.listen({ hostname: "127.0.0.1", port: 0 });
    this.#accepting ??= this.#accept(this.#listener);
    return this.#listener.addr.port;
  }

  expect(sourcePort: number): void {
    this.#expected?.add(sourcePort);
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
        // Out of descriptors, most likely, which passes.
        await delay(20);
      }
    }
  }

  async #serve(connection: Deno.TcpConn): Promise<void> {
    const { hostname, port } = connection.remoteAddr;
    const isKnown = !this.#expected || hostname === "127.0.0.1" && this.#expected.delete(port);
    if (!isKnown || this.#clients.size >= MOST_CLIENTS) return connection.close();
    const over = new AbortController();
    over.signal.onabort = () => connection.close();
    this.#clients.add(over);
    try {
      connection.setNoDelay();
      await this.#converse({ connection, signal: over.signal });
    } catch { /* The client sees its connection close, as it would if a host hung up. */ }
    this.#clients.delete(over);
    over.abort();
  }
}
