import { LIMITS } from "../product/limits.ts";
import { CUT } from "../text/clip.ts";

/** This much is kept of each end of a long text, which is more than is shown after masking. */
export const KEPT_CHARACTERS = 2 * LIMITS.logBytes;

/** Collects what one call writes to one stream, up to the marker that ends the call's output. */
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
  /** The end of the text so far is set aside, because it may be the start of the marker. */
  #pending = "";

  /** At least `keep` characters are kept from each end. */
  constructor(marker: string, keep = KEPT_CHARACTERS) {
    this.#marker = marker;
    this.#keep = keep;
  }

  push(chunk: Uint8Array): void {
    if (this.complete) return;
    this.bytes += chunk.length;
    const text = this.#pending + this.#decoder.decode(chunk, { stream: true });
    const end = text.indexOf(this.#marker);
    this.complete = end >= 0;
    const settled = this.complete ? end : Math.max(0, text.length - this.#marker.length);
    this.#pending = this.complete ? "" : text.slice(settled);
    const room = Math.min(settled, this.#keep - this.#head.length);
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room, settled);
    if (this.#tail.length <= 2 * this.#keep) return;
    this.#tail = this.#tail.slice(-this.#keep);
    this.#cut = true;
  }

  /** Returns the text so far, with a mark in place of its middle if that was dropped. */
  text(): string {
    return this.#head + (this.#cut ? CUT : "") + this.#tail + this.#pending;
  }

  /** Returns the end of the text so far, after a mark if there was more. */
  latest(): string {
    const text = this.text();
    return text.length > KEPT_CHARACTERS ? CUT + text.slice(-KEPT_CHARACTERS) : text;
  }
}
