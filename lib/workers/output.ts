/** What one call writes to one stream, up to the marker that ends it. */
export class Output {
  /** The marker has been seen. Later bytes belong to no call. */
  complete = false;
  bytes = 0;
  readonly #decoder = new TextDecoder();
  readonly #marker: string;
  readonly #keep: number;
  #head = "";
  #tail = "";
  #cut = false;
  /** The end of the text so far, which may turn out to be the start of the marker. */
  #held = "";

  /** At least `keep` characters are kept from each end. */
  constructor(marker: string, keep: number) {
    this.#marker = marker;
    this.#keep = keep;
  }

  push(chunk: Uint8Array): void {
    if (this.complete) return;
    this.bytes += chunk.length;
    const text = this.#held + this.#decoder.decode(chunk, { stream: true });
    const end = text.indexOf(this.#marker);
    this.complete = end >= 0;
    const settled = this.complete ? end : Math.max(0, text.length - this.#marker.length);
    this.#held = this.complete ? "" : text.slice(settled);
    const room = Math.min(settled, this.#keep - this.#head.length);
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room, settled);
    if (this.#tail.length <= 2 * this.#keep) return;
    this.#tail = this.#tail.slice(-this.#keep);
    this.#cut = true;
  }

  /** The whole text, or its two ends if the middle was dropped. */
  pieces(): string[] {
    const tail = this.#tail + this.#held;
    return this.#cut ? [this.#head, tail] : [this.#head + tail];
  }

  text(): string {
    return this.pieces().join("\n");
  }
}
