import { clip, CUT } from "../text/clip.ts";
import type { Credentials } from "./credentials.ts";
import { type Match, PIECE_LENGTH } from "./piece_index.ts";

/** The most text that a piece too short to be recognised takes up when it is written in escapes. */
const SHORT_PIECE_TEXT = PIECE_LENGTH * 12;

/** Replaces credentials with `[masked NAME]`. One mask serves a call and all the calls under it. */
export class Mask {
  readonly #credentials = new Set<Credentials>();
  readonly #found = new Set<string>();

  add(credentials: Credentials): void {
    if (!credentials.empty) this.#credentials.add(credentials);
  }

  get empty(): boolean {
    return this.#credentials.size === 0;
  }

  /** The names of the variables whose values have been replaced so far. */
  get found(): string[] {
    return [...this.#found].sort();
  }

  text(text: string): string {
    let [masked, copied] = ["", 0];
    for (const { name, start, end } of this.#findIn(text)) {
      if (start >= copied) {
        masked += `${text.slice(copied, start)}[masked ${name}]`;
        this.#found.add(name);
      }
      copied = Math.max(copied, end);
    }
    return masked + text.slice(copied);
  }

  /**
   * Masks `text` and then cuts it to `bytes`. Text that had to lose its middle earlier, to bound
   * memory, may end there in a few characters of a credential, so those are dropped too.
   */
  excerpt(text: string, bytes: number): string {
    const margin = this.empty ? 0 : SHORT_PIECE_TEXT;
    const sections = this.text(text).split(CUT).map((section, index, { length }) =>
      section.slice(index > 0 ? margin : 0, index < length - 1 && margin ? -margin : undefined)
    );
    return clip(sections.join(CUT), bytes).toWellFormed();
  }

  /** Masks the keys, strings and numbers of valid JSON. All else stays as it was written. */
  json(json: string): string {
    // The search sees through JSON's escapes, so only the tokens that it points to are parsed.
    const matches = this.#findIn(json);
    if (matches.length === 0) return json;
    let [masked, copied, next] = ["", 0, 0];
    for (const [start, end] of stringsAndNumbers(json)) {
      while (next < matches.length && matches[next].end <= start) next++;
      if (next === matches.length) break;
      if (matches[next].start >= end) continue;
      const isString = json[start] === '"';
      const value: string = isString ? JSON.parse(json.slice(start, end)) : json.slice(start, end);
      if (!isString && !this.#revealsCredential(value)) continue;
      const replaced = this.text(value);
      if (replaced === value) continue;
      masked += json.slice(copied, start) + JSON.stringify(replaced.toWellFormed());
      copied = end;
    }
    return masked + json.slice(copied);
  }

  /** A short code occurs among the digits of longer numbers by chance. */
  #revealsCredential(number: string): boolean {
    const enough = Math.min(number.length, PIECE_LENGTH);
    return this.#findIn(number).some(({ start, end }) => end - start >= enough);
  }

  /** The matches are sorted by their start, with the longest first. */
  #findIn(text: string): Match[] {
    let matches: Match[] = [];
    for (const credentials of this.#credentials) matches = matches.concat(credentials.findIn(text));
    return matches.sort((a, b) => a.start - b.start || b.end - a.end);
  }
}

/** A pattern for a whole string would overflow the stack on one with millions of escapes. */
function* stringsAndNumbers(json: string): Generator<[start: number, end: number]> {
  const opening = /"|-?\d[\d.eE+-]*/g;
  for (let token; (token = opening.exec(json));) {
    let end = opening.lastIndex;
    if (token[0] === '"') {
      while (end < json.length && json[end] !== '"') end += json[end] === "\\" ? 2 : 1;
      opening.lastIndex = ++end;
    }
    yield [token.index, end];
  }
}
