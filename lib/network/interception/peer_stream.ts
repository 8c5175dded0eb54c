import { Buffer } from "node:buffer";
import { Duplex } from "node:stream";
import type { Peer } from "../dial.ts";
import { writeAll } from "../reader.ts";

type Callback = (error?: Error | null) => void;

/** Presents a peer as a socket of `node:http` and `node:tls`. */
export class PeerStream extends Duplex {
  readonly #peer: Peer;

  constructor(peer: Peer) {
    super();
    this.#peer = peer;
  }

  override _read(): void {
    this.#peer.reader.chunk().then(
      (chunk) => this.push(chunk.length > 0 ? Buffer.from(chunk) : null),
      (error) => this.destroy(error),
    );
  }

  override _writev(chunks: { chunk: Buffer }[], done: Callback): void {
    writeAll(this.#peer.connection, Buffer.concat(chunks.map(({ chunk }) => chunk)))
      .then(() => done(), done);
  }

  override _final(done: Callback): void {
    this.#peer.connection.closeWrite().then(() => done(), done);
  }

  override _destroy(error: Error | null, done: Callback): void {
    this.#peer.connection[Symbol.dispose]();
    done(error);
  }

  // The HTTP stack calls these on a socket. Here a connection lasts for as long as the tool's does.
  setTimeout(): void {}
  setKeepAlive(): void {}
  ref(): void {}
  unref(): void {}
}
