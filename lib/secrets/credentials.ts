import { isCredential, URL_PASSWORD } from "./recognize.ts";
import { significantCharacters, visitSignificant } from "./unquote.ts";

/** Masking a value such as `1` or `on` would garble every result and hide nothing. */
const SHORTEST = 4;
/** This many consecutive characters of a credential are masked even if the rest was cut off. */
export const PIECE_LENGTH = 12;
/** Shorter base64 would turn up by chance in any large image. */
const SHORTEST_BASE64 = 8;
/** The length of the ring buffers of a search: a power of two that holds a piece. */
const RING = 16;
const URL_ORIGIN = /\b[a-z]{2,20}:\/\/[\w.:-]+(?=[/?]|$)/;

/** A place in a text that shows the credential in the variable `name`, or a piece of it. */
export interface Match {
  name: string;
  start: number;
  end: number;
}

/** The credentials among one tool's variables, prepared for searching. Make it once for a tool. */
export class Credentials {
  /** Texts that are sought exactly as they are, each with its variable's name. */
  readonly #literals = new Map<string, string>();
  /** Runs of significant characters, which are sought through any quoting. */
  readonly #pieces = new Map<string, string>();
  /** For the hash of four characters, bit N is set if a piece of length N ends with them. */
  #lengths?: Uint16Array;

  /** A variable that is in the secret store is a credential, whatever it looks like. */
  constructor(env: Record<string, string>, isStored: (name: string) => boolean) {
    for (const [name, untrimmed] of Object.entries(env)) {
      const value = untrimmed.trim();
      if (value.length < SHORTEST || !(isStored(name) || isCredential(name, value))) continue;
      const base64 = new TextEncoder().encode(value).toBase64();
      for (const literal of [value, JSON.stringify(value).slice(1, -1), base64]) {
        this.#literals.set(literal, name);
      }
      for (const part of secretParts(value)) this.#addPart(name, part);
    }
  }

  get empty(): boolean {
    return this.#literals.size === 0;
  }

  /** Finds every match in `text`, in linear time. Matches may overlap, and are in no order. */
  findIn(text: string): Match[] {
    const matches = this.#findPieces(text);
    for (const [literal, name] of this.#literals) {
      let start = text.indexOf(literal);
      for (; start >= 0; start = text.indexOf(literal, start + literal.length)) {
        matches.push({ name, start, end: start + literal.length });
      }
    }
    return matches;
  }

  #addPart(name: string, part: string): void {
    const bytes = new TextEncoder().encode(part);
    // No quoting changes a short, plain word, and "test" must not be found in "that estate".
    if (part.length < PIECE_LENGTH && /^[\w.-]+$/.test(part)) this.#literals.set(part, name);
    else {
      this.#addPieces(name, part, SHORTEST);
      // An escape may hold the number of a character, or that of one byte of its UTF-8.
      this.#addPieces(name, Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    }
    for (const form of base64Forms(bytes)) this.#addPieces(name, form, SHORTEST_BASE64);
  }

  #addPieces(name: string, form: string, shortest = SHORTEST): void {
    const text = significantCharacters(form);
    const length = Math.min(text.length, PIECE_LENGTH);
    if (length < shortest) return;
    const lengths = this.#lengths ??= new Uint16Array(2 ** 16);
    for (let end = 1, hash = 0; end <= text.length; end++) {
      hash = nextHash(hash, text.charCodeAt(end - 1));
      if (end < length) continue;
      this.#pieces.set(text.slice(end - length, end), name);
      lengths[hash] |= 1 << length;
    }
  }

  #findPieces(text: string): Match[] {
    const lengths = this.#lengths;
    const matches: Match[] = [];
    if (!lengths) return matches;
    const units: number[] = new Array(RING).fill(0);
    const starts: number[] = new Array(RING).fill(0);
    let [count, hash] = [0, 0];
    visitSignificant(text, (unit, unitStart, end) => {
      units[count % RING] = unit;
      starts[count++ % RING] = unitStart;
      hash = nextHash(hash, unit);
      let piece = "";
      for (let length = 1; lengths[hash] >> length > 0 && length <= count; length++) {
        const first = (count - length) % RING;
        piece = String.fromCharCode(units[first]) + piece;
        const name = lengths[hash] & (1 << length) ? this.#pieces.get(piece) : undefined;
        if (name === undefined) continue;
        const [start, last] = [starts[first], matches.at(-1)];
        if (last?.name === name && start >= last.start && start < last.end) last.end = end;
        else matches.push({ name, start, end });
      }
    });
    return matches;
  }
}

/** A character is shifted out after four steps, so the hash is that of the last four. */
function nextHash(hash: number, unit: number): number {
  return ((hash << 4) ^ Math.imul(unit, 40_503)) & 0xffff;
}

/** The parts of a value that are secret by themselves. A URL's host shows in ordinary results. */
function secretParts(value: string): string[] {
  const password = /^[\w:+]+:\/\/\S+$/.test(value) && URL_PASSWORD.exec(value)?.[1];
  if (!password) {
    const parts = value.split(URL_ORIGIN);
    return parts.length === 1 ? parts : parts.filter((part) => part.length >= PIECE_LENGTH);
  }
  // A password that is also the user's name or the scheme, as "postgres" often is, is no secret.
  const alone = password.length >= SHORTEST && value.split(password).length === 2;
  return alone ? [`:${password}@`, password] : [`:${password}@`];
}

/** Base64 works on groups of three bytes, so bytes within a longer text have three spellings. */
function base64Forms(bytes: Uint8Array): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const shifted = new Uint8Array([...new Uint8Array(offset), ...bytes]);
    // The characters at each end also depend on the neighbouring bytes.
    const [start, end] = [Math.ceil(offset * 4 / 3), Math.floor(shifted.length * 4 / 3)];
    return (["base64", "base64url"] as const)
      .map((alphabet) => shifted.toBase64({ alphabet }).slice(start, end));
  });
}
