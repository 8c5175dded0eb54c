import { base64Forms } from "../text/base64_forms.ts";
import { type Match, PIECE_LENGTH, PieceIndex } from "./piece_index.ts";
import { isCredential, URL_PASSWORD } from "./recognize.ts";

/** Masking a value such as `1` or `on` would garble every result and hide nothing. */
const SHORTEST = 4;
/** Shorter base64 would turn up by chance in any large image. */
const SHORTEST_BASE64 = 8;
const URL_ORIGIN = /\b[a-z]{2,20}:\/\/[\w.:-]+(?=[/?]|$)/;

/** The credentials among one tool's variables, prepared for searching. Make it once for a tool. */
export class Credentials {
  /** Texts that are sought exactly as they are, each with its variable's name. */
  readonly #literals = new Map<string, string>();
  readonly #pieces = new PieceIndex();

  constructor(env: Record<string, string> = {}, isStored = (_name: string): boolean => false) {
    this.add(env, isStored);
  }

  /** A variable that is in the secret store is a credential, whatever it looks like. */
  add(env: Record<string, string>, isStored: (name: string) => boolean): void {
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
    const matches = this.#pieces.findIn(text);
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
      this.#pieces.add(name, part, SHORTEST);
      // An escape may hold the number of a character, or that of one byte of its UTF-8.
      const latin1 = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
      this.#pieces.add(name, latin1, SHORTEST);
    }
    for (const form of base64Forms(bytes)) this.#pieces.add(name, form, SHORTEST_BASE64);
  }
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
