import { significantCharacters, visitSignificant } from "./unquote.ts";

/** This many consecutive characters of a credential are masked even if the rest was cut off. */
export const PIECE_LENGTH = 12;
/** A search remembers the last 16 characters, each at its position masked with these bits. */
const RING = 15;

/** A place in a text that shows the credential in the variable `name`, or a piece of it. */
export interface Match {
  name: string;
  start: number;
  end: number;
}

interface Piece {
  name: string;
  /** The significant characters that follow this piece in its credential. */
  rest: string;
}

/** Finds pieces of credentials by their significant characters, and so through any quoting. */
export class PieceIndex {
  readonly #pieces = new Map<string, Piece>();
  /** For the hash of four characters, bit N is set if a piece of length N ends with them. */
  #lengths?: Uint16Array;
  readonly #units = new Uint16Array(RING + 1);
  readonly #starts = new Uint32Array(RING + 1);

  /** Adds every piece of `form`. A form shorter than a piece is added whole, down to `shortest`. */
  add(name: string, form: string, shortest: number): void {
    const text = significantCharacters(form);
    const length = Math.min(text.length, PIECE_LENGTH);
    if (length < shortest) return;
    const lengths = this.#lengths ??= new Uint16Array(2 ** 16);
    for (let end = 1, hash = 0; end <= text.length; end++) {
      hash = nextHash(hash, text.charCodeAt(end - 1));
      if (end < length) continue;
      this.#pieces.getOrInsert(text.slice(end - length, end), { name, rest: text.slice(end) });
      lengths[hash] |= 1 << length;
    }
  }

  findIn(text: string): Match[] {
    const lengths = this.#lengths;
    const matches: Match[] = [];
    if (!lengths) return matches;
    const units = this.#units;
    const starts = this.#starts;
    let count = 0;
    let hash = 0;
    // While the text goes on as the credential does, the last match grows with no look-up.
    let rest = "";
    let followed = 0;
    visitSignificant(text, (unit, start, end) => {
      units[count & RING] = unit;
      starts[count++ & RING] = start;
      hash = nextHash(hash, unit);
      if (followed < rest.length && rest.charCodeAt(followed++) === unit) {
        matches[matches.length - 1].end = end;
        return;
      }
      followed = rest.length;
      if (lengths[hash] === 0) return;
      const found = this.#longestPiece(count, lengths[hash]);
      if (!found) return;
      const { name } = found.piece;
      const last = matches.at(-1);
      if (last?.name === name && found.start >= last.start && found.start < last.end) {
        last.end = end;
      } else matches.push({ name, start: found.start, end });
      rest = found.piece.rest;
      followed = 0;
    });
    return matches;
  }

  /** Looks up the characters before position `count`, at each length whose bit is set. */
  #longestPiece(count: number, lengths: number): { piece: Piece; start: number } | undefined {
    for (let length = Math.min(count, PIECE_LENGTH); length > 0; length--) {
      if ((lengths & (1 << length)) === 0) continue;
      let text = "";
      for (let at = count - length; at < count; at++) {
        text += String.fromCharCode(this.#units[at & RING]);
      }
      const piece = this.#pieces.get(text);
      if (piece) return { piece, start: this.#starts[(count - length) & RING] };
    }
  }
}

/** A character is shifted out after four steps, so the hash is that of the last four. */
function nextHash(hash: number, unit: number): number {
  return ((hash << 4) ^ Math.imul(unit, 40_503)) & 0xffff;
}
