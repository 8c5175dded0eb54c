export interface Source {
  read(buffer: Uint8Array): Promise<number | null>;
}

export interface Sink {
  write(data: Uint8Array): Promise<number>;
}

const BUFFER_BYTES = 64 * 1024;
const LINE_FEED = 10;

/** Reads a connection by line or by length, and throws if it ends too early. */
export class Reader {
  readonly #source: Source;
  readonly #buffer = new Uint8Array(BUFFER_BYTES);
  #unread: Uint8Array = this.#buffer.subarray(0, 0);
  #reading?: Promise<number | null>;

  constructor(source: Source) {
    this.#source = source;
  }

  /** Reads a line as Latin-1, and returns it without its line ending. */
  async line(maxBytes: number): Promise<string> {
    let line = "";
    while (!line.endsWith("\n")) {
      if (!await this.#fill()) throw new Error("The connection ended within a line.");
      const length = this.#unread.indexOf(LINE_FEED) + 1 || this.#unread.length;
      if (line.length + length > maxBytes) throw new Error("A line is too long.");
      for (const byte of this.#take(length)) line += String.fromCharCode(byte);
    }
    return line.slice(0, line.endsWith("\r\n") ? -2 : -1);
  }

  async bytes(length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(length);
    let filled = 0;
    await this.copy({
      write(data) {
        bytes.set(data, filled);
        filled += data.length;
        return Promise.resolve(data.length);
      },
    }, length);
    return bytes;
  }

  /** Waits for bytes, and returns them without taking them. It returns none at the end. */
  async peek(): Promise<Uint8Array> {
    await this.#fill();
    return this.#unread;
  }

  /** Takes the bytes that arrive next, which are valid until the next read. */
  async chunk(): Promise<Uint8Array> {
    await this.#fill();
    return this.#take(Infinity);
  }

  /** Puts bytes back, to be read next. */
  unread(bytes: Uint8Array): void {
    const joined = new Uint8Array(bytes.length + this.#unread.length);
    joined.set(bytes);
    joined.set(this.#unread, bytes.length);
    this.#unread = joined;
  }

  /** Copies `length` bytes, or everything up to the end of the stream. */
  async copy(sink: Sink, length = Infinity): Promise<void> {
    while (length > 0 && await this.#fill()) {
      const data = this.#take(length);
      length -= data.length;
      await writeAll(sink, data);
    }
    if (length > 0 && length < Infinity) throw new Error("The connection ended early.");
  }

  async #fill(): Promise<boolean> {
    if (this.#unread.length > 0) return true;
    // A `peek` that nobody waits for any more may still be reading, and the two share that read.
    const reading = this.#reading ??= this.#source.read(this.#buffer);
    const length = await reading ?? 0;
    if (this.#reading === reading) {
      this.#reading = undefined;
      this.#unread = this.#buffer.subarray(0, length);
    }
    return length > 0;
  }

  #take(maxBytes: number): Uint8Array {
    const taken = this.#unread.subarray(0, maxBytes);
    this.#unread = this.#unread.subarray(taken.length);
    return taken;
  }
}

/** Writes all of `data`. A string is encoded as Latin-1, to match `Reader.line`. */
export async function writeAll(sink: Sink, data: Uint8Array | string): Promise<void> {
  let left = typeof data === "string" ? latin1Bytes(data) : data;
  while (left.length > 0) left = left.subarray(await sink.write(left));
}

export function latin1Bytes(text: string): Uint8Array {
  return Uint8Array.from(text, (one) => one.charCodeAt(0));
}
