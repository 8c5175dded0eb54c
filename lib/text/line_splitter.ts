const NEWLINE = 10;

/** Splits a byte stream into lines of text, in time linear in its length. */
export class LineSplitter {
  readonly #decoder = new TextDecoder();
  readonly #limit: number;
  #partial = "";
  #bytes = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** Returns the lines that this chunk completes, or undefined if a line exceeds the limit. */
  push(chunk: Uint8Array): string[] | undefined {
    const first = chunk.indexOf(NEWLINE);
    if (this.#bytes + (first < 0 ? chunk.length : first) > this.#limit) return undefined;
    const text = this.#decoder.decode(chunk, { stream: true });
    if (first < 0) {
      this.#partial += text;
      this.#bytes += chunk.length;
      return [];
    }
    const lines = text.split("\n");
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop()!;
    this.#bytes = chunk.length - chunk.lastIndexOf(NEWLINE) - 1;
    return lines;
  }
}
