/** The byte offset of every character at a multiple of this is noted, so a read starts nearby. */
const STRIDE = 16_384;
const MOST_CHARACTER_BYTES = 4;

export interface Retention {
  ms: number;
  bytes: number;
  count: number;
}

/**
 * A text in a file that has no name, so that no tool can find it and nothing is left behind, however
 * the server ends. A character is a Unicode code point.
 */
export class KeptText {
  readonly size: number;
  readonly characters: number = 0;
  readonly #file: Deno.FsFile;
  readonly #strides: number[] = [];

  constructor(utf8: Uint8Array) {
    this.size = utf8.length;
    for (let at = 0; at < utf8.length; at++) {
      if (startsCharacter(utf8[at]) && this.characters++ % STRIDE === 0) this.#strides.push(at);
    }
    const path = Deno.makeTempFileSync({ prefix: "toolkiln-result-" });
    try {
      this.#file = Deno.openSync(path, { read: true, write: true });
    } finally {
      Deno.removeSync(path);
    }
    try {
      for (let at = 0; at < utf8.length;) at += this.#file.writeSync(utf8.subarray(at));
    } catch (error) {
      this.#file.close();
      throw error;
    }
  }

  /** Reads the text between two byte offsets. */
  read(from = 0, to: number = this.size): string {
    const bytes = new Uint8Array(Math.min(to, this.size) - from);
    this.#file.seekSync(from, Deno.SeekMode.Start);
    for (let at = 0; at < bytes.length;) at += this.#file.readSync(bytes.subarray(at)) ?? Infinity;
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  }

  /** Reads up to `count` characters, from the one at `offset`. */
  slice(offset: number, count: number): string {
    const from = this.#strides[Math.floor(offset / STRIDE)] ?? this.size;
    const skipped = offset % STRIDE;
    const text = this.read(from, from + (skipped + count) * MOST_CHARACTER_BYTES);
    return [...text].slice(skipped, skipped + count).join("");
  }

  close(): void {
    this.#file.close();
  }
}

export function startsCharacter(byte: number): boolean {
  return (byte & 0xc0) !== 0x80;
}

/** Texts by key, each with a label. They expire, and the oldest make room for a new one. */
export class KeptTexts<Label> {
  readonly #kept = new Map<
    string,
    { text: KeptText; label: Label; timer: ReturnType<typeof setTimeout> }
  >();
  readonly #retention: Retention;
  #bytes = 0;

  constructor(retention: Retention) {
    this.#retention = retention;
  }

  /** Throws if the text cannot be written, as when the disk is full. */
  keep(key: string, utf8: Uint8Array, label: Label): void {
    const { ms, count, bytes } = this.#retention;
    this.#drop(key);
    for (const oldest of this.#kept.keys()) {
      if (this.#kept.size < count && this.#bytes + utf8.length <= bytes) break;
      this.#drop(oldest);
    }
    const text = new KeptText(utf8);
    this.#kept.set(key, { text, label, timer: setTimeout(() => this.#drop(key), ms) });
    this.#bytes += text.size;
  }

  get(key: string): { text: KeptText; label: Label } | undefined {
    return this.#kept.get(key);
  }

  close(): void {
    for (const key of this.#kept.keys()) this.#drop(key);
  }

  #drop(key: string): void {
    const kept = this.#kept.get(key);
    if (!kept) return;
    this.#kept.delete(key);
    this.#bytes -= kept.text.size;
    clearTimeout(kept.timer);
    kept.text.close();
  }
}
