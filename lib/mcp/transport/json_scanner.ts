const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] =
  new TextEncoder()
    .encode('"\\,[]{}');
const MEMBER_BYTES = 300;

/**
 * Measures JSON text in constant memory, before it is known to be safe to parse. It finds the depth,
 * the number of values, and the id of the request.
 */
export class JsonScanner {
  depth = 0;
  values = 0;
  #level = 0;
  #inString = false;
  #escaped = false;
  /** The start of the top-level member being read. */
  #member: number[] = [];
  #id?: string;
  #isResponse = false;

  push(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (this.#level === 1 && this.#member.length < MEMBER_BYTES) this.#member.push(byte);
      if (this.#escaped) this.#escaped = false;
      else if (byte === QUOTE) this.#inString = !this.#inString;
      else if (this.#inString) this.#escaped = byte === BACKSLASH;
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
        this.values++;
        this.depth = Math.max(this.depth, ++this.#level);
      } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
        if (this.#level-- === 1) this.#endMember();
      } else if (byte === COMMA) {
        this.values++;
        if (this.#level === 1) this.#endMember();
      }
    }
  }

  /** The id as JSON text. A response has none here, because an error must not answer a response. */
  get requestId(): string | undefined {
    return this.#isResponse ? undefined : this.#id;
  }

  #endMember(): void {
    if (this.#member.includes(QUOTE)) {
      const member = new TextDecoder().decode(Uint8Array.from(this.#member));
      this.#id = /^\s*"id"\s*:\s*(-?\d+|".*")\s*[,}]$/.exec(member)?.[1] ?? this.#id;
      this.#isResponse ||= /^\s*"(result|error)"\s*:/.test(member);
    }
    this.#member.length = 0;
  }
}
