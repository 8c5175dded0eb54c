import { Buffer } from "node:buffer";
import { base64Forms } from "../../text/base64_forms.ts";

/** A shorter text would turn up by chance in ordinary responses. */
const SHORTEST = 4;
const SHORTEST_ENCODED = 8;
const ENTITIES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot" };

/** One way in which a host may write a value. Each character of a text here stands for a byte. */
export interface Spelling {
  text: string;
  /** What the tool sees in its place. Without this, it sees asterisks. */
  placeholder?: string;
}

/** Lists the ways in which a host that echoes a value is likely to write it. */
export function spellingsOf(value: string, placeholder: string): Spelling[] {
  const bytes = Buffer.from(value);
  const json = JSON.stringify(value).slice(1, -1);
  const html = value.replace(/[&<>"]/g, (mark) => `&${ENTITIES[mark]};`);
  const url = percentEncode(value);
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const quoted = [
    value,
    ...[json, json.replace(/[^ -~]/g, escape)].flatMap((one) => [one, one.replaceAll("/", "\\/")]),
    json.replace(/[&<>]/g, escape),
    ...["'", "&#39;", "&#x27;"].map((apostrophe) => html.replaceAll("'", apostrophe)),
    url,
    url.replaceAll("%20", "+"),
    url.replaceAll("%2F", "/"),
    url.replaceAll("%", "%25"),
    url.replace(/%../g, (code) => code.toLowerCase()),
    encodeURIComponent(value),
  ].map((text) => Buffer.from(text).toString("latin1"));
  // Without its last byte, ASCII in UTF-16 is found in either byte order.
  const utf16 = Buffer.from(value, "utf16le").toString("latin1").slice(0, -1);
  const encoded = [...base64Forms(bytes), bytes.toHex(), utf16];
  return [
    ...[...new Set(quoted)].filter(({ length }) => length >= SHORTEST)
      .map((text) => ({ text, placeholder })),
    ...[...new Set(encoded)].filter(({ length }) => length >= SHORTEST_ENCODED)
      .map((text) => ({ text })),
  ].sort((a, b) => b.text.length - a.text.length);
}

/** Encodes every character that is not unreserved in a URL. */
export function percentEncode(value: string): string {
  return encodeURIComponent(value)
    .replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Takes real values out of what a host sends, wherever the boundaries of its chunks fall. */
export class Redactor {
  readonly #spellings: Spelling[];
  readonly #keepsLength: boolean;
  #held = "";

  /** With `keepsLength` only asterisks are written, so that a stated length stays true. */
  constructor(spellings: Spelling[], { keepsLength = false }: { keepsLength?: boolean } = {}) {
    this.#spellings = spellings;
    this.#keepsLength = keepsLength;
  }

  /** Redacts a whole text, such as a header. */
  text(whole: string): string {
    for (const { text, placeholder } of this.#spellings) {
      if (!whole.includes(text)) continue;
      whole = whole.replaceAll(text, !this.#keepsLength && placeholder || "*".repeat(text.length));
    }
    return whole;
  }

  /** Redacts the next chunk of a stream. It holds back only an end that may begin a value. */
  push(chunk: Buffer, { last = false }: { last?: boolean } = {}): Buffer {
    const text = this.text(this.#held + chunk.toString("latin1"));
    const end = last ? text.length : this.#firstUnsettled(text);
    this.#held = text.slice(end);
    return Buffer.from(text.slice(0, end), "latin1");
  }

  #firstUnsettled(text: string): number {
    let first = text.length;
    for (const { text: spelling } of this.#spellings) {
      let at = text.indexOf(spelling[0], text.length - spelling.length + 1);
      for (; at >= 0 && at < first; at = text.indexOf(spelling[0], at + 1)) {
        if (spelling.startsWith(text.slice(at))) first = at;
      }
    }
    return first;
  }
}
