import { Failure } from "../failure.ts";
import { parseExact, stringifyExact } from "../json/exact.ts";
import type { Shelf } from "../state/shelf.ts";
import type { Entry } from "./entry.ts";

/** Every entry that a catalog has held, by its digest. */
export class History {
  readonly #shelf: Shelf;

  constructor(shelf: Shelf) {
    this.#shelf = shelf;
  }

  keep(digest: string, entry: Entry): Promise<void> {
    return this.#shelf.write(fileOf(digest), stringifyExact(entry));
  }

  entry(digest: string): Entry {
    const text = this.#shelf.read(fileOf(digest));
    if (text !== undefined) return parseExact(text) as unknown as Entry;
    throw new Failure(`That revision is gone: ${this.#shelf.place(fileOf(digest))} was deleted.`);
  }
}

/** In subfolders, so that a write's cost does not grow with the length of the history. */
function fileOf(digest: string): string {
  return `history/${digest.slice(0, 2)}/${digest.slice(2)}.json`;
}
