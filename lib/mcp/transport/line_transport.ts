import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/server";
import { stringifyExact } from "../../json/exact.ts";
import { Incoming, Rejection } from "./incoming.ts";

const NEWLINE = 10;
const READ_BYTES = 256 * 1024;
/** Reading stops while this many characters wait to be written, which bounds the memory used. */
const MOST_UNSENT = 64_000_000;
const encoder = new TextEncoder();

/** A message a line on stdin and stdout. A bad line gets an error, and the next is served. */
export class LineTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  readonly #hangUp = Promise.withResolvers<void>();
  /** The client has closed its end of either stream. */
  readonly ended: Promise<void> = this.#hangUp.promise;
  #unsent = "";
  #writing?: Promise<void>;
  #closed = false;

  start(): Promise<void> {
    this.#read().catch(() => {}).finally(this.#hangUp.resolve);
    return Promise.resolve();
  }

  /** Returns before the client has read the message, so that a stuck client delays no time limit. */
  send(message: JSONRPCMessage | Rejection): Promise<void> {
    this.#unsent += stringifyExact(message) + "\n";
    this.#writing ??= this.#write().catch(() => this.#hangUp.resolve());
    return Promise.resolve();
  }

  /** Resolves once all that was sent has been written. */
  async flushed(): Promise<void> {
    await this.#writing;
  }

  close(): Promise<void> {
    if (!this.#closed) {
      this.#closed = true;
      this.onclose?.();
    }
    return Promise.resolve();
  }

  async #read(): Promise<void> {
    const buffer = new Uint8Array(READ_BYTES);
    let line = new Incoming();
    for (let count; (count = await Deno.stdin.read(buffer)) !== null && !this.#closed;) {
      const chunk = buffer.subarray(0, count);
      let from = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, from)) >= 0; from = end + 1) {
        line.push(chunk.subarray(from, end));
        this.#deliver(line);
        line = new Incoming();
      }
      // The rest is copied, because the next read reuses the buffer.
      if (from < count) line.push(chunk.slice(from));
      if (this.#unsent.length > MOST_UNSENT) await this.#writing;
    }
    if (!this.#closed) this.#deliver(line);
  }

  #deliver(line: Incoming): void {
    const message = line.message();
    if (message instanceof Rejection) this.send(message);
    else if (message) this.onmessage?.(message);
  }

  async #write(): Promise<void> {
    while (this.#unsent) {
      let bytes = encoder.encode(this.#unsent);
      this.#unsent = "";
      // Each write copies what it is given, so the whole remainder each time would be quadratic.
      while (bytes.length) {
        bytes = bytes.subarray(await Deno.stdout.write(bytes.subarray(0, READ_BYTES)));
      }
    }
    this.#writing = undefined;
  }
}
